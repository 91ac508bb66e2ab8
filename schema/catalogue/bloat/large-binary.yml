title: Large binary file
severity: medium
varies: Low among tests.
finds: A new binary file of 1 MiB or more.
why: Every clone downloads it for ever, even after it is deleted.
fix: Keep it in Git LFS or a release.
fails:
  head:
    intro.mp4: {binary_bytes: 2097152}
passes:
  head:
    icon.png: {binary_bytes: 2048}
