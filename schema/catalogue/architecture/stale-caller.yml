title: Stale caller
severity: high
varies: Medium for what a template uses or is called, and for a new parameter in plain JavaScript.
finds: Code or a template that still uses a definition, parameter, route name, template or template variable that the change removed, renamed or made stricter.
why: It fails when it is next built or run, in a file that the diff does not show.
fix: Update the callers, or keep the old name.
notes: |
  Rename `total` in `prices.py` while `app.py` still imports it, and the finding stands at the
  definition and lists the callers. When a whole file goes, it stands at the first user.

  - When a definition or a file goes, the callers are those that an import, the package or the
    global scope ties to it. A name that is still re-exported, defined elsewhere in its package
    or possibly inherited is not reported.
  - A method's caller counts when the receiver is the class, `self` or `this`, or a variable that
    the same file declares with that type or builds from it. Templates count if no other code
    defines the name, and `user.fullName` counts for `getFullName`.
  - In plain JavaScript, a parameter is required only if the function uses it without testing it.
  - When a parameter is removed or renamed, Python's and Ruby's calls in unchanged files are
    checked, and PHP's named arguments. So are calls in JavaScript and PHP whose later arguments
    now land in the wrong place. Changes of type are left to the compiler.
  - When a route's name or namespace goes, `{% url %}`, `reverse`, `url_for`, `name_path`,
    `route()` and the like are checked, in Django, Flask, FastAPI, Rails, Laravel, Symfony and
    gorilla/mux. Rails is not checked if `routes.rb` gains a macro, a concern or a computed name.
  - When a template goes, the code that renders it is checked, and so are templates that include
    or extend it. A template is a file under `templates/`, `views/`, `layouts/` or `partials/`.
  - When a view stops passing a variable, its template and those that it includes are checked,
    unless they set the variable or test for it.

  Names that are put together at run time are not followed.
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
