title: Forbidden import
severity: high
finds: An import that `forbidden_imports` names.
why: The team has ruled this dependency out.
fix: Follow the reason that the setting gives.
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
