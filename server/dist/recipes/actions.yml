# For .github/workflows/ or .gitea/workflows/, on a runner that has Bulkhead installed.
name: Bulkhead
on: pull_request
permissions:
  contents: read
jobs:
  review:
    runs-on: [self-hosted, bulkhead]
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      - run: bulkhead review --base "origin/$GITHUB_BASE_REF" --format github
