title: Use of null
severity: high
varies: Medium when the value is null on only some paths, or may be another false value. Low when the only sign is that other callers test a library's result.
cwe: 476
finds: A member of a value that a test, an assignment, an untested error or the other callers show to be null.
why: The line fails on the very path that the test was written for.
fix: Correct the test, or leave before the value is used.
notes: |
  A value is followed within one function, and not through an unrelated condition or a call that
  may not return. A key or an object that was tested or filled before is taken to be there. Other
  callers are read only for a function that at most 16 files name. It also finds a branch that
  only stores or computes with the value which its test showed to be null, a use just after the
  branch that a needed test guards, and one in a `finally` of what the `try` was to set.
fails:
  head:
    app.py: |
      def label(user):
          if user is None:
              return user.name
          return ""
passes:
  head:
    app.py: |
      def label(user):
          if user is not None:
              return user.name
          return ""
