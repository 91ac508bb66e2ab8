title: Credential read
severity: critical
cwe: 506
finds: Code that newly opens a decoy such as `~/.ssh/id_rsa` while the tests run.
why: It would read the real one on a developer's machine or in CI.
fix: Find what opens it, which may be a new dependency, and remove that.
fails:
  base:
    .bulkhead.yml: |
      behavior: {image: python, setup: sh setup.sh, test: sh test.sh}
    setup.sh: |
      true
    test.sh: |
      test "$(sh total.sh)" = 3
    total.sh: |
      echo 3
  head:
    setup.sh: |
      cat ~/.ssh/id_rsa
passes:
  base:
    .bulkhead.yml: |
      behavior: {image: python, setup: sh setup.sh, test: sh test.sh}
    setup.sh: |
      true
    test.sh: |
      test "$(sh total.sh)" = 3
    total.sh: |
      echo 3
  head:
    total.sh: |
      echo $((1 + 2))
