# Bulkhead reviews itself with these settings; see `make self-review`.
ignore: ["tests/rules/**"]
layers: [[server], [git, sandbox, vault, agents], [schema], [base]]
forbidden_imports:
  - from: ["/server/", "/git/", "/sandbox/", "/vault/", "/schema/", "/base/"]
    to: ["/agents/", tree_sitter]
    reason: The host links no parser. Only agents read source, and they run in a guest.
