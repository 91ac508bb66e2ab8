title: Variable read before it is set
severity: high
varies: Medium when only a branch or a handler leaves it unset, and low when a chain of conditions has no `else`.
finds: A local variable that is read on a path where nothing has set it.
why: The line fails, or reads null, when that path is taken.
fix: Set the variable on every path before it is read.
fails:
  head:
    app.py: |
      def total(prices):
          for price in prices:
              result += price
          return result
passes:
  head:
    app.py: |
      def total(prices):
          result = 0
          for price in prices:
              result += price
          return result
