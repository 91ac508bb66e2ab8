title: Half-changed copy
severity: medium
varies: Low when the copies differ in three strings or more, or the edit follows a type that the twin does not take.
finds: A small change to a function whose copy stays as it was.
why: If the change mends a fault, the copy still has it.
fix: Make the same change in the copy, or have one call the other.
notes: |
  Suppose that `order_total` and `quote_total` are copies, and a change turns `>` into `>=` in the
  first. The finding stands at that line and links the second.

  The edit must change the logic, in at most 8 lines of the function. It is left alone if it
  changes the parameters, or uses something else that the change adds to the file, since that is
  a new feature. The twin must match nine tenths of the function, or 120 tokens around the edit.
fails:
  base:
    orders.py: &total |
      def total(order, rates):
          amount = 0
          for line in order.lines:
              price = line.unit_price * line.quantity
              if line.quantity > 10:
                  price -= price * line.discount / 100
              amount += price + price * rates.get(line.kind, 0)
          return round(amount + order.shipping, 2)
    quotes.py: *total
  head:
    orders.py: &mended |
      def total(order, rates):
          amount = 0
          for line in order.lines:
              price = line.unit_price * line.quantity
              if line.quantity >= 10:
                  price -= price * line.discount / 100
              amount += price + price * rates.get(line.kind, 0)
          return round(amount + order.shipping, 2)
passes:
  base:
    orders.py: *total
    quotes.py: *total
  head:
    orders.py: *mended
    quotes.py: *mended
