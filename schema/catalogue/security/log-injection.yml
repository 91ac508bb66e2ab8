title: Log injection
severity: medium
cwe: 117
finds: Request text that goes into the log of a sign-in with its line breaks.
why: The sender can add lines of their own, and so forge or hide the record of what happened.
fix: Quote the value, as with `%r`, `%q` or JSON, or give it to the logger as a field.
flow:
  markers: ["\n"]
  only_in_production: true
  message: where a line break in it forges an entry of the log.
fails:
  head:
    app.py: |
      import logging
      from flask import request


      def note():
          logging.warning("login refused: " + request.form["name"])
passes:
  head:
    app.py: |
      import logging
      from flask import request


      def note():
          logging.warning("login refused: %r", request.form["name"])
