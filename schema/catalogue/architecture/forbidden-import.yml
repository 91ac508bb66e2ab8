title: Forbidden import
severity: high
finds: An import that `forbidden_imports` names.
why: The team has ruled this dependency out.
fix: Follow the reason that the setting gives.
notes: |
  In `forbidden_imports`, `from` holds file patterns and defaults to every file. `to` holds file
  patterns or names of modules; `requests` also covers `requests.adapters`. A file that already
  broke the rule with an import is not reported for that import again.
fails:
  base:
    .bulkhead.yml: |
      forbidden_imports: [{from: [core/], to: [pickle], reason: Store JSON.}]
    core/prices.py: |
      RATE = 2
  head:
    core/prices.py: |
      import pickle

      RATE = pickle
passes:
  base:
    .bulkhead.yml: |
      forbidden_imports: [{from: [core/], to: [pickle], reason: Store JSON.}]
    core/prices.py: |
      RATE = 2
  head:
    core/prices.py: |
      import json

      RATE = json
