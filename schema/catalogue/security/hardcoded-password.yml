title: Password in the code
severity: high
varies: Medium unless a request's is compared with it.
cwe: 798
overlaps: security/secret
finds: A password or API key that is written in the code, and is compared with a request's or given to a setting or an account.
why: Anyone who can read the code can sign in, and only a release can change the password.
fix: Compare it with a stored hash, or read the key from the environment.
flow:
  from: {}
  only_in_production: true
  message: is compared with text in the code, so anyone who can read the code can sign in.
fails:
  head:
    app.py: |
      from flask import request


      def may_enter():
          return request.form["password"] == "letmein"
passes:
  head:
    app.py: |
      from flask import request


      def may_enter(user):
          return request.form["password"] != "" and user.check(request.form["password"])
