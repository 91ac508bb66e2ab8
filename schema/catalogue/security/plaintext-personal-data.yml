title: Personal data stored unencrypted
severity: medium
cwe: 312
finds: A request's card number, card code or social security number that is stored as it came, where the model does not encrypt.
why: One leak of the database gives away all of them.
fix: Encrypt the field, or keep only a payment provider's token.
flow:
  message: which stores it unencrypted.
fails:
  head:
    app.js: |
      app.post("/cards", (req, res) => Card.create({ cardNumber: req.body.cardNumber }));
passes:
  head:
    app.js: |
      app.post("/cards", (req, res) => Card.create({ token: req.body.token }));
