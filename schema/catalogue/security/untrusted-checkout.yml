title: Privileged checkout of a pull request
severity: critical
varies: Low if no later step runs commands, or the job has an environment or a condition on the author, label or origin.
cwe: 829
finds: A workflow with secrets that checks out a pull request's code.
why: Anyone who opens a pull request can run code with those secrets.
fix: Build pull requests under `pull_request`, and hand the results to the privileged workflow as artifacts.
notes: |
  A job's condition is recognised, not evaluated.
fails:
  head:
    .github/workflows/ci.yml: |
      on: pull_request_target
      jobs:
        build:
          runs-on: ubuntu-latest
          steps:
            - uses: actions/checkout@v4
              with:
                ref: ${{ github.event.pull_request.head.sha }}
            - run: make test
passes:
  head:
    .github/workflows/ci.yml: |
      on: pull_request
      jobs:
        build:
          runs-on: ubuntu-latest
          steps:
            - uses: actions/checkout@v4
              with:
                ref: ${{ github.event.pull_request.head.sha }}
            - run: make test
