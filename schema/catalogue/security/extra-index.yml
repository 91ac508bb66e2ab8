title: Second package index
severity: medium
cwe: 427
finds: pip's `--extra-index-url`.
why: A public package with a private one's name and a higher version is installed in its place.
fix: Use one `--index-url`, on a server that mirrors the public packages.
fails:
  head:
    requirements.txt: |
      --extra-index-url https://packages.shop.example/simple
      tool==1.4.0
passes:
  head:
    requirements.txt: |
      --index-url https://packages.shop.example/simple
      tool==1.4.0
