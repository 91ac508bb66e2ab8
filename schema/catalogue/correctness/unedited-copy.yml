title: Copy not fully edited
severity: medium
cwe: 688
varies: Low for a method that forwards to a library under its twin's name.
finds: Code that repeats its neighbour under another name, but keeps the old name in one place.
why: The copy tests or stores the original's value.
fix: Rename the one that was left.
notes: |
  It also finds a copy that guards one value and uses another, a variable that nothing reads with
  its neighbour in its place, an accessor with its twin's body, and an inner loop with the outer
  counter. It keeps quiet on a deprecated alias, and on two keys that share a value when there is
  no other to take. A guard that still tests the original's key or variable is found too.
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
