title: Copied code
severity: medium
varies: Low unless the author could call the original instead, or the copy is long.
finds: New code that repeats code anywhere in the repository.
why: A later fix reaches one copy and misses the other.
fix: Call the existing code, or move what both share into one function.
notes: |
  Code is compared by its tokens, so a copy may have other variable names and a few statements
  added or removed. A function counts from 40 tokens on 5 lines. A block counts from 70 tokens on
  8 lines, or 55 tokens in Python and Ruby.

  The author could call the original when it is a whole function of 45 tokens or more that the
  copy's file can reach, and both call the same things with the same strings. A copy is long from
  200 tokens on 25 lines, or twice that if each side makes calls of its own, unless the project
  already repeats it in two other files.

  These are not reported:

  - one more driver, page or plug-in that repeats the same file or method of two or more siblings;
  - code that was moved, and old twins that are rewritten alike;
  - tests, also inside a source file, and examples, benchmarks, scripts and migrations;
  - tables, one more in a row of short accessors, and short error handling with `goto`;
  - one version of a function for each platform, in Go and C.
fails:
  base:
    orders.py: |
      def order_total(order, rates):
          total = 0
          for line in order.lines:
              price = line.unit_price * line.quantity
              if line.discount:
                  price -= price * line.discount / 100
              total += price + price * rates.get(line.kind, 0)
          return round(total + order.shipping, 2)
  head:
    cart.py: |
      def cart_total(order, rates):
          total = 0
          for line in order.lines:
              price = line.unit_price * line.quantity
              if line.discount:
                  price -= price * line.discount / 100
              total += price + price * rates.get(line.kind, 0)
          return round(total + order.shipping, 2)
passes:
  base:
    orders.py: |
      def order_total(order, rates):
          total = 0
          for line in order.lines:
              price = line.unit_price * line.quantity
              if line.discount:
                  price -= price * line.discount / 100
              total += price + price * rates.get(line.kind, 0)
          return round(total + order.shipping, 2)
  head:
    cart.py: |
      from orders import order_total

      print(order_total(None, {}))
