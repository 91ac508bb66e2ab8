title: Missing authorization
severity: high
varies: Medium when it is judged by the routes beside it, or when a test in a handler's body is removed.
cwe: 862
finds: A route that loses its guard, lacks the one that its neighbours have, or fetches a record by id without their test of its owner.
why: People can read or change what is not theirs.
fix: Give the route its guard. If it is meant for everyone, dismiss this finding.
notes: |
  A guard is whatever can turn a request away before its handler acts: a decorator, an annotation,
  middleware, a filter, a base class, or a test in the handler's body. It is known by its name,
  such as `requireAuth`. A project's own also counts if it answers 401 or 403, sends the user to
  sign in, or tests the current user. A change is reported when it:

  - removes a guard, or swaps it for one that asks for less;
  - takes a test of access out of a condition, or the owner out of a query for one record;
  - puts a guard above Flask's route decorator, where it never runs;
  - adds a route without the guard that its neighbours have;
  - adds a file or a mount of routes with no guard, among others in its folder that have one;
  - adds a route for administrators, or one that changes or lists private records, with too weak a
    guard, beside routes that bring their own;
  - fetches a record by id with no test of its owner, if other routes make one or its model or table
    has an owner (CWE-639);
  - takes a role from the request (CWE-807), or resets a password with no proof (CWE-640);
  - lets any signed-in user act for the `user_id` that the request names, unless the route is about
    profiles, followers or the like.

  A route's neighbours are the routes of the same router or class in its file. At least two must
  have the guard. How many more depends on the new route:

  - If it changes state, or has a word such as `members` or `billing`: all with the same first
    part of the path, or three quarters of those that read or write as it does, or three fifths of
    all but the open pages.
  - If it only shows a page: nine tenths of those that only show a page.
  - If it has a sign-in guard but no role's: all of at least three with the same first part, or
    two under `/admin`.

  Sign-in, sign-up, health and webhook routes stay quiet, and so does a new route marked as public,
  as by `@PermitAll`. So do tests, examples, generated code, and a guard that moves to a hook, a
  router, a class or a helper. A test that gains an alternative is missed.

  Routes are read in Flask, FastAPI, Django, Express, Nest, `net/http`, chi, Spring, Ktor, ASP.NET
  Core, Rails and Laravel, and in frameworks that look like them.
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
