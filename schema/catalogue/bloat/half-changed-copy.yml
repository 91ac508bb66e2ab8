title: Half-changed copy
severity: medium
varies: Low when the copies differ in three strings or more.
finds: A small change to a function whose copy stays as it was.
why: If the change mends a fault, the copy still has it.
fix: Make the same change in the copy, or have one call the other.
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
