title: Collection changed in its loop
severity: medium
finds: A Python or Java loop that removes its item from the collection, and goes on.
why: The loop fails, or skips the next item.
fix: Loop over a copy.
fails:
  head:
    app.py: |
      def prune(rows):
          for key in rows:
              del rows[key]
passes:
  head:
    app.py: |
      def prune(rows):
          for key in list(rows):
              del rows[key]
