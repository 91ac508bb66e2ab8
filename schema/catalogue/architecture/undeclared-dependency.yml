title: Undeclared dependency
severity: medium
finds: An import of a package that no manifest declares.
why: It works only while something else happens to install the package.
fix: Add it to the manifest.
notes: |
  It is checked in Python, JavaScript, Go and Rust. A script may declare its own packages, in a
  `# /// script` block. In a shared namespace such as `azure` or `google`, each part needs its own
  package.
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
