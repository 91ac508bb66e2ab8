title: Undefined name
severity: high
varies: Medium where a page or an unknown base class might define it.
overlaps: architecture/stale-caller
finds: A name that no scope, import or built-in defines.
why: The line fails when it runs, which in an error path may be long after the merge.
fix: Correct the spelling, or define or import the name.
fails:
  head:
    app.py: |
      def total(prices):
          return sum(price)
passes:
  head:
    app.py: |
      def total(prices):
          return sum(prices)
