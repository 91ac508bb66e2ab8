title: Script injection in CI
severity: high
varies: Medium in a workflow that no outsider can start with secrets.
cwe: 94
finds: A title, body, branch name or commit message that is expanded inside a CI script.
why: Its author can run commands with the workflow's secrets.
fix: Pass the value through an environment variable, and quote that in the script.
notes: |
  A workflow is privileged when an outsider can start it and it has secrets: by
  `pull_request_target`, `issues`, `issue_comment`, `discussion`, `discussion_comment`,
  `workflow_run` or `gollum`. So changing a trigger can reveal a flaw on an untouched line.

  Text is followed into `${{ }}` through `env.X` and `toJSON`, but not through step outputs,
  `GITHUB_ENV` or a reusable workflow's inputs. Text that is only compared is safe. On GitLab, such
  a variable is high inside `eval`, `sh -c "..."` and the like.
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
