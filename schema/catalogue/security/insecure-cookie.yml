title: Insecure cookie
severity: medium
cwe: 614
finds: A cookie whose `Secure` or `HttpOnly` is explicitly false.
why: It can be read on the network, or by a script in the page.
fix: Set both Secure and HttpOnly on the cookie.
flow:
  from: {}
  message: lets a cookie travel without TLS, or be read by scripts.
fails:
  head:
    app.py: |
      from flask import make_response


      def view():
          make_response("").set_cookie("session", "1", secure=False)
passes:
  head:
    app.py: |
      from flask import make_response


      def view():
          make_response("").set_cookie("session", "1", secure=True, httponly=True)
