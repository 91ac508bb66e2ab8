"""Which definitions a call reaches."""
import pytest

from support.cli import findings, review


@pytest.mark.parametrize("flawed", ["a", "b", "c"])
@pytest.mark.parametrize("extension, definition, call", [
    ("php", "<?php\nfunction ping($host) { SINK('ping ' . $host); }\n", "<?php ping($_GET['a']);"),
    ("php", "<?php\nclass Net {\n  function ping($host) { SINK('ping ' . $host); }\n}\n",
     "<?php (new Net())->ping($_GET['a']);"),
    ("rb", 'class Net\n  def self.ping(host)\n    SINK("ping #{host}")\n  end\nend\n',
     "class A < ApplicationController\n  def show\n    Net.ping(params[:a])\n  end\nend\n"),
], ids=["function", "class", "ruby"])
def test_each_equally_likely_definition_is_followed(changed, extension, definition, call, flawed):
    base = {f"{name}/lib.{extension}":
            definition.replace("SINK", "system" if name == flawed else "trim") for name in "abc"}
    report = changed(base, {f"web/page.{extension}": call})
    assert [f["path"] for f in report["findings"]] == [f"{flawed}/lib.{extension}"]


FLASK = "import os\nfrom flask import request\n"


def test_an_ancestor_that_many_ways_lead_to_is_searched_once(changed):
    code = FLASK + "class Root:\n    def run(self, a): os.system(a)\n"
    bases = "Root"
    for level in range(12):
        names = [f"Level{level}{letter}" for letter in "abcd"]
        code += "".join(f"class {name}({bases}): pass\n" for name in names)
        bases = ", ".join(names)
    code += (f"class View({bases}):\n    def get(self):\n"
             "        self.absent(request.args['a'])\n        self.run(request.args['a'])\n")
    report = changed({}, {"views.py": code})
    assert findings(report) == [("security/command-injection", "views.py", 4)]
    assert report["skipped"] == []


@pytest.mark.parametrize("handler", [
    "def h{0}(n): return TABLE[n['a']](n['left']) + TABLE[n['b']](n['right'])\n",
    "class h{0}:\n    def __init__(self, n): self.kid = make(n['kid'])\n"
    "    def run(self, n): return make(n).run(n['left']) + self.kid.run(n)\n",
], ids=["functions", "classes"])
def test_handlers_that_dispatch_through_their_own_table_are_followed_to_the_end(changed, handler):
    code = FLASK + "".join(handler.format(i) for i in range(30))
    code += "TABLE = {" + ", ".join(f"'k{i}': h{i}" for i in range(30)) + "}\n"
    code += "def make(n): return TABLE[n['kind']](n)\n"
    code += "def view(): make(request.json).run(request.json)\n"
    assert changed({}, {"views.py": code})["skipped"] == []


def test_middleware_that_hands_the_request_on_is_not_followed_into_every_handler(changed):
    def handler(n, body=""):
        return (f'package web\nimport ("net/http"; "os")\ntype H{n} struct{{}}\n'
                f"func (h H{n}) Serve(r *http.Request, next Handler) {{"
                f"{body}next.Serve(r, next) }}\n")
    base = {f"h{n}.go": handler(n) for n in range(50)} | {
        "go.mod": "module web\n",
        "web.go": 'package web\nimport "net/http"\n'
                  "type Handler interface { Serve(r *http.Request, next Handler) }\n"}
    report = changed(base, {"new.go": handler(99, 'os.Remove(r.FormValue("a")); ')})
    assert findings(report) == [("security/path-traversal", "new.go", 4)]
    assert not report["skipped"]


def test_a_name_is_found_behind_many_reexports(repo):
    parts = {f"lib/p{i}.js": f"export function f{i}(a) {{ return a; }}\n" for i in range(60)}
    parts["lib/p59.js"] = 'import { exec } from "child_process"\nexport const run = a => exec(a)'
    index = "".join(f'export * from "./p{i}";\n' for i in range(60))
    repo.change(parts | {"lib/index.js": index}, {
        "app.js": 'import { run } from "./lib";\napp.get("/", (req, res) => run(req.query.a));\n'})
    report = review(repo, "--agents", "security")
    assert report["status"] == "findings"
    assert [found["rule"] for found in report["findings"]] == ["security/command-injection"]


def table_of(count):
    return (FLASK + "def last(a): os.remove('/a/' + a)\n"
            + "".join(f"def h{i}(a): pass\n" for i in range(count))
            + "TABLE = {" + "".join(f"'k{i}': h{i}, " for i in range(count)) + "'z': last}\n")


@pytest.mark.parametrize("key", ["request.args['k']", "'z'"], ids=["any", "named"])
@pytest.mark.parametrize("count, status", [(900, "findings"), (1100, "incomplete")])
def test_a_long_table_is_followed_to_its_end_or_does_not_pass(changed, key, count, status):
    report = changed({}, {"a.py": table_of(count) + f"def view(): TABLE[{key}](request.args['a'])"})
    assert report["status"] == status
