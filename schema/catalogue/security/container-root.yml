title: Container that runs as root
severity: medium
cwe: 250
finds: A Dockerfile whose last stage ends with `USER root`.
why: A flaw in the application then gives root in the container.
fix: End the stage with a `USER` that is not root.
notes: |
  A Dockerfile with no `USER` is not reported.
fails:
  head:
    Dockerfile: |
      FROM debian:12
      USER root
      RUN apt-get update
passes:
  head:
    Dockerfile: |
      FROM debian:12
      USER root
      RUN apt-get update
      USER app
