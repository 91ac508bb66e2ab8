title: Any origin allowed with credentials
severity: medium
cwe: 942
finds: CORS that accepts every origin together with cookies.
why: Any site that a user visits can read that user's data.
fix: List the origins that may send credentials.
flow:
  only_in_production: true
  message: which lets any site read responses with a visitor's cookies.
fails:
  head:
    app.py: |
      from flask import Flask
      from flask_cors import CORS

      CORS(Flask(__name__), origins="*", supports_credentials=True)
passes:
  head:
    app.py: |
      from flask import Flask
      from flask_cors import CORS

      CORS(Flask(__name__), origins="https://example.org", supports_credentials=True)
