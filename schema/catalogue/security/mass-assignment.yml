title: Mass assignment
severity: medium
varies: Low unless the model is an account, or has a field such as `role`.
cwe: 915
finds: A record whose fields are set from all that a request holds.
why: The sender can set fields that the form does not show, such as a role or an owner.
fix: Name the fields that the request may set.
notes: |
  So is a bound model, a form or a sign-up that lets a request set a field such as `role`.
fails:
  head:
    app.js: |
      app.post("/users", async (req, res) => res.json(await User.create(req.body)));
passes:
  head:
    app.js: |
      app.post("/users", async (req, res) => res.json(await User.create({ name: req.body.name })));
