title: Password stored unhashed
severity: high
cwe: 256
finds: A request's password that is written to a table of users, or compared with its field, as it came, where the model has no hook that could hash it.
why: One leak of the database gives away every password.
fix: Store a hash made by Argon2, scrypt or bcrypt.
flow:
  message: so the table holds passwords as they were typed.
fails:
  head:
    app.py: |
      import sqlite3
      from flask import request
      from werkzeug.security import generate_password_hash


      def register():
          password = request.form["password"]
          sqlite3.connect("app.db").execute("INSERT INTO users (password) VALUES (?)", [password])
passes:
  head:
    app.py: |
      import sqlite3
      from flask import request
      from werkzeug.security import generate_password_hash


      def register():
          password = request.form["password"]
          sqlite3.connect("app.db").execute("INSERT INTO users (password) VALUES (?)", [generate_password_hash(password)])
