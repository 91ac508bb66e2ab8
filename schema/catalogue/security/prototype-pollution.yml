title: Prototype pollution
severity: high
cwe: 1321
finds: Request data that chooses both keys of `a[b][c] = d`.
why: A property set on `__proto__` appears on every object in the process.
fix: Refuse the keys `__proto__`, `constructor` and `prototype`, or use a Map.
notes: |
  A merge by its caller's keys that allows `__proto__` is reported whoever calls it.
flow:
  markers: [__proto__]
  message: where the key `__proto__` changes every object.
  safeguards:
    names: [pollution, polluted, unsafe-key, safe-key]
    texts: [__proto__]
    attacks: [prototype-pollution]
    entries: [__proto__]
fails:
  head:
    app.js: |
      const app = require("express")();
      const groups = {};
      app.post("/set", (req, res) => {
        groups[req.body.group][req.body.key] = req.body.value;
      });
passes:
  head:
    app.js: |
      const app = require("express")();
      const groups = {};
      app.post("/set", (req, res) => {
        groups.shared.value = String(req.body.value);
      });
