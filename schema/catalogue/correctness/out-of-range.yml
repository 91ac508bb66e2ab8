title: Index past the end
severity: medium
cwe: 193
finds: An index that the test of the length just before it does not cover.
why: The line fails for the very length that the test lets pass.
fix: Correct the test or the index.
fails:
  head:
    app.py: |
      def item(items, at):
          if at > len(items):
              return None
          return items[at]
passes:
  head:
    app.py: |
      def item(items, at):
          if at >= len(items):
              return None
          return items[at]
