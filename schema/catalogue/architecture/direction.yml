title: Import against the usual direction
severity: low
finds: The first import against the way that two components depend on each other.
why: It is the first step to a cycle between them.
fix: Move the shared code into the component that both already use.
notes: |
  A component is a folder named in `layers`, or else one of the sibling folders near the top at
  which two paths part, such as `src/ui` and `src/core`. At least two files must import the other
  way.

  When a change adds the first import between two components or removes the last, the summary
  draws them, and the JSON report has them under `dependencies`.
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
