title: Template escaping turned off
severity: medium
cwe: 79
finds: A template engine whose escaping is turned off.
why: Every value in every template becomes HTML.
fix: Leave escaping on, and mark the few trusted values as safe.
flow:
  from: {}
  message: turns off HTML escaping for every template.
fails:
  head:
    app.py: |
      import flask
      import jinja2


      def view():
          return jinja2.Environment(autoescape=False)
passes:
  head:
    app.py: |
      import flask
      import jinja2


      def view():
          return jinja2.Environment(autoescape=True)
