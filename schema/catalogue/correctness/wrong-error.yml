title: Wrong error
severity: medium
cwe: 755
finds: One error is tested and another is used, or an error that must be nil is reported.
why: A failure goes unnoticed, or is reported without its cause.
fix: Test and report the error that the call gave.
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
