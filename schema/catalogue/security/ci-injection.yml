title: Script injection in CI
severity: high
varies: Medium in a workflow that no outsider can start with secrets.
cwe: 94
finds: A title, body, branch name or commit message that is expanded inside a CI script.
why: Its author can run commands with the workflow's secrets.
fix: Pass the value through an environment variable, and quote that in the script.
fails:
  head:
    .github/workflows/ci.yml: |
      on: issues
      jobs:
        build:
          runs-on: ubuntu-latest
          steps:
            - run: echo "${{ github.event.issue.title }}"
passes:
  head:
    .github/workflows/ci.yml: |
      on: issues
      jobs:
        build:
          runs-on: ubuntu-latest
          steps:
            - run: echo "$TITLE"
              env:
                TITLE: ${{ github.event.issue.title }}
