title: Copy not fully edited
severity: medium
cwe: 688
finds: Code that repeats its neighbour under another name, but keeps the old name in one place.
why: The copy tests or stores the original's value.
fix: Rename the one that was left.
fails:
  head:
    app.js: |
      function fill(user, form) {
        if (form.name) user.name = form.name;
        if (form.name) user.city = form.city;
      }
passes:
  head:
    app.js: |
      function fill(user, form) {
        if (form.name) user.name = form.name;
        if (form.city) user.city = form.city;
      }
