title: Dropped result
severity: medium
cwe: 1164
finds: A value that is made and not used, such as trimmed text, a comparison, a response or an exception; or one that a function does not return to a caller that needs it.
why: The line looks as if it did something, and does nothing.
fix: Assign, return or raise the result.
notes: |
  It also finds a method that is named and not called. It keeps quiet in tests, and in a short
  `try`. In Go, it finds a field that is set in a receiver's copy.
fails:
  head:
    app.py: |
      def clean(name):
          name.strip()
          return name
passes:
  head:
    app.py: |
      def clean(name):
          name = name.strip()
          return name
