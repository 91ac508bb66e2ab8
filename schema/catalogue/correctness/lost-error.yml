title: Lost error
severity: medium
varies: Low when the function never returns an error.
cwe: 252
finds: An error that is never read, or whose branch returns nil.
why: The caller takes a failure for success.
fix: Return the error. If ignoring it is right, assign it to `_`, or say why in a comment in its branch.
notes: |
  An error is not lost if it is assigned to `_`, logged, or explained by a comment in its branch.
fails:
  head:
    app.go: |
      package app

      func run() error {
          if err := load(); err != nil {
              return nil
          }
          return save()
      }
passes:
  head:
    app.go: |
      package app

      func run() error {
          if err := load(); err != nil {
              return err
          }
          return save()
      }
