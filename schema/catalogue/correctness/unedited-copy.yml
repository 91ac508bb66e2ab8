title: Copy not fully edited
severity: medium
cwe: 688
varies: Low for a method that forwards to a library under its twin's name.
finds: Code that repeats its neighbour under another name, but keeps the old name in one place.
why: The copy tests or stores the original's value.
fix: Rename the one that was left.
notes: |
  It also finds a copy that guards one value and uses another, an unread variable with its
  neighbour or a constant in its place, two crossed fields, an accessor with its twin's body, and
  an inner loop with the outer counter. It keeps quiet on a deprecated alias, and on two keys that
  share a value when there is no other to take.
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
