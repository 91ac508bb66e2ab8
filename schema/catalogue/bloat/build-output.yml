title: Committed build output
severity: medium
finds: A new `dist/`, `__pycache__/`, `target/classes/` or the like, or object files.
why: It goes stale, and buries the real change in every diff.
fix: Remove it, and add it to `.gitignore`.
notes: |
  A folder that the base already has is not reported.
fails:
  head:
    dist/app.js: |
      console.log(1);
passes:
  head:
    .gitignore: |
      dist/
