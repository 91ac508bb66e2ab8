title: Code injection
severity: critical
varies: At most medium for a command's arguments or environment. A public function's parameter is medium inside a longer string, and low when passed on whole.
cwe: 94
finds: Untrusted data that reaches `eval` or the like.
why: The sender can run any code in the application.
fix: Parse the data instead of evaluating it, or choose the code from a fixed table.
flow:
  from: {request: critical, local: medium, parameter: medium}
  markers: [(]
  message: where it is run as code.
  safeguards:
    names: [simple-evaluation-context]
    attacks: [code-injection, code-execution, rce]
fails:
  head:
    app.py: |
      import json
      from flask import request


      def view():
          return eval(request.args["filter"])
passes:
  head:
    app.py: |
      import json
      from flask import request


      def view():
          return json.loads(request.args["filter"])
