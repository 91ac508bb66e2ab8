title: Wide CI permissions
severity: medium
varies: High for `write-all` in a privileged workflow. Low for a new scope other than `contents`, `actions` and `packages`.
cwe: 250
finds: '`write-all`, or an existing workflow that gains a write scope or drops its `permissions`.'
why: Any step that is subverted can then change the repository.
fix: Grant only the scopes that are used, to the one job that uses them.
fails:
  head:
    .github/workflows/ci.yml: |
      on: push
      permissions: write-all
      jobs:
        build:
          runs-on: ubuntu-latest
          steps:
            - run: make
passes:
  head:
    .github/workflows/ci.yml: |
      on: push
      permissions: {contents: read}
      jobs:
        build:
          runs-on: ubuntu-latest
          steps:
            - run: make
