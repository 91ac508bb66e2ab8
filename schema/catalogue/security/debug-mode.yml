title: Debug mode in production
severity: medium
varies: High for an interactive debugger on every interface.
cwe: 489
finds: A debugger or detailed error pages, turned on in code that is not plainly for development.
why: They show source code and settings, and Flask's debugger runs any code.
fix: Turn it on from the environment, and leave it off by default.
flow:
  from: {}
  only_in_production: true
  message: shows the application's insides to anyone who causes an error.
fails:
  head:
    app.py: |
      from fastapi import FastAPI

      app = FastAPI(debug=True)
passes:
  head:
    app.py: |
      from fastapi import FastAPI

      app = FastAPI(debug=False)
