title: Committed third-party code
severity: medium
varies: Low for `vendor/` and `third_party/`.
finds: A new `node_modules/`, virtual environment, `vendor/` or `third_party/`.
why: Nothing updates it, and no advisory is matched against it.
fix: Declare it as a dependency, and ignore the folder.
notes: |
  A folder that the base already has is not reported.
fails:
  head:
    node_modules/tool/index.js: |
      module.exports = 1;
passes:
  head:
    .gitignore: |
      node_modules/
