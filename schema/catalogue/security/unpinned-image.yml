title: Unpinned image
severity: low
cwe: 1357
finds: '`FROM name:latest`.'
why: The same commit builds something else each time the tag moves.
fix: Name a version, or a digest.
fails:
  head:
    Dockerfile: |
      FROM debian:latest
passes:
  head:
    Dockerfile: |
      FROM debian:12
