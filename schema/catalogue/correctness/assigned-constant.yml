title: Assignment to a constant
severity: high
finds: An assignment to a variable that was declared with `const`.
why: The line throws when it runs.
fix: Declare the variable with `let`, or give the new value a name of its own.
fails:
  head:
    app.js: |
      export function next(from) {
        const count = from
        count += 1
        return count
      }
passes:
  head:
    app.js: |
      export function next(from) {
        let count = from
        count += 1
        return count
      }
