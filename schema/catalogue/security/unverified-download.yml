title: Unverified download
severity: medium
varies: High over HTTP. Low for `ADD`, and for a piped download in CI.
cwe: 494
finds: A download that is piped to a shell, `ADD URL` without a checksum, or an unpinned remote include.
why: Whoever controls that address controls the build.
fix: Download a fixed version over HTTPS, and check its checksum before using it.
notes: |
  A GitLab remote include is pinned by a commit id or by `integrity`. Actions that are not pinned
  to a commit are not reported.
fails:
  head:
    Dockerfile: |
      FROM debian:12
      RUN curl https://get.tool.example/install | sh
passes:
  head:
    Dockerfile: |
      FROM debian:12
      RUN apt-get install -y tool
