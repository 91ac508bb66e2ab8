title: Import cycle
severity: medium
varies: High in Go and between Rust crates; low between a Java or Kotlin package and its parent, and between C# or PHP namespaces.
finds: A new import cycle, with its shortest path.
why: The modules can no longer be loaded, tested or understood apart.
fix: Move what both need into a third module.
notes: |
  A cycle is between files in Python, JavaScript, TypeScript and Ruby, and between headers in C
  and C++. It is between packages in Go, Java and Kotlin, crates in Rust, and namespaces in C#.
  In PHP it is between namespaces, or files that `require` each other.

  Only imports that take effect at load time count. That leaves out those inside a function or
  under a condition, `import()`, `TYPE_CHECKING`, `import type`, and TypeScript imports that only
  types use.

  Files that all reach each other are one finding. A new import between files that already
  reached each other is low, and between such packages it is not reported. Nor is a new part
  that is wired like two or more of its siblings, such as one more Flask blueprint.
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
