title: Data follows a method or a field to the class that declares it
examples:
  - path: views.py
    files:
      empty.py: |
        class Empty:
            def __init__(self):
                self.user = None
      middle.py: |
        from roots import Files, Opened
        class Middle(Files): pass
        class Reader(Opened): pass
      roots.py: |
        import os
        class Files:
            def drop(self, name):
                os.remove("/a/" + name)  # finding: path-traversal
        class Opened:
            def __init__(self, name):
                os.remove("/b/" + name)  # finding: path-traversal
      mixins.py: |
        import os
        class Sweeps:
            def sweep(self, name):
                os.remove("/c/" + name)  # finding: path-traversal
        class Clears:
            def clear(self, name):
                os.remove("/d/" + name)  # finding: path-traversal
        class Unrelated:
            def sweep(self, name):
                os.remove("/e/" + name)
    failing: |
      from flask import request
      from flask.views import MethodView
      from empty import Empty
      from middle import Middle, Reader
      from mixins import Clears, Sweeps
      class Grandchild(Middle):
          def get(self):
              self.drop(request.args["a"])
              Reader(request.args["a"])
      class Mixed(MethodView, Sweeps):
          def get(self):
              self.sweep(request.args["a"])
      class Deferring(Empty, Clears):
          def clear(self):
              super().clear(request.args["a"])
              super().setting
  - path: src/Page.php
    files:
      src/Drops.php: |
        <?php
        namespace App;
        trait Drops { function drop($name) { unlink("/a/" . $name); } } // finding: path-traversal
    failing: |
      <?php
      namespace App;
      class Page extends \Library\Controller {
        use Drops;
        function show() { $this->drop($_GET['a']); }
      }
  - path: app/controllers/pages_controller.rb
    files:
      app/controllers/application_controller.rb: |
        class ApplicationController < ActionController::Base
          include Dropping
          def chosen = params[:a]
        end
      app/controllers/concerns/dropping.rb: |
        module Dropping
          def drop(name) = File.delete("/a/#{name}") # finding: path-traversal
        end
    failing: |
      class PagesController < ApplicationController
        def show = drop(params[:a])
        def clear = File.delete("/b/#{chosen}") # finding: path-traversal
      end
  - path: shop/Web.java
    files:
      shop/Middle.java: "package shop;\nclass Middle extends Root {}"
      shop/Root.java: |
        package shop;
        class Root {
          void drop(String name) { new java.io.File("/a/" + name).delete(); } // finding: path-traversal
        }
      shop/Each.java: |
        package shop;
        class Each {
          void go(String name) { new java.io.File("/b/" + name).delete(); } // finding: path-traversal
        }
      shop/Keyed.java: |
        package shop;
        class Keyed {
          void go(String name) { new java.io.File("/c/" + name).delete(); } // finding: path-traversal
        }
      shop/Named.java: |
        package shop;
        class Named {
          static void go(String name) { new java.io.File("/d/" + name).delete(); } // finding: path-traversal
        }
    failing: |
      package shop;
      import java.util.*;
      import org.springframework.web.bind.annotation.*;
      class Web extends Middle {
        ArrayDeque<Each> all;
        Map<String, Keyed> keyed;
        @GetMapping("/") void show(@RequestParam String a) {
          drop(a);
          for (Each each : all) each.go(a);
          keyed.get("first").go(a);
          List.of(a).forEach(Named::go);
        }
      }
  - path: handlers.go
    files:
      go.mod: module example.test/shop
      server.go: |
        package main
        import "example.test/shop/files"
        type server struct {
          disk *files.Disk
          all  files.Stores
        }
      files/default.go: |
        package files
        var Default *Disk
      files/disk.go: |
        package files
        import "os"
        type Stores interface{ Disk() *Disk }
        type Disk struct{}
        func (d *Disk) A(name string) { os.Remove("/a/" + name) } // finding: path-traversal
        func (d *Disk) B(name string) { os.Remove("/b/" + name) } // finding: path-traversal
        func (d *Disk) C(name string) { os.Remove("/c/" + name) } // finding: path-traversal
    failing: |
      package main
      import (
        "net/http"
        "example.test/shop/files"
      )
      func (s *server) handle(w http.ResponseWriter, r *http.Request) {
        s.disk.A(r.FormValue("a"))
        s.all.Disk().B(r.FormValue("a"))
        files.Default.C(r.FormValue("a"))
      }
  - path: app.js
    files:
      tools/index.js: 'module.exports = {...require("./other"), ...require("./files")};'
      tools/other.js: "exports.other = () => 1;"
      tools/files.js: |
        exports.drop = name => require("fs").unlinkSync("/a/" + name); // finding: path-traversal
      disk.js: |
        exports.Disk = class Disk {
          go(name) { require("fs").unlinkSync("/b/" + name); } // finding: path-traversal
        };
    failing: |
      const { container } = require("tsyringe");
      const { drop } = require("./tools");
      const { Disk } = require("./disk");
      require("express")().get("/", (req, res) => {
        drop(req.query.a);
        container.resolve(Disk).go(req.query.a);
      });
  - path: views.py
    files:
      first.py: "def drop(name): pass"
      second.py: |
        import os
        def drop(name):
            os.remove("/a/" + name)  # finding: path-traversal
    failing: |
      import os
      import first, second
      from flask import request
      def keep(name): pass
      def sweep(name):
          os.remove("/b/" + name)  # finding: path-traversal
      class Quiet:
          def run(self, name): pass
      class Loud:
          def run(self, name):
              os.remove("/c/" + name)  # finding: path-traversal
      ACTIONS = {"first": first.drop, "second": second.drop}
      def view(flag):
          ACTIONS[request.args["action"]](request.args["a"])
          (keep if flag else sweep)(request.args["a"])
          worker = Quiet() if flag else Loud()
          worker.run(request.args["a"])
  - path: main.go
    files:
      go.mod: module example.test/shop
      jobs/job.go: |
        package jobs
        type Job struct{ Name string }
      jobs/run.go: |
        package jobs
        import "os"
        func (j Job) Run() { os.Remove("/a/" + j.Name) } // finding: path-traversal
    failing: |
      package main
      import (
        "net/http"
        "example.test/shop/jobs"
      )
      func handle(w http.ResponseWriter, r *http.Request) {
        job := jobs.Job{Name: r.FormValue("a")}
        job.Run()
      }
  - path: views.py
    files:
      store.py: |
        import os
        class Store[T]:
            def drop(self, name):
                os.remove("/a/" + name)  # finding: path-traversal
    failing: |
      from flask import request
      from store import Store
      class Files(Store[str]):
          def get(self):
              self.drop(request.args["a"])
  - path: rivals.py
    failing: |
      import os
      from flask import request
      class Quiet:
          def __init__(self, name): self.name = name
          def run(self, why): pass
      class Replaced:
          def __init__(self, name): self.name = name
          def run(self, why): os.remove("/a/" + self.name)
      class Checked:
          def __init__(self, name): self.name = name
          def run(self, why): os.remove("/b/" + self.name)
      class Fixed:
          def __init__(self, name): self.name = name
          def run(self, why): os.remove("/c/" + self.name)
      class Loud:
          def __init__(self, name): self.name = name
          def run(self): os.remove("/d/" + self.name)  # finding: path-traversal
      def make(flag, name):
          return Quiet(name) if flag else Checked(name)
      def replaced(flag):
          name = request.args["a"]
          worker = Quiet(name) if flag else Replaced(name)
          worker.name = "fixed"
          worker.run(request.args["b"])
      def checked(flag):
          name = request.args["a"]
          if name.isalnum():
              make(flag, name).run(request.args["b"])
      def apart(flag):
          name = request.args["a"]
          (Quiet(name) if flag else Fixed("fixed")).run(request.args["b"])
          (Quiet(name) if flag else Loud(name)).run()
  - path: flags.js
    failing: |
      const fs = require("fs");
      const flags = { ALLOW: false };
      app.post("/on", (req, res) => { flags.ALLOW = true; });
      app.get("/", (req, res) => {
        if (flags.ALLOW) fs.unlinkSync("/a/" + req.query.a);  // finding: path-traversal
      });
  - path: flags.go
    failing: |
      package main
      import ("net/http"; "os")
      func pointed(w http.ResponseWriter, r *http.Request) {
          var found bool
          rows.Scan([]any{&found}...)
          if found {
              os.Remove("/a/" + r.FormValue("a"))  // finding: path-traversal
          }
      }
      func captured(w http.ResponseWriter, r *http.Request) {
          var found bool
          apply(map[string]func(){"a": func() { found = true }})
          if found {
              os.Remove("/b/" + r.FormValue("a"))  // finding: path-traversal
          }
      }
      func unset(w http.ResponseWriter, r *http.Request) {
          var found bool
          if found {
              os.Remove("/c/" + r.FormValue("a"))
          }
      }
  - path: diamond.py
    failing: |
      import os
      from flask import request
      class Base:
          def drop(self, name): os.remove("/a/" + name)
          def keep(self, name): pass
      class Left(Base): pass
      class Right(Base):
          def drop(self, name): pass
          def keep(self, name): os.remove("/b/" + name)  # finding: path-traversal
      class Both(Left, Right): pass
      def view():
          Both().drop(request.args["a"])
          Both().keep(request.args["a"])
  - path: items.py
    failing: |
      import os
      from flask import request
      class Cache:
          def drop(self, name): os.remove("/b/" + name)  # finding: path-traversal
      def view(caches: dict[str, Cache]):
          caches["a"].drop(request.args["a"])
  - path: app/controllers/order_controller.rb
    failing: |
      module Early
        def drop(name) = File.delete("/a/#{name}")
        def keep(name) = name
      end
      module Late
        def drop(name) = name
        def keep(name) = File.delete("/b/#{name}")  # finding: path-traversal
      end
      class OrderController < ApplicationController
        include Early
        include Late
        def show
          drop(params[:a])
          keep(params[:a])
        end
      end
  - path: summaries.py
    failing: |
      import os
      from flask import request
      class Quiet:
          def run(self, name): pass
      class Loud:
          def run(self, name): os.remove("/a/" + name)  # finding: path-traversal
      def use(worker, name): worker.run(name)
      def view(flag):
          use(Quiet(), request.args["a"])
          use(Quiet() if flag else Loud(), request.args["a"])
