title: Copied code
severity: medium
varies: Low unless the author could call the original instead, or the copy is long.
finds: New code that repeats code anywhere in the repository.
why: A later fix reaches one copy and misses the other.
fix: Call the existing code, or move what both share into one function.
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
