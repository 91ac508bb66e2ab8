title: Stale caller
severity: high
varies: Medium for what a template uses or is called, and for a new parameter in plain JavaScript.
finds: Code or a template that still uses a definition, parameter, route name, template or template variable that the change removed, renamed or made stricter.
why: It fails when it is next built or run, in a file that the diff does not show.
fix: Update the callers, or keep the old name.
fails:
  base:
    prices.py: |
      def total():
          return 1
    app.py: |
      from prices import total

      print(total())
  head:
    prices.py: |
      def grand_total():
          return 1
passes:
  base:
    prices.py: |
      def total():
          return 1
    app.py: |
      from prices import total

      print(total())
  head:
    prices.py: |
      def grand_total():
          return 1
    app.py: |
      from prices import grand_total

      print(grand_total())
