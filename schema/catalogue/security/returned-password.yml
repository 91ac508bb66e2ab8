title: Password in a response
severity: medium
cwe: 200
finds: A password, a user's whole record, or the secret for a reset, that is sent to the client.
why: It ends up in caches and browsers, and a hash can be cracked offline.
fix: Send only the fields that the client needs.
flow:
  from: {}
  message: sends a password to the client.
fails:
  head:
    app.py: |
      from flask import jsonify


      def show(user):
          return jsonify(name=user.name, password=user.password)
passes:
  head:
    app.py: |
      from flask import jsonify


      def show(user):
          return jsonify(name=user.name)
