title: Broken build
severity: high
finds: A set-up that works on the base, and fails or runs out of time in two runs of the change.
why: No test can run, and nobody can build the project.
fix: Run the set-up from a clean checkout, and mend what it reports.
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
      cp missing.conf app.conf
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
