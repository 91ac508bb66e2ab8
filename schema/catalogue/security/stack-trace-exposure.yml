title: Stack trace in a response
severity: medium
varies: Low for an error's text, unless it is a database's.
cwe: 209
finds: A stack trace, or the text of any error, that is sent to the client.
why: It shows an attacker the server's paths, libraries and queries.
fix: Log the trace, and send a short message.
flow:
  from: {}
  only_in_production: true
  message: sends a stack trace to the client.
fails:
  head:
    app.py: |
      import traceback
      from flask import jsonify


      def failed(error):
          return jsonify(error=traceback.format_exc()), 500
passes:
  head:
    app.py: |
      import traceback
      from flask import jsonify


      def failed(error):
          return jsonify(error="internal error"), 500
