title: Missing authorization
severity: high
varies: Medium when it is judged by the routes beside it, or when a test in a handler's body is removed.
cwe: 862
finds: A route that loses its guard, lacks the one that its neighbours have, or fetches a record by id without their test of its owner.
why: People can read or change what is not theirs.
fix: Give the route its guard. If it is meant for everyone, dismiss this finding.
fails:
  base:
    app.py: |
      from flask import Flask
      from flask_login import login_required

      app = Flask(__name__)

      @app.get("/members")
      @login_required
      def members():
          return {"members": []}
  head:
    app.py: |
      from flask import Flask

      app = Flask(__name__)

      @app.get("/members")
      def members():
          return {"members": []}
passes:
  head:
    app.py: |
      from flask import Flask
      from flask_login import login_required

      app = Flask(__name__)

      @app.get("/members")
      @login_required
      def members():
          return {"members": []}
