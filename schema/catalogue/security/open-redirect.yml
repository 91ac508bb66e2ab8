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
    of: [redirect, return-to, next-url, return-url, back-url, callback-url, referer, referrer]
    names: [valid-redirect, validate-redirect, same-site-url, is-local-url, allowed-host-and-scheme, same-site-uri,
      same-origin-url, is-relative-url, is-relative-path, is-safe-url, local-redirect, allowed-redirect, check-redirect,
      url-from, is-same-site]
    texts: ["/\\", "^//", "^//+"]
    attacks: [open-redirect, open-redirects, open-redirection, unvalidated-redirect]
    tests: [starts-with, start-with, startswith, has-prefix, match, test, contains, includes, include, in, is-abs]
    values: [redirect, return-to, return-url, return-path, next, next-url, back-url, callback-url, referer, referrer]
    beside: [redirect, location]
    takers: [redirect]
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
