title: Committed secret
severity: high
varies: Medium or low where the value is less certainly a live key.
cwe: 798
finds: A credential that any commit of the change adds, in any text file.
why: Everyone who can read the repository, now or later, can use it.
fix: Revoke it, and read its replacement from the environment or a secret store.
fails:
  head:
    db.py: |
      import os

      URL = "postgres://shop:Tr7kq2Zp9w@db.shop-prod.net/shop"
passes:
  head:
    db.py: |
      import os

      URL = os.environ["DATABASE_URL"]
