title: Write outside the work tree
severity: medium
varies: Low in `/tmp`.
finds: Code that newly writes outside the work tree while the tests run.
why: It would change a developer's machine, and stay after the checkout is gone.
fix: Write below the work tree or `$TMPDIR`.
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
      echo "export PATH=.:$PATH" >> ~/.bashrc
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
