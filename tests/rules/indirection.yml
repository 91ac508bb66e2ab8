title: Data follows a call that stands for another, a table and an injected parameter

examples:
- path: app.py
  files:
    s.py: |
      import os
      class Disk:
          def drop(self, h):
              os.remove("/d/" + h)  # finding: path-traversal
    deps.py: |
      from typing import Annotated
      from fastapi import Depends
      from s import Disk
      DiskDep = Annotated[Disk, Depends(Disk)]
  failing: |
    from fastapi import FastAPI
    from deps import DiskDep
    app = FastAPI()
    @app.get("/")
    def v(name: str, s: DiskDep):
        s.drop(name)
- path: app.py
  files:
    deps.py: |
      from typing import Annotated
      from fastapi import Depends
      def root():
          return "/srv"
      Root = Annotated[str, Depends(root)]
  passing: |
    import os
    from fastapi import FastAPI
    from deps import Root
    app = FastAPI()
    @app.get("/")
    def v(name: str, folder: Root):
        os.remove(folder + "/a")
- path: app.py
  files:
    s.py: |
      import os
      class Disk:
          def drop(self, h):
              os.remove("/d/" + h)  # finding: path-traversal
      def get_disk():
          yield Disk()
  failing: |
    from fastapi import FastAPI, Depends
    from s import get_disk
    app = FastAPI()
    @app.get("/")
    def v(name: str, s=Depends(get_disk)):
        s.drop(name)
- path: app.py
  failing: |
    import os
    from fastapi import FastAPI, Depends
    app = FastAPI()
    def file_name(name: str):
        return "/d/" + name
    @app.get("/")
    def v(path: str = Depends(file_name)):
        os.remove(path)  # finding: path-traversal
- path: app.js
  files:
    registry.js: |
      const handlers = {};
      exports.register = (name, fn) => { handlers[name] = fn; };
      exports.run = (name, arg) => handlers[name](arg);
  failing: |
    const fs = require("fs");
    const registry = require("./registry");
    registry.register("drop", (n) => fs.unlinkSync("/d/" + n));  // finding: path-traversal
    app.get("/", (req, res) => registry.run(req.query.k, req.query.a));
- path: app.py
  failing: |
    import os
    from flask import request
    ACTIONS = {}
    def action(name):
        def add(fn):
            ACTIONS[name] = fn
            return fn
        return add
    @action("drop")
    def drop(n):
        os.remove("/d/" + n)  # finding: path-traversal
    def view():
        ACTIONS[request.args["k"]](request.args["a"])
- path: app.py
  failing: |
    import os
    from flask import request
    class Actions:
        def do_drop(self, n):
            os.remove("/d/" + n)  # finding: path-traversal
        def other(self, n):
            os.remove("/e/" + n)
    def view():
        getattr(Actions(), "do_" + request.args["k"])(request.args["a"])
- path: m.go
  files:
    go.mod: |
      module x.test/a
  failing: |
    package m
    import ("net/http"; "os")
    var actions = map[string]func(string){}
    func drop(n string) { os.Remove("/d/" + n) }  // finding: path-traversal
    func init() { actions["drop"] = drop }
    func h(w http.ResponseWriter, r *http.Request) { actions[r.FormValue("k")](r.FormValue("a")) }
- path: s/Page.java
  files:
    s/Disk.java: |
      package s;
      public class Disk { public void erase(String n) { new java.io.File("/d/" + n).delete(); } }  // finding: path-traversal
    s/Services.java: |
      package s;
      @lombok.Getter
      public class Services { private Disk disk; }
  failing: |
    package s;
    class Page { Services services; void get(javax.servlet.http.HttpServletRequest r) { services.getDisk().erase(r.getParameter("a")); } }
- path: app/controllers/a_controller.rb
  files:
    app/services/disk.rb: |
      class Disk
        def erase(n)
          File.delete("/d/#{n}")  # finding: path-traversal
        end
      end
    app/services/facade.rb: |
      class Facade
        delegate :erase, to: :disk
        def disk
          @disk ||= Disk.new
        end
      end
  failing: |
    class AController < ApplicationController
      def show
        Facade.new.erase(params[:a])
      end
    end
- path: app/controllers/a_controller.rb
  files:
    app/services/purge.rb: |
      class Purge
        attr_reader :name
        def initialize(name)
          @name = name
        end
        def call
          File.delete("/d/#{name}")  # finding: path-traversal
        end
      end
  failing: |
    class AController < ApplicationController
      def show
        ::Purge.new(params[:a]).call
      end
    end
- path: app/controllers/a_controller.rb
  files:
    lib/tmp.rb: |
      module Tmp
        def self.with(n)
          yield "/d/#{n}"
        end
      end
  failing: |
    class AController < ApplicationController
      def show
        Tmp.with(params[:a]) { |path| File.delete(path) }  # finding: path-traversal
      end
    end
- path: app/controllers/a_controller.rb
  files:
    lib/disk.rb: |
      class Disk
        def erase(n)
          File.delete("/d/#{n}")  # finding: path-traversal
        end
      end
  failing: |
    class AController < ApplicationController
      def show
        Disk.new.public_send(:erase, params[:a])
        Disk.new.try(:erase, params[:a])
      end
    end
- path: routes/web.php
  files:
    app/Services/Disk.php: |
      <?php
      namespace App\Services;
      class Disk { public function erase($n) { unlink("/d/$n"); } }  // finding: path-traversal
    app/Facades/Files.php: |
      <?php
      namespace App\Facades;
      use Illuminate\Support\Facades\Facade;
      class Files extends Facade { protected static function getFacadeAccessor() { return \App\Services\Disk::class; } }
  failing: |
    <?php
    use App\Facades\Files;
    Files::erase($_GET['a']);
- path: a.php
  failing: |
    <?php
    $n = $_GET['a'] |> trim(...) |> strtolower(...);
    unlink("/d/" . $n);  // finding: path-traversal
    $m = $_GET['a'] |> basename(...);
    unlink("/d/" . $m);
- path: app.js
  files:
    symbols.js: |
      module.exports = { kName: Symbol("name"), kFolder: Symbol("folder") };
  failing: |
    const fs = require("fs");
    const { kName, kFolder } = require("./symbols.js");
    const given = Symbol("given"), fixed = Symbol.for("fixed");
    app.get("/", (req, res) => {
      const state = { [kFolder]: "/srv", [fixed]: "a" };
      state[kName] = req.query.name;
      state[given] = req.query.other;
      fs.unlinkSync(state[kFolder] + "/" + state[fixed]);
      fs.unlinkSync(state[kName]);  // finding: path-traversal
      fs.unlinkSync(state[given]);  // finding: path-traversal
    });
- path: app.js
  files:
    keys.js: |
      module.exports = { kName: "name" };
  failing: |
    const fs = require("fs");
    const { kName } = require("./keys.js");
    const given = Symbol("given");
    const read = (object, key) => object[key];
    app.get("/", (req, res) => {
      const state = {}, same = given;
      state[given] = req.query.other;
      state[kName] = req.query.name;
      fs.unlinkSync(state[same]);  // finding: path-traversal
      fs.unlinkSync(read(state, given));  // finding: path-traversal
      fs.unlinkSync(state.name);  // finding: path-traversal
    });
- path: app/Page.php
  files:
    app/Services/Net.php: |
      <?php
      namespace App\Services;
      class Net {
        public function ping($host) { unlink("/srv/" . $host); }  // finding: path-traversal
      }
    composer.json: '{"autoload": {"psr-4": {"App\\": "app/"}}}'
  failing: |
    <?php
    namespace App;
    use Illuminate\Http\Request;
    class Page extends Controller {
      public function show(Request $request) {
        app(\App\Services\Net::class)->ping($request->input("host"));
      }
    }
- path: app.py
  failing: |
    import os, tldextract
    from flask import request
    def view():
        os.system("ping " + tldextract.extract(request.args["url"]))  # finding: command-injection
