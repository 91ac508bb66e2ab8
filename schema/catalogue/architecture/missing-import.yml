title: Import of a missing file
severity: high
varies: Medium in Java; low for a C header on the search path.
finds: An import of a file that is not in the repository.
why: It works only on the machine where the file was never added.
fix: Commit the file, or correct the path.
fails:
  head:
    app.js: |
      console.log(require("./prices"));
passes:
  head:
    app.js: |
      console.log(require("./prices"));
    prices.js: |
      module.exports = 1;
