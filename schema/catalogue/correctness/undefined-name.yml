title: Undefined name
severity: high
varies: Medium where a page or an unknown base class might define it. Low in an annotation that never runs, and in a JavaScript test, unless the file has a like name.
overlaps: architecture/stale-caller
finds: A name that nothing defines, or a built-in function that is used as a variable.
why: The line fails when it runs, which in an error path may be long after the merge.
fix: Correct the spelling, or define or import the name.
notes: |
  Removing an import reports the unchanged line that needed it. In a page's script, or after a
  library's star import, it needs a second sign, such as a variable of that name elsewhere in the
  file. It keeps quiet on globals that a page, a linter's settings or a `.d.ts` file declares, or
  that two unchanged files also use, and on what a gem or `builtins` may supply. If a JavaScript global comes from outside the repository,
  declare it as you would for a linter: `/* global Stripe */`.
fails:
  head:
    app.py: |
      def total(prices):
          return sum(price)
passes:
  head:
    app.py: |
      def total(prices):
          return sum(prices)
