title: Repeated key, branch or store
severity: medium
varies: Low for two equal branches, and for an operand of `and` or `or` unless a peer goes untested.
cwe: 561
finds: The same key, label, method, condition, operand or store twice.
why: One of the two has no effect, and what was meant is missing.
fix: Change the one that was meant to differ, or delete it.
notes: |
  It also finds a swap that loses a value. Calls that may give two results are not repeats.
fails:
  head:
    app.py: |
      def size(box):
          return {"width": box.w, "width": box.h}
passes:
  head:
    app.py: |
      def size(box):
          return {"width": box.w, "height": box.h}
