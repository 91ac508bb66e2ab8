title: SQL injection
severity: high
cwe: 89
finds: Request data in the text of an SQL statement.
why: Whoever sends the request can read or change the whole database.
fix: Keep the statement constant and pass values as bound parameters. Choose table and column names from a fixed list.
notes: |
  After `if "'" in name: abort()`, `name` is safe between single quotes, and still a flaw after
  `id =`. A parameter between SQL's quotes is medium in a function that its file does not call. In
  MyBatis, `${}` in a mapper's `.xml` or annotations is reported if input reaches it, and in the
  `.xml` also between quotes or after `in (`.
flow:
  markers: ['''']
  message: where it can change the SQL statement.
  safeguards:
    of: [sql, identifier, order-by, column, sort]
    names: [quote-identifier, quote-column-name, quote-table-name, real-escape-string, escape-identifier, quote-literal,
      quote-ident, escape-like, addslashes, valid-identifier, validate-identifier, valid-sort, validate-sort,
      valid-order-by, validate-order-by]
    attacks: [sql-injection, sql-injections, sqli]
    tests: [in, includes, include, contains, match, matches, test, key-exists]
    values: [sort, order-by, orderby, sort-by, order-field, order-column, sort-order, order-direction, direction,
      column]
    beside: [order, order-by, sql, query]
    takers: [order-by, reorder]
    successors: [prepare, bind-param, bind-value, set-parameter, add-with-value]
fails:
  head:
    app.py: |
      import sqlite3
      from flask import request


      def view():
          sqlite3.connect("db").execute("SELECT * FROM users WHERE id = " + request.args["id"])
passes:
  head:
    app.py: |
      import sqlite3
      from flask import request


      def view():
          sqlite3.connect("db").execute("SELECT * FROM users WHERE id = ?", [request.args["id"]])
