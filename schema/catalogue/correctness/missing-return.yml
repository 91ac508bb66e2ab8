title: No return after an error reply
severity: medium
cwe: 698
finds: A branch that sends an error reply, or passes an error to a callback, and does not return.
why: The refused request is still handled, and is answered twice.
fix: Return after the reply.
notes: |
  A redirect counts too. It is not reported if the same condition is tested again later.
fails:
  head:
    app.js: |
      function show(req, res) {
        if (!req.user) {
          res.sendStatus(403);
        }
        res.json(req.query);
      }
passes:
  head:
    app.js: |
      function show(req, res) {
        if (!req.user) {
          return res.sendStatus(403);
        }
        res.json(req.query);
      }
