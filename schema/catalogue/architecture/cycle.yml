title: Import cycle
severity: medium
varies: High in Go and between Rust crates; low between a Java package and its parent, and between PHP namespaces.
finds: A new import cycle, with its shortest path.
why: The modules can no longer be loaded, tested or understood apart.
fix: Move what both need into a third module.
fails:
  base:
    orders.py: |
      import users

      print(users)
    users.py: |
      print("users")
  head:
    users.py: |
      import orders

      print(orders)
passes:
  base:
    orders.py: |
      import users

      print(users)
    users.py: |
      print("users")
  head:
    users.py: |
      print("users")
      print(2)
