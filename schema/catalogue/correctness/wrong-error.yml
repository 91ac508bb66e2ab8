title: Wrong error
severity: medium
cwe: 755
finds: One error is tested and another is used, or an error that must be nil is reported.
why: A failure goes unnoticed, or is reported without its cause.
fix: Test and report the error that the call gave.
notes: |
  Besides Go, it covers a callback or a handler that tests or reports the error of the one around
  it, or that passes null for its own. One that cleans up and passes the first error on is not
  reported.
fails:
  head:
    app.go: |
      package app

      func run() error {
          err := load()
          if err != nil {
              return err
          }
          if saveErr := save(); saveErr != nil {
              return err
          }
          return nil
      }
passes:
  head:
    app.go: |
      package app

      func run() error {
          err := load()
          if err != nil {
              return err
          }
          if saveErr := save(); saveErr != nil {
              return saveErr
          }
          return nil
      }
