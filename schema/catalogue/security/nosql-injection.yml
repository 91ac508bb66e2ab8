title: NoSQL injection
severity: high
varies: Medium for a filter in JavaScript.
cwe: 943
finds: Request data in `$where`, or in a filter while it may still be an object.
why: An operator in place of a value matches records that the sender should not see.
fix: Convert each value to a string or number before it goes into the query, or compare with `$eq`. Do not build `$where` from data.
notes: |
  MongoDB operators in PHP arrays are not checked.
flow:
  markers: [$ne]
  message: where it can change the database query.
fails:
  head:
    app.py: |
      import pymongo
      from flask import request


      def view():
          pymongo.MongoClient().shop.users.find({"$where": "this.name == " + request.args["name"]})
passes:
  head:
    app.py: |
      import pymongo
      from flask import request


      def view():
          pymongo.MongoClient().shop.users.find({"name": request.args["name"]})
