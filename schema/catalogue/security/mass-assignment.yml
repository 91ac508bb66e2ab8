title: Mass assignment
severity: medium
varies: Low unless the model is an account, or has a field such as `role`.
cwe: 915
finds: A record whose fields are set from all that a request holds.
why: The sender can set fields that the form does not show, such as a role or an owner.
fix: Name the fields that the request may set.
notes: |
  It also reports storing a bound ASP.NET model that has a field such as `IsAdmin`, and permitting
  such a field, or taking it from the request at sign-up.
fails:
  head:
    app.js: |
      app.post("/users", async (req, res) => res.json(await User.create(req.body)));
passes:
  head:
    app.js: |
      app.post("/users", async (req, res) => res.json(await User.create({ name: req.body.name })));
