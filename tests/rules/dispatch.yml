title: A call reaches each body that it may run

examples:
- path: s/Page.java
  files:
    s/Store.java: |
      package s;
      public class Store { public void drop(String n) { System.out.println("no"); } }
    s/Disk.java: |
      package s;
      public class Disk extends Store {
        @Override public void drop(String n) { new java.io.File("/d/" + n).delete(); }  // finding: path-traversal
      }
  failing: |
    package s;
    class Page { Store store; void get(javax.servlet.http.HttpServletRequest r) { store.drop(r.getParameter("a")); } }
- path: s/Page.java
  files:
    s/Store.java: |
      package s;
      public class Store { public void drop(String n) { System.out.println("no"); } }
    s/Disk.java: |
      package s;
      public class Disk extends Store {
        @Override public void drop(String n) { new java.io.File("/d/" + n).delete(); }
      }
  passing: |
    package s;
    class Page { void get(javax.servlet.http.HttpServletRequest r) { new Store().drop(r.getParameter("a")); } }
- path: app.py
  files:
    base.py: |
      class Store:
          def run(self, n):
              return self.drop(n)
          def drop(self, n):
              print("no")
    disk.py: |
      import os
      from base import Store
      class Disk(Store):
          def drop(self, n):
              os.remove("/d/" + n)  # finding: path-traversal
  failing: |
    from flask import request
    from base import Store
    def view(store: Store):
        store.run(request.args["a"])
- path: app.py
  files:
    base.py: |
      class Store:
          def drop(self, n):
              print("no")
      class Memory(Store):
          pass
    disk.py: |
      import os
      from base import Store
      class Disk(Store):
          def drop(self, n):
              os.remove("/d/" + n)
  passing: |
    from flask import request
    from base import Memory
    def view(store: Memory):
        store.drop(request.args["a"])
- path: app.ts
  files:
    base.ts: |
      export class Store { drop(n: string) { console.log("no"); } }
    disk.ts: |
      import fs from "fs";
      import { Store } from "./base";
      export class Disk extends Store {
        drop(n: string) { fs.unlinkSync("/d/" + n); }  // finding: path-traversal
      }
  failing: |
    import { Store } from "./base";
    export function mount(app, store: Store) { app.get("/", (req, res) => store.drop(req.query.a)); }
- path: app.py
  files:
    i.py: |
      from typing import Protocol
      class Store(Protocol):
          def drop(self, h): ...
          def size(self): ...
    s.py: |
      import os
      class Disk:
          def size(self):
              return 1
          def drop(self, h):
              os.remove("/d/" + h)  # finding: path-traversal
      class Unrelated:
          def drop(self, h):
              os.remove("/e/" + h)
  failing: |
    from flask import request
    from i import Store
    def v(s: Store):
        s.drop(request.args["h"])
- path: app/controllers/a_controller.rb
  files:
    app/models/concerns/purge.rb: |
      module Purge
        extend ActiveSupport::Concern
        class_methods do
          def purge(n)
            File.delete("/d/#{n}")  # finding: path-traversal
          end
        end
      end
    app/models/post.rb: |
      class Post < ApplicationRecord
        include Purge
      end
  failing: |
    class AController < ApplicationController
      def show
        Post.purge(params[:a])
      end
    end
- path: app/controllers/a_controller.rb
  files:
    app/models/concerns/purge.rb: |
      module Purge
        extend ActiveSupport::Concern
        module ClassMethods
          def purge(n)
            File.delete("/d/#{n}")  # finding: path-traversal
          end
        end
      end
    app/models/post.rb: |
      class Post < ApplicationRecord
        include Purge
      end
  failing: |
    class AController < ApplicationController
      def show
        Post.purge(params[:a])
      end
    end
- path: app/controllers/a_controller.rb
  files:
    app/models/post.rb: |
      class Post < ApplicationRecord
        scope :recent, -> { order(:id) }
        scope :titled, lambda { |t| where("title like #{t}") }  # finding: sql-injection
      end
  failing: |
    class AController < ApplicationController
      def show
        Post.where(a: 1).recent.titled(params[:a])
      end
    end
- path: s/Page.java
  files:
    s/Disk.java: |
      package s;
      public class Disk { public void drop(String n) { new java.io.File("/d/" + n).delete(); } }  // finding: path-traversal
  failing: |
    package s;
    import org.springframework.context.ApplicationContext;
    class Page { ApplicationContext c; void get(javax.servlet.http.HttpServletRequest r) { c.getBean(Disk.class).drop(r.getParameter("a")); } }
- path: app/controllers/a_controller.rb
  files:
    app/models/host.rb: |
      class Host < ApplicationRecord
        def drop(n)
          File.delete("/d/#{n}")  # finding: path-traversal
        end
      end
    app/models/guest.rb: |
      class Guest < ApplicationRecord
        def drop(n)
          File.delete("/d/#{n}")
        end
      end
  failing: |
    class AController < ApplicationController
      def show
        found = Host.find(params[:id])
        found.drop(params[:a])
      end
    end
- path: app/controllers/a_controller.rb
  files:
    app/models/host.rb: |
      class Host < ApplicationRecord
        def purge(n)
          File.delete("/d/#{n}")  # finding: path-traversal
        end
      end
  failing: |
    class AController < ApplicationController
      before_action :load_host
      def show
        @host.purge(params[:a])
      end
    end
- path: views.py
  files:
    models.py: |
      import os
      from django.db import models
      class Host(models.Model):
          def purge(self, n):
              os.remove("/d/" + n)  # finding: path-traversal
          def wipe(self, n):
              os.remove("/e/" + n)  # finding: path-traversal
  failing: |
    from django.shortcuts import get_object_or_404
    from models import Host
    def view(request, pk):
        Host.objects.get(pk=pk).purge(request.GET["a"])
        get_object_or_404(Host, pk=pk).wipe(request.GET["a"])
- path: routes/web.php
  files:
    app/Models/Post.php: |
      <?php
      namespace App\Models;
      use Illuminate\Database\Eloquent\Model;
      class Post extends Model {
        public function scopeTitled($query, $t) { return $query->whereRaw("title = $t"); }  // finding: sql-injection
      }
  failing: |
    <?php
    use App\Models\Post;
    Post::query()->titled($_GET['a'])->get();
- path: i.php
  files:
    lib/Disk.php: |
      <?php
      namespace App;
      class Disk {
        public function go($h) { unlink("/d/" . $h); }  // finding: path-traversal
        public static function all($h) { unlink("/d/" . $h); }  // finding: path-traversal
      }
  failing: |
    <?php
    use App\Disk;
    app(Disk::class)->go($_GET["h"]);
    call_user_func([Disk::class, "all"], $_GET["h"]);
- path: app.py
  files:
    errors.py: |
      class Refused(Exception):
          pass
      class Missing(Exception):
          pass
      class Gone(Missing):
          pass
  failing: |
    import os
    from flask import request
    from errors import Gone, Missing, Refused
    def check(name):
        try:
            raise Gone(name)
        except Refused as error:
            os.remove(error.args[0])
    def view():
        try:
            check(request.args["a"])
        except Missing as error:
            os.remove(error.args[0])  # finding: path-traversal
        except Exception as error:
            os.remove(error.args[0])
- path: m.go
  files:
    go.mod: |
      module a.test/x
    net/n.go: |
      package net
      import "os"
      type Name string
      func (n Name) Drop() { os.Remove("/d/" + string(n)) }  // finding: path-traversal
  failing: |
    package m
    import ("net/http"; "a.test/x/net")
    func h(w http.ResponseWriter, r *http.Request) { net.Name(r.FormValue("h")).Drop() }
- path: m.go
  files:
    go.mod: |
      module a.test/x
    net/n.go: |
      package net
      import "os"
      type Dir string
      func (d Dir) Drop(n string) { os.Remove(string(d) + n) }  // finding: path-traversal
  failing: |
    package m
    import ("net/http"; "a.test/x/net")
    var root = net.Dir("/d/")
    func h(w http.ResponseWriter, r *http.Request) { root.Drop(r.FormValue("h")) }
- path: app.ts
  files:
    store.ts: |
      export interface Store { drop(n: string): void }
    disk.ts: |
      import fs from "fs";
      import type { Store } from "./store";
      export const disk: Store = {
        drop(n) { fs.unlinkSync("/d/" + n); },  // finding: path-traversal
      };
  failing: |
    import type { Store } from "./store";
    export function routes(app, store: Store) { app.get("/", (req, res) => store.drop(req.query.a)); }
- path: app.ts
  files:
    files.ts: |
      import fs from "fs";
      export class Files { drop(n: string) { fs.unlinkSync("/d/" + n); } }  // finding: path-traversal
  failing: |
    import { Files } from "./files";
    interface Deps { files: Files }
    export function routes(app, deps: Deps) { app.get("/", (req, res) => deps.files.drop(req.query.a)); }
- path: app.ts
  files:
    files.ts: |
      import fs from "fs";
      export class Files { drop(n: string) { fs.unlinkSync("/d/" + n); } }  // finding: path-traversal
  failing: |
    import { Files } from "./files";
    export function routes(app, { files }: { files: Files }) { app.get("/", (req, res) => files.drop(req.query.a)); }
- path: app.py
  files:
    base.py: |
      import os
      class Job:
          def __init__(self):
              self.name = "a"
          def run(self):
              os.remove("/d/" + self.name)  # finding: path-traversal
  failing: |
    from flask import request
    from base import Job
    def view():
        job = Job()
        job.name = request.args["a"]
        job.run()
- path: s/Page.java
  files:
    s/Store.java: |
      package s;
      public interface Store { void drop(String n); }
    s/d/Disk.java: |
      package s.d;
      public class Disk implements s.Store { public void drop(String n) { new java.io.File("/d/" + n).delete(); } }  // finding: path-traversal
  failing: |
    package s;
    class Page { java.util.List<Store> stores; void get(javax.servlet.http.HttpServletRequest r) { String n = r.getParameter("a"); stores.forEach(s -> s.drop(n)); } }
- path: s/Page.java
  files:
    s/Store.java: |
      package s;
      import java.io.File;
      public interface Store { boolean takes(String k); void erase(String n); }
    s/Disk.java: |
      package s;
      public class Disk implements Store { public boolean takes(String k) { return true; }
       public void erase(String n) { new java.io.File("/d/" + n).delete(); } }  // finding: path-traversal
  failing: |
    package s;
    import java.util.List;
    class Page { List<Store> stores; void get(javax.servlet.http.HttpServletRequest r) {
      stores.stream().filter(s -> s.takes("a")).findFirst().orElseThrow().erase(r.getParameter("a")); } }
- path: s/Page.java
  files:
    s/Store.java: |
      package s;
      public interface Store { void erase(String n); }
  failing: |
    package s;
    class Page { void get(javax.servlet.http.HttpServletRequest r) {
      Store s = new Store() { public void erase(String n) { new java.io.File("/d/" + n).delete(); } };  // finding: path-traversal
      s.erase(r.getParameter("a")); } }
- path: s/Page.java
  files:
    s/Store.java: |
      package s;
      public interface Store { void erase(String n); }
  failing: |
    package s;
    class Page { void get(javax.servlet.http.HttpServletRequest r) {
      Store s = n -> new java.io.File("/d/" + n).delete();  // finding: path-traversal
      s.erase(r.getParameter("a")); } }
- path: Web/AController.cs
  files:
    Core/IStore.cs: |
      namespace Shop.Core;
      public interface IStore { Task Erase(string n); }
    Disk/Disk.cs: |
      using Shop.Core;
      namespace Shop.Disk;
      public class Disk : IStore { public async Task Erase(string n) { System.IO.File.Delete("/d/" + n); } }  // finding: path-traversal
  failing: |
    using Microsoft.AspNetCore.Mvc;
    using Shop.Core;
    public class AController(IServiceProvider services) : Controller {
      [HttpGet] public async Task Get(string n) { await services.GetRequiredService<IStore>().Erase(n); }
    }
- path: s/Page.java
  files:
    s/Op.java: |
      package s;
      public enum Op {
        DROP { public void run(String n) { new java.io.File("/d/" + n).delete(); } },  // finding: path-traversal
        KEEP { public void run(String n) { } };
        public abstract void run(String n);
      }
  failing: |
    package s;
    class Page { void get(javax.servlet.http.HttpServletRequest r) { Op.valueOf(r.getParameter("o")).run(r.getParameter("a")); } }
- path: s/Page.java
  files:
    s/Op.java: |
      package s;
      public enum Op {
        DROP { public void run(String n) { new java.io.File("/d/" + n).delete(); } },  // finding: path-traversal
        KEEP { public void run(String n) { } };
        public abstract void run(String n);
      }
  failing: |
    package s;
    class Page { void get(javax.servlet.http.HttpServletRequest r) { Op.DROP.run(r.getParameter("a")); } }
- path: app.ts
  files:
    a.ts: |
      export class A { run(n: string) { return n; } }
    b.ts: |
      import fs from "fs";
      export class B { run(n: string) { fs.unlinkSync("/d/" + n); } }  // finding: path-traversal
  failing: |
    import { A } from "./a";
    import { B } from "./b";
    const handlers = new Map([["a", new A()], ["b", new B()]]);
    app.get("/", (req, res) => handlers.get(req.query.k)?.run(req.query.a));
- path: app/controllers/a_controller.rb
  files:
    app/uploaders/local_uploader.rb: |
      class LocalUploader < Uploader
        def delete_file(n)
          File.delete("/d/#{n}")  # finding: path-traversal
        end
      end
    app/uploaders/aws_uploader.rb: |
      class AwsUploader < Uploader
        def delete_file(n)
          bucket.drop(n)
        end
      end
  failing: |
    class AController < ApplicationController
      def show
        uploader.delete_file(params[:a])
      end
    end
- path: app.ts
  files:
    s/types.ts: |
      export interface Exporter { write(name: string): Promise<void>; }
    s/a.ts: |
      import { Exporter } from "./types";
      export class E0 implements Exporter { async write(name: string) { return; } }
      export class E1 implements Exporter { async write(name: string) { return; } }
      export class E2 implements Exporter { async write(name: string) { return; } }
      export class E3 implements Exporter { async write(name: string) { return; } }
      export class E4 implements Exporter { async write(name: string) { return; } }

    s/z.ts: |
      import fs from "fs";
      import { Exporter } from "./types";
      export class Z implements Exporter {
        async write(name: string) { fs.writeFileSync("/d/" + name, "x"); }  // finding: path-traversal
      }
    s/service.ts: |
      import { Exporter } from "./types";
      export class Service {
        constructor(private readonly exporters: Record<string, Exporter>) {}
        async run(kind: string, name: string) { await this.exporters[kind].write(name); }
      }
  failing: |
    import { Service } from "./s/service";
    export function mount(app, service: Service) { app.get("/", (req, res) => service.run(req.query.k, req.query.a)); }
- path: app.py
  files:
    b/__init__.py: |
      from .a import A
      from .b import B
      from .c import C
      from .d import D
      from .e import E
      BACKENDS = {"a": A, "b": B, "c": C, "d": D, "e": E}
      def backend(kind):
          return BACKENDS[kind]()
    b/a.py: |
      class A:
          def drop(self, n): return 1
    b/b.py: |
      class B:
          def drop(self, n): return 1
    b/c.py: |
      class C:
          def drop(self, n): return 1
    b/d.py: |
      class D:
          def drop(self, n): return 1
    b/e.py: |
      import os
      class E:
          def drop(self, n): os.remove("/d/" + n)  # finding: path-traversal
  failing: |
    from flask import request
    from b import backend
    def view():
        backend(request.args["k"]).drop(request.args["a"])
- path: m.go
  files:
    go.mod: |
      module x.test/a
    b/b.go: |
      package b
      type Backend interface{ Drop(n string) }
      var All = map[string]Backend{}
    b/impl.go: |
      package b
      import "os"
      type B0 struct{}
      func (B0) Drop(n string) { println(1) }
      type B1 struct{}
      func (B1) Drop(n string) { println(1) }
      type B2 struct{}
      func (B2) Drop(n string) { println(1) }
      type B3 struct{}
      func (B3) Drop(n string) { println(1) }
      type B4 struct{}
      func (B4) Drop(n string) { println(1) }

      type Z struct{}
      func (Z) Drop(n string) { os.Remove("/d/" + n) }  // finding: path-traversal
  failing: |
    package m
    import ("net/http"; "x.test/a/b")
    func h(w http.ResponseWriter, r *http.Request) {
    	if be, ok := b.All[r.FormValue("k")]; ok { be.Drop(r.FormValue("a")) }
    }
- path: app/controllers/a_controller.rb
  files:
    app/services/application_service.rb: |
      class ApplicationService
        def self.call(*args, **opts, &block)
          new(*args, **opts, &block).call
        end
      end
    app/services/reports/purge.rb: |
      class Reports::Purge < ApplicationService
        def initialize(user, name:)
          @name = name
        end
        def call
          File.delete(path)  # finding: path-traversal
        end
        private
        def path
          "/d/#{@name}"
        end
      end
  failing: |
    class AController < ApplicationController
      def destroy
        Reports::Purge.call(current_user, name: params[:a])
      end
    end
- path: ui/c.go
  files:
    go.mod: |
      module shop
    storage/storage.go: |
      package storage
      type Storage struct { db int }
    storage/entry.go: |
      package storage
      func (s *Storage) NewQuery(id int64) *Query {
      	return &Query{store: s}
      }
    storage/query.go: |
      package storage
      import "os"
      type Query struct { store *Storage }
      func NewQuery2(s *Storage) *Query {
      	return &Query{store: s}
      }
      func (q *Query) WithSearch(a string) *Query {
      	os.Remove(a)  // finding: path-traversal
      	return q
      }
      func (q *Query) WithOther(a string) *Query {
      	os.Remove(a)  // finding: path-traversal
      	return q
      }
      func (q *Query) Third(a string) *Query {
      	os.Remove(a)  // finding: path-traversal
      	return q
      }
      func (q *Query) WithLimit(a int) *Query {
      	return q
      }
    ui/h.go: |
      package ui
      import "shop/storage"
      type handler struct { store *storage.Storage }
    ui/a.go: |
      package ui
      import "net/http"
      func (h *handler) a(w http.ResponseWriter, r *http.Request) {
      	b := h.store.NewQuery(1)
      	b.WithSearch(r.FormValue("q"))
      }
    ui/b.go: |
      package ui
      import ("net/http"; "shop/storage")
      func (h *handler) b(w http.ResponseWriter, r *http.Request) {
      	storage.NewQuery2(h.store).WithLimit(1).WithOther(r.FormValue("q"))
      }
  failing: |
    package ui
    import "net/http"
    func (h *handler) c(w http.ResponseWriter, r *http.Request) {
    	h.store.NewQuery(1).Third(r.FormValue("q"))
    }
- path: src/A.php
  files:
    src/BookmarkServiceInterface.php: |
      <?php
      interface BookmarkServiceInterface {
        public function findByHash($h);
      }
    src/BookmarkFileService.php: |
      <?php
      class BookmarkFileService implements BookmarkServiceInterface {
        public function findByHash($h) { unlink($h); }  // finding: path-traversal
      }
    src/Factory.php: |
      <?php
      class Factory {
        public static function createDao() {
          switch (Conf::$type) { case 'a': return new SqliteDao(); default: return new Dao(); }
        }
      }
    src/Dao.php: |
      <?php
      class Dao {
        public function dropFeed($h) { unlink($h); }  // finding: path-traversal
      }
    src/SqliteDao.php: |
      <?php
      class SqliteDao extends Dao {}
    src/Mdl_uploads.php: |
      <?php
      class Mdl_Uploads extends Model {
        public function delete_file($h) { unlink($h); }  // finding: path-traversal
      }
  failing: |
    <?php
    class A extends Base {
      function a() { $this->container->bookmarkService->findByHash($_GET['a']); }
      function b() { $d = Factory::createDao(); $d->dropFeed($_GET['a']); }
      function c() { $this->mdl_uploads->delete_file($_GET['a']); }
    }
- path: s/A.java
  files:
    s/Handler.java: |
      package s;
      public interface Handler<T> { void handle(T in); }
    s/Others.java: |
      package s;
      class H0 implements Handler<String> { public void handle(String in) { System.gc(); } }
      class H1 implements Handler<String> { public void handle(String in) { System.gc(); } }
      class H2 implements Handler<String> { public void handle(String in) { System.gc(); } }
      class H3 implements Handler<String> { public void handle(String in) { System.gc(); } }
      class H4 implements Handler<String> { public void handle(String in) { System.gc(); } }
      class H5 implements Handler<String> { public void handle(String in) { System.gc(); } }

    s/z/Last.java: |
      package s.z;
      import s.Handler;
      public class Last
          implements java.io.Serializable, Handler<String> {
        @Override public void handle(String in) { new java.io.File("/d/" + in).delete(); }  // finding: path-traversal
      }
  failing: |
    package s;
    import java.util.Set;
    import org.springframework.web.bind.annotation.*;
    @RestController class A { private final Set<Handler<String>> all; A(Set<Handler<String>> all) { this.all = all; }
      @GetMapping("/") void get(@RequestParam String n) { for (var h : all) h.handle(n); } }
- path: m.go
  files:
    go.mod: |
      module x.test/a
    u/u.go: |
      package u
      import "os"
      type Thing interface{ Work(string) }
      type One struct{}
      type Two struct{}
      func (One) Work(n string) {}
      func (t *Two) Work(n string) { os.Remove("/d/" + n) }  // finding: path-traversal
      func Create() Thing { if os.Getenv("T") == "1" { return One{} }; return &Two{} }
  failing: |
    package m
    import ("net/http"; "x.test/a/u")
    func h(w http.ResponseWriter, r *http.Request) { u.Create().Work(r.FormValue("a")) }
- path: app.js
  files:
    d/a.js: |
      module.exports = class { put(n) { return 1; } };
    d/b.js: |
      module.exports = class { put(n) { return 2; } };
    d/disk.js: |
      const fs = require("fs");
      module.exports = class { put(n) { fs.writeFileSync("/d/" + n, ""); } };  // finding: path-traversal
    d/index.js: |
      const A = require("./a"), B = require("./b"), C = require("./disk");
      module.exports = function driver(kind) {
        switch (kind) { case "a": return new A(); case "b": return new B(); default: return new C(); }
      };
  failing: |
    const driver = require("./d");
    app.get("/", (req, res) => driver(process.env.KIND).put(req.query.a));
