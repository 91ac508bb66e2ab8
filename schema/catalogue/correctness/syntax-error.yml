title: Syntax error
severity: high
finds: A file that no longer parses, or that its language refuses to load.
why: Nothing in the file can run.
fix: Mend the syntax.
fails:
  head:
    app.py: |
      def total(prices)
          return sum(prices)
passes:
  head:
    app.py: |
      def total(prices):
          return sum(prices)
