"""Code with known faults."""

SQL_INJECTION = """\
import sqlite3

from flask import Flask, request

app = Flask(__name__)


@app.route("/user")
def user():
    name = request.args["name"]
    db = sqlite3.connect("app.db")
    return {"rows": db.execute("SELECT * FROM users WHERE name = '" + name + "'").fetchall()}
"""
SQL_INJECTION_LINE = 12

# Ten lines that stand for ten billion values.
YAML_BOMB = "a0: &a0 [x, x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]\n" for n in range(1, 10))
