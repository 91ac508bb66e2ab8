title: Variable read before it is set
severity: high
varies: Medium when only a branch or a handler leaves it unset, and low when a chain of conditions has no `else`.
finds: A local variable that is read on a path where nothing has set it.
why: The line fails, or reads null, when that path is taken.
fix: Set the variable on every path before it is read.
notes: |
  A read under a condition of its own is not reported, nor a branch that ends in a call, which may
  not return. A `finally` that uses what the failed call was to set is reported.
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
