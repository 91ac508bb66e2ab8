title: Slow regular expression
severity: medium
varies: Low in PHP, which gives up on a slow match.
cwe: 1333
finds: A regular expression on which a backtracking engine takes exponential time; one that takes quadratic time on request data; or request data used as a pattern.
why: One short request can keep a worker busy for minutes.
fix: Rewrite it so that no text can match in two ways, or bound its repeats. Escape input that is part of a pattern.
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
