title: An object is changed under another name, or by a library

examples:
- path: a.php
  failing: |
    <?php
    $a = "x";
    $b = &$a;
    $b = $_GET['a'];
    unlink("/d/" . $a);  // finding: path-traversal
- path: a.php
  failing: |
    <?php
    function page() {
      $a = "x";
      $f = function () use (&$a) { $a = $_GET['a']; };
      $f();
      unlink("/d/" . $a);  // finding: path-traversal
    }
- path: app.js
  failing: |
    const fs = require("fs"), mixin = require("some-mixer");
    app.get("/", (req, res) => {
      const options = {};
      mixin.pour(options, req.query);
      fs.unlinkSync("/d/" + options.name);  // finding: path-traversal
    });
- path: m.go
  failing: |
    package m
    import ("net/http"; "os"; "x.test/toml")
    func h(w http.ResponseWriter, r *http.Request) {
    	var c struct{ Name string }
    	toml.Pour(r.FormValue("a"), &c)
    	os.Remove("/d/" + c.Name)  // finding: path-traversal
    }
- path: app.py
  failing: |
    import os, docs
    from flask import request
    def v():
        d = docs.Builder()
        d.feed(request.args["a"])
        os.remove(d.result())  # finding: path-traversal
- path: s/Page.java
  failing: |
    package s;
    import org.acme.Copier;
    class Page {
      static class Job { String name; }
      void get(javax.servlet.http.HttpServletRequest r) {
        Job job = new Job();
        Copier.pour(job, r.getParameterMap());
        new java.io.File("/d/" + job.name).delete();  // finding: path-traversal
      }
    }
- path: app.js
  failing: |
    const fs = require("fs"), Mustache = require("string-filler");
    app.get("/", (req, res) => { fs.unlinkSync(Mustache("/d/{n}", { n: req.query.a })); });  // finding: path-traversal
- path: app.js
  failing: |
    const fs = require("fs"), iconv = require("transcoder");
    app.get("/", (req, res) => {
      iconv.convert(req.query.a, (err, name) => { fs.unlinkSync("/d/" + name); });  // finding: path-traversal
    });
- path: app.js
  failing: |
    const fs = require("fs");
    function same(o) { return o; }
    app.get("/", (req, res) => {
      const job = { name: "a" };
      const other = same(job);
      other.name = req.query.a;
      fs.unlinkSync("/d/" + job.name);  // finding: path-traversal
    });
- path: app.js
  failing: |
    const fs = require("fs");
    app.get("/", (req, res) => {
      const a = { name: "a" }, b = { name: "b" };
      const chosen = req.query.first ? a : b;
      chosen.name = req.query.a;
      fs.unlinkSync("/d/" + b.name);  // finding: path-traversal
    });
- path: app.js
  failing: |
    const fs = require("fs");
    app.get("/", (req, res) => {
      const job = { file: { name: "a" } };
      const { file } = job;
      file.name = req.query.a;
      fs.unlinkSync("/d/" + job.file.name);  // finding: path-traversal
    });
- path: app.py
  failing: |
    import os
    from flask import request
    class Box:
        def __init__(self, items):
            self.items = items
    def view():
        names = []
        box = Box(names)
        names.append(request.args["a"])
        os.remove(box.items[0])  # finding: path-traversal
- path: app.py
  failing: |
    import os
    from flask import request
    from textpipe import Pipe
    pipe = Pipe()
    def view():
        os.remove("/d/" + pipe.apply(text=request.args["a"]).value)  # finding: path-traversal
- path: app.js
  passing: |
    const fs = require("fs");
    app.get("/", (req, res) => {
      const a = { name: "a" };
      let b = a;
      b = { name: "b" };
      b.name = req.query.a;
      fs.unlinkSync("/d/" + a.name);
    });
- path: app.js
  failing: |
    const fs = require("fs");
    app.get("/", (req, res) => {
      const jobs = [];
      const job = { name: "a" };
      jobs.push(job);
      job.name = req.query.a;
      for (const j of jobs) fs.unlinkSync("/d/" + j.name);  // finding: path-traversal
    });
- path: app.py
  failing: |
    import os
    from flask import request
    def view():
        a, c = {}, {}
        b, d = a, c
        b["n"] = request.args["a"]
        os.remove(c.get("n", "x"))
        os.remove(a["n"])  # finding: path-traversal
- path: app.py
  passing: |
    import os, copy
    from flask import request
    def view():
        a = {"n": "a"}
        b = copy.deepcopy(a)
        c = a.copy()
        d = dict(a)
        b["n"] = c["n"] = d["n"] = request.args["a"]
        os.remove(a["n"])
- path: app/controllers/a_controller.rb
  failing: |
    class AController < ApplicationController
      def show
        options = {}.tap { |o| o[:name] = params[:a] }
        File.delete(options[:name])  # finding: path-traversal
      end
    end
- path: a.py
  failing: |
    import os
    from flask import request
    def view():
        parts = ["ls"]
        more = parts
        more += [request.args["a"]]
        os.system(" ".join(parts))  # finding: command-injection
- path: a.py
  failing: |
    import os
    from flask import request
    def view():
        job = {}
        parts = job.setdefault("parts", ["ls"])
        parts.append(request.args["a"])
        os.system(" ".join(job["parts"]))  # finding: command-injection
