title: Slow regular expression
severity: medium
varies: Low in PHP, which gives up on a slow match.
cwe: 1333
finds: A regular expression on which a backtracking engine takes exponential time; one that takes quadratic time on request data; or request data used as a pattern.
why: One short request can keep a worker busy for minutes.
fix: Rewrite it so that no text can match in two ways, or bound its repeats. Escape input that is part of a pattern.
notes: |
  It searches a pattern for text that can match in two ways, and confirms that with a backtracking
  engine. The finding shows the input, such as `"a" * 50 + "!"` for `^(a+)+$`.

  An exponential pattern is reported once for each file, except in vendored or generated code. A
  quadratic one is reported where request data reaches it, or where a change gives a fast pattern
  two repeats that overlap. Moving a slow pattern, or giving it more input, is not new.

  Go and Rust do not backtrack, and are not checked. Recent versions of Ruby and Java avoid some
  of these cases. Patterns that are built at run time or written over several lines are not
  checked, and flags outside the pattern are ignored.
flow:
  message: whose regular expression can take very long to match.
fails:
  head:
    app.py: |
      import re

      WORDS = re.compile(r"^(\w+\s?)+$")
passes:
  head:
    app.py: |
      import re

      WORDS = re.compile(r"^\w+(\s\w+)*$")
