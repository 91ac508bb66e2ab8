title: Case without a break
severity: medium
varies: Low unless another case does the like and then breaks, or the next overwrites its value.
cwe: 484
finds: The one case of a switch that runs on into the next, with no comment.
why: The next case's code runs too.
fix: Add `break`, or a comment that says it falls through.
fails:
  head:
    app.js: |
      function move(key, ship) {
        switch (key) {
          case 1: ship.up(); break;
          case 2: ship.down(); break;
          case 3: ship.left();
          case 4: ship.right();
        }
      }
passes:
  head:
    app.js: |
      function move(key, ship) {
        switch (key) {
          case 1: ship.up(); break;
          case 2: ship.down(); break;
          case 3: ship.left(); break;
          case 4: ship.right();
        }
      }
