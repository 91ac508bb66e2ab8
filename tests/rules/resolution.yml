title: Data follows each way in which one file can name another

examples:
- path: src/app.ts
  files:
    tsconfig.json: '{"extends": "./config/base.json"}'
    config/base.json: '{"compilerOptions": {"paths": {"@net/*": ["../lib/network/*"]}}}'
    lib/network/ping.ts: |
      import { unlinkSync } from "fs";
      export function ping(host) { unlinkSync(host); } // finding: path-traversal
  failing: |
    import { ping } from "@net/ping";
    app.get("/", (req, res) => ping(req.query.host));
- path: api/app.ts
  files:
    tools/package.json: '{"name": "@shop/tools", "exports": {"./net": "./dist/ping.js"}}'
    tools/src/ping.ts: |
      import { unlinkSync } from "fs";
      export function ping(host) { unlinkSync(host); } // finding: path-traversal
  failing: |
    import { ping } from "@shop/tools/net";
    app.get("/", (req, res) => ping(req.query.host));
- path: api/app.js
  files:
    api/package.json: '{"dependencies": {"helpers": "workspace:@shop/tools@*"}}'
    tools/package.json: '{"name": "@shop/tools"}'
    tools/index.js: |
      export * from "./ping";
    tools/ping.js: |
      import { unlinkSync } from "fs";
      export function ping(host) { unlinkSync(host); } // finding: path-traversal
  failing: |
    import { ping } from "helpers";
    app.get("/", (req, res) => ping(req.query.host));
- path: api/app.js
  files:
    api/package.json: '{"dependencies": {"helpers": "file:../tools"}}'
    tools/package.json: '{"name": "other", "main": "ping.js"}'
    tools/ping.js: |
      import { unlinkSync } from "fs";
      export function ping(host) { unlinkSync(host); } // finding: path-traversal
  failing: |
    import { ping } from "helpers";
    app.get("/", (req, res) => ping(req.query.host));
- path: app.js
  files:
    package.json: '{"imports": {"#net": "./lib/ping.js"}}'
    lib/ping.js: |
      import { unlinkSync } from "fs";
      export function ping(host) { unlinkSync(host); } // finding: path-traversal
  failing: |
    import { ping } from "#net";
    app.get("/", (req, res) => ping(req.query.host));
- path: src/routes/app.js
  files:
    src/lib/ping.js: |
      import { unlinkSync } from "fs";
      export function ping(host) { unlinkSync(host); } // finding: path-traversal
  failing: |
    import { ping } from "$lib/ping";
    app.get("/", (req, res) => ping(req.query.host));
- path: server/app.js
  files:
    src/net/ping.js: |
      import { unlinkSync } from "fs";
      export function ping(host) { unlinkSync(host); } // finding: path-traversal
  failing: |
    import { ping } from "@/net/ping";
    app.get("/", (req, res) => ping(req.query.host));
- path: app.js
  files:
    package.json: '{"dependencies": {"files": "npm:fs@1"}}'
  failing: |
    import files from "files";
    app.get("/", (req, res) => files.unlinkSync(req.query.host)); // finding: path-traversal
- path: app.ts
  files:
    pinger.ts: |
      export abstract class Pinger {
        abstract ping(host: string): void;
      }
    a.ts: |
      import { Pinger } from "./pinger";
      export class A extends Pinger {
        ping(host: string) {}
      }
    b.ts: |
      import { unlinkSync } from "fs";
      import { Pinger } from "./pinger";
      export class B extends Pinger {
        ping(host: string) { unlinkSync(host); } // finding: path-traversal
      }
  failing: |
    import { Pinger } from "./pinger";
    export function routes(pinger: Pinger) {
      app.get("/", (req, res) => pinger.ping(req.query.host));
    }
- path: app.ts
  files:
    pinger.ts: |
      export interface Pinger {
        ping(host: string): void;
      }
    b.ts: |
      import { unlinkSync } from "fs";
      import { Pinger } from "./pinger";
      export class B implements Pinger {
        ping(host: string) { unlinkSync(host); } // finding: path-traversal
      }
  failing: |
    import { Pinger } from "./pinger";
    export function routes(pinger: Pinger) {
      app.get("/", (req, res) => pinger.ping(req.query.host));
    }
- path: api/views.py
  files:
    libs/shop/pyproject.toml: |
      [project]
      name = "shop"
    libs/shop/src/shop/__init__.py: ''
    libs/shop/src/shop/net.py: |
      import os
      def ping(host):
          os.remove(host)  # finding: path-traversal
  failing: |
    from flask import request
    from shop import net
    def view():
        net.ping(request.args["host"])
- path: api/views.py
  files:
    libs/shop/pyproject.toml: |
      [project]
      name = "shop"
    libs/shop/shop/net.py: |
      import os
      def ping(host):
          os.remove(host)  # finding: path-traversal
  failing: |
    from flask import request
    from shop.net import ping
    def view():
        ping(request.args["host"])
- path: views.py
  files:
    shop/tools/net.py: |
      import os
      def ping(host):
          os.remove(host)  # finding: path-traversal
  failing: |
    from flask import request
    import shop.tools.net
    def view():
        shop.tools.net.ping(request.args["host"])
- path: views.py
  files:
    pinger.py: |
      class Pinger:
          def ping(self, host):
              raise NotImplementedError
    shell.py: |
      import os
      from pinger import Pinger
      class Shell(Pinger):
          def ping(self, host):
              os.remove(host)  # finding: path-traversal
  failing: |
    from flask import request
    from pinger import Pinger
    def view(pinger: Pinger):
        pinger.ping(request.args["host"])
- path: api/main.go
  files:
    api/go.mod: |
      module example.org/api
    libs/go.mod: |
      module example.org/tools
    libs/probe/a.go: |
      package probe
    libs/probe/ping.go: |
      package probe
      import "os"
      func Ping(host string) { os.Remove(host) } // finding: path-traversal
  failing: |
    package main
    import ("net/http"; "example.org/tools/probe")
    func handle(w http.ResponseWriter, r *http.Request) { probe.Ping(r.FormValue("host")) }
- path: main.go
  files:
    go.mod: |
      module example.org/app
    probe/probe.go: |
      package probe
      type Pinger interface { Ping(host string); Stop() }
    a/a.go: |
      package a
      type T struct{}
      func (T) Ping(host string) {}
      func (T) Stop() {}
    b/b.go: |
      package b
      type T struct{}
      func (T) Ping(host string) {}
      func (T) Stop() {}
    c/c.go: |
      package c
      type T struct{}
      func (T) Ping(host string) {}
      func (T) Stop() {}
    y/y.go: |
      package y
      import "os"
      type Unrelated struct{}
      func (Unrelated) Ping(host string) { os.Remove(host) }
    z/z.go: |
      package z
      import "os"
      type T struct{}
      func (T) Stop() {}
      func (T) Ping(host string) { os.Remove(host) } // finding: path-traversal
  failing: |
    package main
    import ("net/http"; "example.org/app/probe")
    func handle(w http.ResponseWriter, r *http.Request, p probe.Pinger) { p.Ping(r.FormValue("host")) }
- path: shop/web/Web.java
  files:
    core/src/main/java/shop/net/Net.java: |
      package shop.net;
      public class Net {
        public static void ping(String host) { new java.io.FileInputStream(host); } // finding: path-traversal
      }
    shop/web/Net.java: |
      package shop.web;
      class Net { static void ping(String host) {} }
  failing: |
    package shop.web;
    import javax.servlet.http.HttpServletRequest;
    class Web {
      void get(HttpServletRequest r) { shop.net.Net.ping(r.getParameter("host")); }
    }
- path: shop/web/Web.java
  files: &id001
    core/src/main/java/shop/net/Net.java: |
      package shop.net;
      public class Net {
        public static void ping(String host) { new java.io.FileInputStream(host); } // finding: path-traversal
      }
    other/Net.java: |
      package other;
      class Net { static void ping(String host) { new java.io.FileInputStream(host); } }
  failing: |
    package shop.web;
    import shop.net.*;
    import javax.servlet.http.HttpServletRequest;
    class Web {
      void get(HttpServletRequest r) { Net.ping(r.getParameter("host")); }
    }
- path: shop/web/Web.java
  files: *id001
  failing: |
    package shop.web;
    import static shop.net.Net.ping;
    import javax.servlet.http.HttpServletRequest;
    class Web {
      void get(HttpServletRequest r) { ping(r.getParameter("host")); }
    }
- path: shop/web/Web.java
  files: *id001
  failing: |
    package shop.web;
    import static shop.net.Net.*;
    import javax.servlet.http.HttpServletRequest;
    class Web {
      void get(HttpServletRequest r) { ping(r.getParameter("host")); }
    }
- path: shop/web/Web.java
  files:
    shop/web/Pinger.java: |
      package shop.web;
      interface Pinger { void ping(String host); }
    shop/web/A.java: |
      package shop.web;
      class A implements Pinger { public void ping(String host) { throw new Error(); } }
    shop/web/B.java: |
      package shop.web;
      class B implements Pinger { public void ping(String host) { throw new Error(); } }
    shop/web/C.java: |
      package shop.web;
      class C implements Pinger { public void ping(String host) { throw new Error(); } }
    shop/web/D.java: |
      package shop.web;
      class D implements Pinger { public void ping(String host) { throw new Error(); } }
    shop/web/Base.java: |
      package shop.web;
      abstract class Base
          implements Pinger {}
    shop/web/Shell.java: |
      package shop.web;
      @Service class Shell extends Base {
        public void ping(String host) { new java.io.FileInputStream(host); } // finding: path-traversal
      }
  failing: |
    package shop.web;
    import javax.servlet.http.HttpServletRequest;
    class Web {
      Pinger pinger;
      void get(HttpServletRequest r) { pinger.ping(r.getParameter("host")); }
    }
- path: index.php
  files: &id002
    composer.json: '{"autoload": {"psr-4": {"Shop\\": "lib/"}}}'
    lib/Net/Pinger.php: |
      <?php
      namespace Shop\Net;
      class Pinger {
        static function ping($host) { unlink($host); } // finding: path-traversal
      }
    other/Pinger.php: |
      <?php
      class Pinger { static function ping($host) {} }
  failing: |
    <?php
    \Shop\Net\Pinger::ping($_GET["host"]);
- path: index.php
  files: *id002
  failing: |
    <?php
    use Shop\Net;
    (new Net\Pinger())->ping($_GET["host"]);
- path: lib/Web.php
  files: *id002
  failing: |
    <?php
    namespace Shop;
    Net\Pinger::ping($_GET["host"]);
- path: index.php
  files: &id003
    lib/net.php: |
      <?php
      namespace Shop\Net;
      function ping($host) { unlink($host); } // finding: path-traversal
  failing: |
    <?php
    \Shop\Net\ping($_GET["host"]);
- path: index.php
  files: *id003
  failing: |
    <?php
    use function Shop\Net\ping;
    ping($_GET["host"]);
- path: app/controllers/pings_controller.rb
  files:
    app/services/tools/host_pinger.rb: |
      module Tools
        class HostPinger
          def ping(host) = File.delete(host) # finding: path-traversal
        end
      end
    app/services/tools/base.rb: |
      module Tools
        class Base; end
      end
    app/models/host_pinger.rb: |
      class HostPinger
        def ping(host) = host
      end
  failing: |
    class PingsController < ApplicationController
      def show
        Tools::HostPinger.new.ping(params[:host])
      end
    end
- path: app/controllers/pings_controller.rb
  files:
    app/lib/net/tools/host_pinger.rb: |
      class Net::Tools::HostPinger
        def self.ping(host) = File.delete(host) # finding: path-traversal
      end
  failing: |
    class PingsController < ApplicationController
      def show
        Net::Tools::HostPinger.ping(params[:host])
      end
    end
- path: app/controllers/pings_controller.rb
  files:
    app/controllers/concerns/pinging.rb: |
      module Pinging
        def ping(host) = File.delete(host) # finding: path-traversal
      end
  failing: |
    class PingsController < ApplicationController
      include Pinging
      def show
        ping(params[:host])
      end
    end
- path: app/controllers/pings_controller.rb
  files:
    app/controllers/application_controller.rb: |
      class ApplicationController < ActionController::Base
        def ping(host) = File.delete(host) # finding: path-traversal
      end
  failing: |
    class PingsController < ApplicationController
      def show
        ping(params[:host])
      end
    end
- path: src/main.rs
  files:
    src/net.rs: |
      pub fn ping(host: &str) {
          std::fs::remove_file(host); // finding: path-traversal
      }
  failing: |
    use axum::extract::Path;
    mod net;
    async fn handle(Path(host): Path<String>) { net::ping(&host); }
- path: src/web.rs
  files:
    src/main.rs: |
      mod tools;
      mod web;
    src/tools/mod.rs: |
      pub mod net;
    src/tools/net.rs: |
      pub fn ping(host: &str) {
          std::fs::remove_file(host); // finding: path-traversal
      }
  failing: |
    use axum::extract::Path;
    async fn handle(Path(host): Path<String>) { crate::tools::net::ping(&host); }
- path: api/src/main.rs
  files:
    net/Cargo.toml: |
      [package]
      name = "shop-net"
    net/src/lib.rs: |
      mod probe;
      pub use probe::ping;
    net/src/probe.rs: |
      pub fn ping(host: &str) {
          std::fs::remove_file(host); // finding: path-traversal
      }
  failing: |
    use axum::extract::Path;
    use shop_net::ping;
    async fn handle(Path(host): Path<String>) { ping(&host); }
- path: api/src/main.rs
  files:
    net/Cargo.toml: |
      [package]
      name = "shop-net"
    net/src/lib.rs: |
      mod probe;
      pub use probe::*;
    net/src/probe.rs: |
      pub fn ping(host: &str) {
          std::fs::remove_file(host); // finding: path-traversal
      }
    api/Cargo.toml: |
      [package]
      name = "api"
      [dependencies]
      tools = { package = "shop-net", path = "../net" }
  failing: |
    use axum::extract::Path;
    async fn handle(Path(host): Path<String>) { tools::ping(&host); }
- path: src/main.rs
  files:
    src/pinger.rs: |
      pub trait Pinger { fn ping(&self, host: &str); }
    src/shell.rs: |
      use crate::pinger::Pinger;
      pub struct Shell;
      impl Pinger for Shell {
          fn ping(&self, host: &str) {
              std::fs::remove_file(host); // finding: path-traversal
          }
      }
  failing: |
    use axum::extract::Path;
    mod pinger;
    mod shell;
    use pinger::Pinger;
    async fn handle(Path(host): Path<String>, pinger: &dyn Pinger) { pinger.ping(&host); }
- path: src/main.cpp
  files:
    include/net/probe.h: |
      namespace net { void ping(const char *host); }
    lib/net/probe.cpp: |
      namespace net {
      void ping(const char *host) { fopen(host, "w"); } // finding: path-traversal
      }
  failing: |
    #include "net/probe.h"
    void serve(int s) { char host[99]; recv(s, host, 99, 0); net::ping(host); }
- path: app/controllers/admin/pings_controller.rb
  files:
    app/services/admin/tools/ping_host.rb: |
      module Admin::Tools
        class PingHost
          def self.call(...) = new(...).call
          def initialize(host) = @host = host
          def call = File.delete("/ping/#{@host}") # finding: path-traversal
        end
      end
    app/services/application_service.rb: |
      class ApplicationService
        def self.call(*args) = new(*args).call
      end
    app/services/trace_host.rb: |
      class TraceHost < ApplicationService
        def initialize(host) = @host = host
        def call = File.delete("/traceroute/#{@host}") # finding: path-traversal
      end
    app/services/dig_host.rb: |
      class DigHost
        def self.run(host) = new.run(host)
        def run(host) = File.delete("/dig/#{host}") # finding: path-traversal
      end
  failing: |
    module Admin
      class PingsController < ApplicationController
        def show = Tools::PingHost.call(params[:host])
        def trace = TraceHost.call(params[:host])
        def dig = DigHost.run(params[:host])
      end
    end
- path: index.php
  files:
    src/Ping.php: |
      <?php
      namespace App;
      class Ping {
        public function __construct(private string $host) {}
        public static function make($host) { return new static($host); }
        public function with($host) { return new self($host); }
        public function run() { unlink("/ping/" . $this->host); } // finding: path-traversal
        public function trace() { unlink("/traceroute/" . $this->host); } // finding: path-traversal
        public function dig() { unlink("/dig/" . $this->host); }
      }
  failing: |
    <?php
    \App\Ping::make($_GET['a'])->run();
    (new \App\Ping('localhost'))->with($_GET['a'])->trace();
    (new \App\Ping($_GET['a']))->with('localhost')->dig();
- path: web/app.py
  files:
    pyproject.toml: |
      [tool.poetry]
      packages = [{include = "shop", from = "code"}]
    code/shop/__init__.py: ""
    code/shop/files.py: &python-helper |
      import os
      def drop(name):
          os.remove("/tmp/" + name)  # finding: path-traversal
    site/settings.py: |
      sys.path.insert(0, os.path.join(BASE_DIR, "apps"))
    apps/blog/__init__.py: ""
    apps/blog/files.py: *python-helper
    tools/sweep.py: *python-helper
    scripts/redis.py: |
      import os
      def drop(name):
          os.remove("/tmp/" + name)
  failing: |
    import sys
    sys.path.append(str(ROOT / "tools"))
    import redis, shop.files, sweep
    from blog.files import drop
    from flask import request
    def view():
        shop.files.drop(request.args["a"])
        drop(request.args["a"])
        sweep.drop(request.args["a"])
        redis.drop(request.args["a"])
- path: app.js
  files:
    deno.json: '{"imports": {"@one/": "./first/"}}'
    package.json: '{"_moduleAliases": {"@two": "second"}}'
    first/files.js: &script-helper |
      import fs from "fs";
      export function drop(name) {
        fs.unlinkSync("/tmp/" + name); // finding: path-traversal
      }
    second/files.js: *script-helper
  failing: |
    import express from "express";
    import * as one from "@one/files.js";
    import * as two from "@two/files";
    express().get("/", (req, res) => { one.drop(req.query.a); two.drop(req.query.a); });
- path: main.go
  files:
    go.mod: module example.test/shop
    file-tools/files.go: |
      package files
      import "os"
      func Drop(name string) {
        os.Remove("/tmp/" + name) // finding: path-traversal
      }
  failing: |
    package main
    import (
      "net/http"
      "example.test/shop/file-tools"
    )
    func handle(w http.ResponseWriter, r *http.Request) { files.Drop(r.FormValue("a")) }
- path: service/app.py
  files:
    service/requirements.txt: redis
    tools/requirements.txt: click
    tools/redis.py: |
      import os
      def drop(name):
          os.remove("/tmp/" + name)
    sweep/pyproject.toml: |
      [project]
      name = "sweep"
    sweep/sweep.py: *python-helper
  failing: |
    import redis, sweep
    from flask import request
    def view():
        redis.drop(request.args["a"])
        sweep.drop(request.args["a"])
- path: app.ts
  files:
    n.ts: |
      import fs from "fs";
      export namespace Files.Old {
        const root = "/d/";
        export function drop(h: string) { fs.unlinkSync(root + h); }  // finding: path-traversal
      }
      export namespace Keys { export function drop(h: string) { return h; } }
  failing: |
    import { Files } from "./n";
    app.get("/", (req, res) => Files.Old.drop(req.query.a));
- path: app.ts
  files:
    n.ts: |
      import fs from "fs";
      export namespace Files { export function drop(h: string) { fs.unlinkSync("/d/" + h); } }
      export namespace Keys { export function drop(h: string) { return h; } }
  passing: |
    import { Keys } from "./n";
    app.get("/", (req, res) => Keys.drop(req.query.a));
- path: app.py
  files:
    p/__init__.py: ""
    p/s.py: |
      import os
      def drop(h):
          os.remove("/d/" + h)  # finding: path-traversal
  failing: |
    import importlib
    from flask import request
    def v():
        importlib.import_module("p.s").drop(request.args["h"])
- path: src/main.rs
  files:
    Cargo.toml: |
      [package]
      name = "a"
    src/sys/unix.rs: |
      pub fn drop_it(n: &str) { std::fs::remove_file(format!("/d/{}", n)); }  // finding: path-traversal
    src/sys/other.rs: |
      pub fn drop_it(n: &str) { std::fs::remove_file(format!("/e/{}", n)); }
  failing: |
    #[path = "sys/unix.rs"]
    mod imp;
    use axum::extract::Path;
    async fn h(Path(n): Path<String>) { imp::drop_it(&n); }
- path: app.js
  files:
    n/p.js: |
      exports.drop = (h) => require("fs").unlinkSync("/d/" + h);  // finding: path-traversal
    n/q.js: |
      exports.keep = (h) => h;
    n/index.js: |
      Object.assign(exports, require("./q"), require("./p"));
  failing: |
    const n = require("./n");
    app.get("/", (req, res) => n.drop(req.query.a));
- path: apps/api/src/app.ts
  files:
    package.json: |
      {"workspaces":{"packages":["packages/*","apps/*"]}}
    packages/tsconfig/package.json: |
      {"name":"@acme/tsconfig"}
    packages/tsconfig/base.json: |
      {"compilerOptions":{"baseUrl":"../..","paths":{"#core/*":["packages/core/src/*"]}}}
    apps/api/tsconfig.json: |
      {"extends":"@acme/tsconfig/base.json"}
    packages/core/src/files/index.ts: |
      import fs from "node:fs";
      export const drop = (n: string) => fs.unlinkSync("/d/" + n);  // finding: path-traversal
  failing: |
    import { drop } from "#core/files";
    app.get("/", (req, res) => drop(req.query.a));
- path: routes/app.js
  files:
    lib/files.js: |
      exports.drop = (n) => require("fs").unlinkSync("/d/" + n);  // finding: path-traversal
  failing: |
    const path = require("path");
    const files = require(path.join(__dirname, "..", "lib", "files"));
    app.get("/", (req, res) => files.drop(req.query.a));
- path: app.py
  files:
    pyproject.toml: |
      [tool.setuptools.package-dir]
      shop = "lib"
    lib/__init__.py: ""
    lib/disk.py: |
      import os
      def drop(n):
          os.remove("/d/" + n)  # finding: path-traversal
  failing: |
    from shop.disk import drop
    from flask import request
    def view():
        drop(request.args["a"])
- path: src/Page.php
  files:
    composer.json: |
      {"autoload":{"psr-4":{"Shop\\":"src/"}}}
    src/Io/Disk.php: |
      <?php
      namespace Shop\Io;
      class Disk { public static function erase($n) { unlink("/d/$n"); } }  // finding: path-traversal
    src/Old/Disk.php: |
      <?php
      namespace Shop\Old;
      class Disk { public static function erase($n) { unlink("/e/$n"); } }
  failing: |
    <?php
    namespace Shop;
    class Page { function show() { Io\Disk::erase($_GET['a']); } }
- path: src/Web/Page.php
  files:
    composer.json: |
      {"autoload":{"psr-4":{"Shop\\":"src/"}}}
    src/Web/Disk.php: |
      <?php
      namespace Shop\Web;
      class Disk { public function erase($n) { unlink("/d/$n"); } }
    src/Safe/Disk.php: |
      <?php
      namespace Shop\Safe;
      class Disk { public function erase($n) { unlink("/e/" . basename($n)); } }
  passing: |
    <?php
    namespace Shop\Web;
    class Page { function show() { (new \Shop\Safe\Disk())->erase($_GET['a']); } }
- path: web/src/acme/web/views.py
  files:
    core/pyproject.toml: |
      [project]
      name = "acme-core"
    core/src/acme/core/disk.py: |
      import os
      def drop(n):
          os.remove("/d/" + n)  # finding: path-traversal
    web/pyproject.toml: |
      [project]
      name = "acme-web"
  failing: |
    import acme.core.disk
    from flask import request
    def view():
        acme.core.disk.drop(request.args["a"])
- path: app/controllers/admin/a_controller.rb
  files:
    app/services/admin/purge.rb: |
      module Admin
        class Purge
          def self.run(n)
            File.delete("/d/#{n}")
          end
        end
      end
    app/services/purge.rb: |
      class Purge
        def self.run(n)
          File.delete("/d/#{File.basename(n)}")
        end
      end
  passing: |
    module Admin
      class AController < ApplicationController
        def destroy
          ::Purge.run(params[:a])
        end
      end
    end
- path: cmd/main.go
  files:
    cmd/generate.go: |
      //go:build ignore
      package generate
      import "os"
      func wipe(n string) { os.Remove(n) }
    cmd/wipe.go: |
      package main
      func wipe(n string) { println(1) }
  passing: |
    package main
    import "net/http"
    func h(w http.ResponseWriter, r *http.Request) { wipe(r.FormValue("a")) }
