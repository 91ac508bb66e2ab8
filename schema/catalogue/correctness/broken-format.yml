title: Broken format
severity: high
varies: Medium when the line only writes the wrong text.
finds: A format whose placeholders do not fit its values, also through the project's own wrappers.
why: The line fails or loses a value, often just when it has an error to report.
fix: Give each placeholder one value, in the style that the function expects.
notes: |
  Only a format that is a literal is checked.
fails:
  head:
    app.py: |
      def describe(name, count):
          return '%s' % (name, count)
passes:
  head:
    app.py: |
      def describe(name, count):
          return '%s: %d' % (name, count)
