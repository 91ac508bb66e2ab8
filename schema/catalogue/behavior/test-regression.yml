title: Failing test
severity: high
finds: Tests that pass on the base, and fail or run out of time in two runs of the change.
why: The change breaks something that the project promises.
fix: Mend the code, or the test if the promise has changed.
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
    total.sh: |
      echo 4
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
