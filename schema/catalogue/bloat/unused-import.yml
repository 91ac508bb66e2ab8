title: Unused import
severity: low
finds: An import that is never used, or whose last use was removed.
why: It shows a dependency that is not there, and still runs.
fix: Delete the import.
notes: |
  C, C++ and Ruby are not checked, since their imports bind no name. In C#, only aliases are.
  These are not reported:

  - `__init__.py`, `conftest.py` and `compat.py`, and names that another module imports from this
    one;
  - names in `__all__`, annotations, doctests and documentation comments;
  - imports under `try` or a condition;
  - Rust names that may be traits, Kotlin's operators, and third-party Go packages with no alias;
  - lines marked `noqa` or `eslint-disable`, and Rust files with `allow(unused)`.

  If your CI runs a linter that checks for this, such as ruff, it is left to that linter. A check
  that the linter's settings switch off is left out even with no CI. The same holds for debugger
  statements, commented-out code and complexity. All of this is read from the base, so a change
  cannot claim it.

  The linters known are ruff, flake8, pyflakes, pylint, ESLint, XO, Biome, oxlint, golangci-lint,
  Clippy, RuboCop, Standard, Checkstyle, Spotless, PHP CS Fixer, PHP_CodeSniffer and Pint. CI may
  run one directly, or through pre-commit, make, tox, nox, Maven, Gradle, a shell script, or a
  script of npm or Composer.
fails:
  head:
    app.py: |
      import os

      print(1)
passes:
  head:
    app.py: |
      print(1)
