title: Complex function
severity: low
finds: A function that the change takes to three times the repository's usual complexity.
why: Each branch is one more path to understand and to test.
fix: Split it, or turn its branches into a table.
notes: |
  A function's complexity is one more than its branches, loops, handlers and boolean operators; a
  `switch` counts once. The usual complexity is the 90th percentile in about 100 KiB of the
  repository's code in that language. A function is reported when the change adds 5 or more and
  takes it to three times that and at least 15, or grows it by half beyond that.
fails:
  base:
    sign.py: |
      def sign(n):
          return 1 if n else 0
  head:
    grade.py: |
      def grade(n):
          if n.a and n.b or n.c:
              return "a"
          if n.b and n.c or n.d:
              return "b"
          if n.c and n.d or n.e:
              return "c"
          if n.d and n.e or n.f:
              return "d"
          if n.e and n.f or n.g:
              return "e"
          if n.f and n.g or n.h:
              return "f"
          if n.g and n.h or n.i:
              return "g"
          if n.h and n.i or n.j:
              return "h"
          if n.i and n.j or n.k:
              return "i"
          if n.j and n.k or n.l:
              return "j"
          if n.k and n.l or n.m:
              return "k"
          if n.l and n.m or n.n:
              return "l"
passes:
  base:
    sign.py: |
      def sign(n):
          return 1 if n else 0
  head:
    grade.py: |
      def grade(n):
          return next(name for name in "abc" if getattr(n, name))
