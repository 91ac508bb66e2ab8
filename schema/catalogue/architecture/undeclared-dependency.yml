title: Undeclared dependency
severity: medium
finds: An import of a package that no manifest declares.
why: It works only while something else happens to install the package.
fix: Add it to the manifest.
fails:
  base:
    package.json: |
      {"name": "shop", "dependencies": {}}
  head:
    index.js: |
      console.log(require("left-pad"));
passes:
  base:
    package.json: |
      {"name": "shop", "dependencies": {}}
  head:
    index.js: |
      console.log(require("left-pad"));
    package.json: |
      {"name": "shop", "dependencies": {"left-pad": "1.3.0"}}
