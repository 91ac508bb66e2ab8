title: Folder listed to visitors
severity: medium
cwe: 548
finds: A static file server that is told to list its folders.
why: Visitors find backups, logs and uploads that nothing links to.
fix: Turn the listing off, or put it behind a sign-in.
flow:
  from: {}
  only_in_production: true
  message: shows every visitor the names of the folder's files.
fails:
  head:
    app.js: |
      const serveIndex = require("serve-index");
      app.use("/uploads", serveIndex("uploads"));
passes:
  head:
    app.js: |
      const express = require("express");
      app.use("/uploads", express.static("uploads"));
