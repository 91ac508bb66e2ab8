title: Open redirect
severity: medium
cwe: 601
finds: Request data that can choose the host of a redirect.
why: A link to a trusted site can lead to a phishing page.
fix: Redirect only to paths of this site, or check the host against a fixed list.
notes: |
  A test for `//host` that lets `/\host` pass is reported whoever calls it. An address that a
  request stored in a model is low. The `Host` and `X-Forwarded-*` headers do not count.
flow:
  at_start: true
  markers: [//]
  message: where it can send the user to another site.
  safeguards:
    of: [redirect, return-to, next-url]
    names: [valid-redirect, validate-redirect, same-site-url, is-local-url, allowed-host-and-scheme]
fails:
  head:
    app.py: |
      from flask import redirect, request


      def view():
          return redirect(request.args["next"])
passes:
  head:
    app.py: |
      from flask import redirect, request


      def view():
          return redirect("/items/" + request.args["id"])
