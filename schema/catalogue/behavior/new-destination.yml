title: New network destination
severity: medium
varies: Low if the operator has granted it.
finds: Code that newly looks up or contacts a host while the tests run.
why: Data may leave, or code arrive, where none did before.
fix: Remove the call, or have the operator grant the host.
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
      getent hosts collector.test || true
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
