title: Wrong type
severity: high
varies: Medium for raising what is no exception, a stray comma, and a loop that takes keys for pairs.
cwe: 704
finds: A property or a module that is called, a method that is used as a collection, a tuple unpacked into too many or too few names, or text added to a number.
why: The line fails with a `TypeError`.
fix: Add or remove the call, or convert the value.
notes: |
  Types come from constructors, literals and annotations. Nothing is known of a library's classes.
fails:
  head:
    app.py: |
      def describe(rows):
          return "rows: " + len(rows)
passes:
  head:
    app.py: |
      def describe(rows):
          return "rows: " + str(len(rows))
