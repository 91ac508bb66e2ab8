title: Unused import
severity: low
finds: An import that is never used, or whose last use was removed.
why: It shows a dependency that is not there, and still runs.
fix: Delete the import.
fails:
  head:
    app.py: |
      import os

      print(1)
passes:
  head:
    app.py: |
      print(1)
