title: Wrong arguments
severity: high
varies: Where the language ignores an extra argument, medium if it moves the others, and otherwise low. Low in tests, where a mock may take the call.
overlaps: architecture/stale-caller
finds: A call with too few or too many arguments, or with a name that the function does not take.
why: The call fails when it runs.
fix: Pass what the function's parameters ask for.
notes: |
  Dataclasses and common built-in functions are checked too. Spread arguments are not, nor a
  function whose decorator may change them. In JavaScript, a missing argument counts if the function uses it as an object, or if the
  one before it has its name.
fails:
  head:
    app.py: |
      def price(item, tax):
          return item.net + tax


      def total(items):
          return sum(price(item) for item in items)
passes:
  head:
    app.py: |
      def price(item, tax):
          return item.net + tax


      def total(items):
          return sum(price(item, 0) for item in items)
