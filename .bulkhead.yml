# Bulkhead reviews itself with these settings; see `make self-review`.
ignore: ["tests/rules/**", "schema/catalogue/**"] # flawed on purpose
layers:
  - [server]
  - [git, sandbox, vault, agents]
  - [agents/security, agents/bloat, agents/architecture, agents/correctness, agents/behavior, agents/linter]
  - [agents/model]
  - [agents/web]
  - [agents/flow]
  - [agents/code]
  - [agents/ecosystem]
  - [agents/lang]
  - [agents/syntax]
  - [agents/job]
  - [schema]
  - [base]
forbidden_imports:
  - from: ["/server/", "/git/", "/sandbox/", "/vault/", "/schema/", "/base/"]
    to: ["/agents/", tree_sitter]
    reason: The host links no parser. Only agents read source, and they run in a guest.
