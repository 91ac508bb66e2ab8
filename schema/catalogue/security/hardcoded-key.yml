title: Signing key in the code
severity: medium
cwe: 321
overlaps: security/secret
finds: A key for sessions, tokens or encryption that is written in the code, also as a fallback.
why: Whoever reads or guesses it can forge any session or token.
fix: Read the key from the environment or a secret store, and refuse to start without it.
flow:
  from: {}
  only_in_production: true
  message: sets a key that anyone who reads the code, or guesses it, can use.
fails:
  head:
    app.py: |
      import os
      from flask import Flask

      app = Flask(__name__)
      app.secret_key = "changeme"
passes:
  head:
    app.py: |
      import os
      from flask import Flask

      app = Flask(__name__)
      app.secret_key = os.environ["SECRET_KEY"]
