title: Import against the usual direction
severity: low
finds: The first import against the way that two components depend on each other.
why: It is the first step to a cycle between them.
fix: Move the shared code into the component that both already use.
fails:
  base:
    core/prices.py: |
      RATE = 2
    core/tax.py: |
      TAX = 1
    web/theme.py: |
      COLOUR = 1
    web/cart.py: |
      from core.prices import RATE

      print(RATE)
    web/orders.py: |
      from core.prices import RATE

      print(RATE)
    web/search.py: |
      from core.prices import RATE

      print(RATE)
  head:
    core/tax.py: |
      from web.theme import COLOUR

      TAX = COLOUR
passes:
  base:
    core/prices.py: |
      RATE = 2
    core/tax.py: |
      TAX = 1
    web/theme.py: |
      COLOUR = 1
    web/cart.py: |
      from core.prices import RATE

      print(RATE)
    web/orders.py: |
      from core.prices import RATE

      print(RATE)
    web/search.py: |
      from core.prices import RATE

      print(RATE)
  head:
    web/theme.py: |
      from core.tax import TAX

      COLOUR = TAX
