title: Dead code
severity: medium
finds: A function or file that nothing uses, or a statement that cannot be reached.
why: Readers spend time on it, and no test shows when it breaks.
fix: Delete it, or add the call that is missing.
fails:
  head:
    app.py: |
      def _twice(n):
          return 2 * n


      print(4)
passes:
  head:
    app.py: |
      def _twice(n):
          return 2 * n


      print(_twice(2))
