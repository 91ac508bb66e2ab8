title: Leftover debugger
severity: medium
finds: '`debugger`, `breakpoint()`, `binding.pry`, `dbg!`, `var_dump` and the like.'
why: It stops the program, or prints its data, in production.
fix: Delete the call.
fails:
  head:
    app.py: |
      print("start")
      breakpoint()
passes:
  head:
    app.py: |
      print("start")
