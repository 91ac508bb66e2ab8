title: Template injection
severity: critical
cwe: 1336
finds: Request data that becomes a template's source.
why: Template languages can call the application's objects, and so run code.
fix: Keep the template constant and pass the data as a variable of it.
flow:
  markers: ['{']
  message: where it is compiled as a template and can run code.
  safeguards:
    names: [sandboxed-environment]
    attacks: [template-injection, ssti]
fails:
  head:
    app.py: |
      from flask import render_template_string, request


      def view():
          return render_template_string("Hello " + request.args["name"])
passes:
  head:
    app.py: |
      from flask import render_template_string, request


      def view():
          return render_template_string("Hello {{ name }}", name=request.args["name"])
