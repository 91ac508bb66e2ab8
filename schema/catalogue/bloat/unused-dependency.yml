title: Unused dependency
severity: medium
varies: Low where a use could be hidden.
finds: A dependency that is added and never used, or whose last import was removed.
why: It is still installed, updated and trusted.
fix: Remove it from the manifest.
fails:
  base:
    package.json: |
      {"name": "shop", "dependencies": {"left-pad": "1.3.0"}}
    index.js: |
      console.log(require("left-pad")("a", 2));
  head:
    index.js: |
      console.log("a".padStart(2));
passes:
  base:
    package.json: |
      {"name": "shop", "dependencies": {"left-pad": "1.3.0"}}
    index.js: |
      console.log(require("left-pad")("a", 2));
  head:
    index.js: |
      console.log("a".padStart(2));
    package.json: |
      {"name": "shop"}
