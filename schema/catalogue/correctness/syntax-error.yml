title: Syntax error
severity: high
finds: A file that no longer parses, or that its language refuses to load.
why: Nothing in the file can run.
fix: Mend the syntax.
notes: |
  It is reported if a slip explains it: an unpaired bracket, a missing `,`, `:`, `;` or `end`,
  wrong indentation, or a merge conflict. Any other syntax that the grammar does not know may be
  newer, and is not reported. Such a file gets no other check from this agent.
fails:
  head:
    app.py: |
      def total(prices)
          return sum(prices)
passes:
  head:
    app.py: |
      def total(prices):
          return sum(prices)
