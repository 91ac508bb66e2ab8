title: Dead code
severity: low
finds: A function or file that nothing uses, or a statement that cannot be reached.
why: Readers spend time on it, and no test shows when it breaks.
fix: Delete it, or add the call that is missing.
notes: |
  A new function with no user is reported only if it is private: `static` in C, unexported in Go
  and JavaScript, `_name` in Python. A public function, a class or a file is reported when the
  change removes its last user. These count as alive:

  - a library's interface: its public names outside `internal/` and `_private` modules, its entry
    files, and C's `include/`;
  - decorated and annotated definitions, `main`, constructors and other hooks;
  - re-exports, and modules that are passed around whole;
  - files in a folder that code lists and loads, as with `import.meta.glob` or
    `pkgutil.iter_modules`;
  - a name that appears in a string, a template or a settings file, or that a string starts to
    build, as in `getattr(self, "_on_" + event)`;
  - whatever a test uses.

  Uses are matched by name, so a dead function that shares its name with a live one is missed.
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
