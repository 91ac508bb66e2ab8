title: Constant condition
severity: medium
cwe: 570
finds: A test whose outcome cannot depend on the data.
why: One branch never runs.
fix: Correct the operator or the operand.
notes: |
  An example is `a != 1 || a != 2`. A literal `true` or `false` is not reported. It also
  finds a flag set to the value just tested, a search that stops at its first item, and
  Java's `==`, `equals` or lookup on types that defeat it.
fails:
  head:
    app.py: |
      def is_open(state):
          if state == "new" or "reopened":
              return True
          return False
passes:
  head:
    app.py: |
      def is_open(state):
          if state == "new" or state == "reopened":
              return True
          return False
