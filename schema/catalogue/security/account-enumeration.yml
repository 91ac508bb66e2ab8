title: Sign-in that tells which accounts exist
severity: medium
cwe: 204
finds: A sign-in or a reset of a password that answers differently for an unknown account.
why: Anyone can list the accounts, and then guess only their passwords.
fix: Give both the same answer.
fails:
  head:
    app.js: |
      app.post("/login", async (req, res) => {
        const user = await findUser(req.body.name);
        if (!user) return res.status(401).send("No such user");
        if (!(await user.accepts(req.body.password))) return res.status(401).send("Wrong password");
      });
passes:
  head:
    app.js: |
      app.post("/login", async (req, res) => {
        const user = await findUser(req.body.name);
        if (!(await user?.accepts(req.body.password))) return res.status(401).send("Wrong name or password");
      });
