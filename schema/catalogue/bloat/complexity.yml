title: Complex function
severity: low
finds: A function that the change takes to three times the repository's usual complexity.
why: Each branch is one more path to understand and to test.
fix: Split it, or turn its branches into a table.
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
