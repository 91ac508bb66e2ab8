title: Import of test code
severity: medium
finds: Production code that imports tests.
why: Tests are usually left out of a release, and the import then fails.
fix: Move what both need into production code.
fails:
  base:
    tests/__init__.py: ""
    tests/helpers.py: |
      RATE = 2
  head:
    app.py: |
      from tests.helpers import RATE

      print(RATE)
passes:
  base:
    tests/__init__.py: ""
    tests/helpers.py: |
      RATE = 2
  head:
    app.py: |
      RATE = 2
      print(RATE)
