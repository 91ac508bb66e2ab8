title: Download without TLS checks
severity: medium
varies: High for a registry over HTTP.
cwe: 295
finds: '`curl -k`, `--no-check-certificate` and the like, or a package registry over HTTP.'
why: Anyone on the network can replace what is downloaded.
fix: Use HTTPS with its checks on; add your own certificate authority if one is needed.
fails:
  head:
    Dockerfile: |
      FROM debian:12
      RUN curl -k -O https://get.tool.example/tool.tar
passes:
  head:
    Dockerfile: |
      FROM debian:12
      RUN curl -O https://get.tool.example/tool.tar
