title: Cookie that says who the user is
severity: high
cwe: 565
finds: A role or a user's id that is read from a cookie with no signature.
why: Anyone can set a cookie, and so become another user or an administrator.
fix: Keep it in the server's session, or in a signed cookie.
flow:
  from: {}
  only_in_production: true
  message: takes the user's rights from a cookie, which the user can set to anything.
fails:
  head:
    app.py: |
      from flask import request


      def is_admin():
          return request.cookies.get("role") == "admin"
passes:
  head:
    app.py: |
      from flask import session


      def is_admin():
          return session.get("role") == "admin"
