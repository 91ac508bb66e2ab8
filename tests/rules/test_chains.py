"""The search for a changed sink's callers ends where no input can pass."""
import pytest

from support.cli import review
from support.repo import Repo

STORE = "package s\nclass Store : Logging {{\n  fun find(text: String) = db.createQuery({})\n}}\n"
SHARED = {
    "src/main/kotlin/log/Logging.kt": "package log\ninterface Logging\n",
    "src/main/kotlin/other/Other.kt": "package o\nclass O {\n  fun find(a: String) = a\n}\n",
    "src/main/kotlin/store/Store.kt": STORE.format('"from A"'),
    "src/main/kotlin/store/Ids.kt": 'package s\nfun findById(id: Long) = Store().find("$id")\n',
}


@pytest.mark.parametrize("bystander", [
    "class B{0} : Logging {{\n  fun f(a: String) = names.find(a)\n}}\n",
    "fun f{0}(id: Long) = findById(id)\n",
], ids=["a supertype without the method", "a parameter that is a number"])
def test_bystanders_are_not_parsed(tmp_path, bystander):
    crowd = {f"src/main/kotlin/b/B{i}.kt": "package b\n" + bystander.format(i) for i in range(40)}
    repo = Repo(tmp_path).change(SHARED | crowd,
                                 {"src/main/kotlin/store/Store.kt": STORE.format("text")})
    report = review(repo, "--agents", "security")
    assert report["status"] != "incomplete"
    assert report["agents"][0]["stats"]["files_parsed"] < 40


def test_files_that_only_define_the_same_method_are_not_parsed(tmp_path):
    site = "class Site{0}:\n    VALID_URL = '{1}'\n" \
           "    def real_extract(self, request):\n        return {1}\n"
    crowd = {f"sites/s{i}.py": site.format(i, "request.args") for i in range(40)}
    repo = Repo(tmp_path).change(crowd, {"sites/s0.py": site.format(0, "request.form")})
    assert review(repo, "--agents", "security")["agents"][0]["stats"]["files_parsed"] < 5


@pytest.mark.parametrize("module, found", [("core.safe", []), ("lib.text", ["app/v0.py"])])
def test_a_changed_import_concerns_only_those_who_import_through_it(tmp_path, module, found):
    view = ("import os\nfrom flask import request\nfrom {} import quote_word\n"
            "def show():\n    os.system('ls ' + quote_word(request.args['a']))\n")
    base = {f"app/v{i}.py": view.format("core.safe" if i else module) for i in range(30)} | {
        "core/safe.py": "import shlex\ndef quote_word(a):\n    return shlex.quote(a)\n",
        "lib/raw.py": "def quote_word(a):\n    return a\n",
        "lib/text.py": "from core.safe import quote_word\n"}
    repo = Repo(tmp_path).change(base, {"lib/text.py": "from lib.raw import quote_word\n"})
    report = review(repo, "--agents", "security")
    assert [f["path"] for f in report["findings"]] == found
    assert report["agents"][0]["stats"]["files_parsed"] < 10


def test_a_file_that_calls_each_link_of_a_long_chain_counts_once(tmp_path):
    first = "import os\ndef run_step_0(text):\n    os.system({})\n"
    links = {f"step{i + 1}.py": f"from step{i} import run_step_{i}\n"
             f"def run_step_{i + 1}(text):\n    run_step_{i}(text)\n" for i in range(30)}
    user = "def tidy(steps):\n" + "".join(f"    steps.run_step_{i}('ls')\n" for i in range(30))
    crowd = {f"jobs/j{i}.py": user for i in range(300)}
    repo = Repo(tmp_path).change(crowd | links | {"step0.py": first.format("'ls'")},
                                 {"step0.py": first.format("text")})
    assert review(repo, "--agents", "security")["status"] != "incomplete"


VIEW = ("from flask import request\n{}\n"
        "def show():\n    {}(request.args['a'])\n")


@pytest.mark.parametrize("path, code, argument, others", [
    ("shop/a/net.py", "import os\ndef drop(a):\n    os.remove({})\n", "a", {
        "shop/__init__.py": "from .a import *\n", "shop/a/__init__.py": "from .net import *\n",
        "app.py": VIEW.format("import shop", "shop.drop")}),
    ("jobs/base.py", "import os\nclass Job:\n    def __init__(self, a):\n        os.remove({})\n",
     "a", {"jobs/sweep.py": "from jobs.base import Job\nclass Sweep(Job):\n    pass\n",
           "app.py": VIEW.format("from jobs.sweep import Sweep", "Sweep")}),
    ("lib/Drops.php", "<?php\ntrait Drops {{\n  function drop($a) {{ unlink({}); }}\n}}\n", "$a", {
        "lib/Shelf.php": "<?php\nclass Shelf {\n  use Drops;\n}\n",
        "index.php": "<?php\n(new Shelf)->drop($_GET['a']);\n"}),
], ids=["packages that pass a name on", "an inherited constructor", "a trait"])
def test_a_caller_need_not_name_the_changed_file(tmp_path, path, code, argument, others):
    repo = Repo(tmp_path).change(others | {path: code.format("'old'")},
                                 {path: code.format(argument)})
    assert [f["path"] for f in review(repo, "--agents", "security")["findings"]] == [path]


TOOLS = "import os\nimport sys\nfrom words import *\n{}\ndef tidy():\n    {}\n"


def test_the_functions_that_an_edit_leaves_alone_are_not_followed(tmp_path):
    others = "".join(f"import m{i}\ndef f{i}():\n    m{i}.run(sys.argv[1])\n" for i in range(30))
    modules = {f"m{i}.py": "def run(a):\n    return a\n" for i in range(30)}
    repo = Repo(tmp_path).change(modules | {"tools.py": TOOLS.format(others, "os.system('ls')")},
                                 {"tools.py": TOOLS.format(others, "os.system(sys.argv[1])")})
    report = review(repo, "--agents", "security")
    assert [f["symbol"] for f in report["findings"]] == ["tidy"]
    assert report["agents"][0]["stats"]["files_parsed"] < 10


SWEEP = "def sweep():\n    os.system(shape(sys.argv[1]))\n"
QUOTES = "import shlex\ndef shape(a):\n    return shlex.quote(a)\n"
PASSES = "def shape(a):\n    return a\n"


@pytest.mark.parametrize("words, before, after, symbol", [
    ((PASSES, PASSES), (SWEEP, "pass"), (SWEEP, "os.system(shape(sys.argv[1]))"), "tidy"),
    ((PASSES, PASSES), (QUOTES + "\ndef gap():\n    pass\n" + SWEEP, "pass"),
     ("import shlex\n\ndef gap():\n    pass\n" + SWEEP, "pass"), "sweep"),
    ((QUOTES, PASSES), (SWEEP, "pass"), (SWEEP, "print()"), "sweep"),
], ids=["a copy of an old flaw", "a removed function", "a helper in another changed file"])
def test_those_functions_hide_no_flaw(tmp_path, words, before, after, symbol):
    repo = Repo(tmp_path).change({"words.py": words[0], "tools.py": TOOLS.format(*before)},
                                 {"words.py": words[1], "tools.py": TOOLS.format(*after)})
    assert [f["symbol"] for f in review(repo, "--agents", "security")["findings"]] == [symbol]


def test_input_that_only_a_test_gives_may_go_unfollowed(tmp_path):
    deep = "".join(f"def f{i}(a):\n    return f{i + 1}(a)\n" for i in range(60))
    test = ("import os\nimport pytest\nfrom flask import request\nfrom deep import f0\n"
            "def test_it():\n    os.system(f0(request.args['a']))\n")
    repo = Repo(tmp_path).change({"app.py": ""}, {"deep.py": deep, "tests/test_deep.py": test})
    assert review(repo, "--agents", "security")["status"] != "incomplete"


HELPERS = {f"lib/h{i}.py": f"def tidy{i}(a):\n    return a.strip()\n" for i in range(20)}
BUSY_VIEW = ("from flask import request\nfrom notes import Notes\n"
             + "".join(f"from lib.h{i} import tidy{i}\n" for i in range(20))
             + "def show():\n" + "".join(f"    tidy{i}(request.args['a'])\n" for i in range(20))
             + "    {}\n")
NOTES = "import os\nclass Notes:\n    def remove_note(self, a):\n        os.remove({})\n"


@pytest.mark.parametrize("call, is_reached", [
    ("Notes().remove_note('old')", False),
    ("request.app.shelf.remove_note(request.args['a'])", False),
    ("Notes().remove_note(request.args['a'])", True),
    ("Notes().remove_note(tidy0(request.args['a']))", True),
], ids=["no input", "another method of that name", "input", "input through an unread helper"])
def test_a_caller_is_followed_in_full_only_if_its_input_meets_the_change(changed, call, is_reached):
    report = changed(HELPERS | {"app.py": BUSY_VIEW.format(call), "notes.py": NOTES.format("'a'")},
                     {"notes.py": NOTES.format("a")})
    assert [f["path"] for f in report["findings"]] == ["notes.py"] * is_reached
    assert (report["agents"][0]["stats"]["files_parsed"] > 20) == is_reached


def test_input_that_an_unread_function_stores_meets_the_change(changed):
    store = 'package store\nimport "os"\nfunc DropFile(name string) {{ os.Remove({}) }}\n'
    report = changed({
        "go.mod": "module example.com/app\n", "store/store.go": store.format('"a"'),
        "web/form.go": 'package web\nimport "net/http"\ntype Form struct{ Name string }\n'
                       'func fill(r *http.Request, f *Form) { f.Name = r.FormValue("n") }\n',
        "web/web.go": 'package web\nimport ("net/http"; "example.com/app/store")\n'
                      "func Drop(w http.ResponseWriter, r *http.Request) {\n"
                      "\tvar f Form\n\tfill(r, &f)\n\tstore.DropFile(f.Name)\n}\n",
    }, {"store/store.go": store.format("name")})
    assert [f["path"] for f in report["findings"]] == ["store/store.go"]


@pytest.mark.parametrize("package, kind, is_followed", [
    ("context", "context.Context", False), ("io", "io.Writer", False),
    ("github.com/gin-gonic/gin", "*gin.Context", True)])
def test_only_what_can_hold_a_request_is_followed(changed, package, kind, is_followed):
    head = f'package app\nimport "{package}"\n'
    steps = {f"s{i}.go": f"{head}func step{i}(c {kind}) {{}}\n" for i in range(20)}
    run = f"{head}func Run(c {kind}) {{\n" + "".join(f"\tstep{i}(c)\n" for i in range(20)) + "}\n"
    report = changed(steps | {"go.mod": "module example.com/app\n"}, {"run.go": run})
    assert (report["agents"][0]["stats"]["files_parsed"] > 20) == is_followed


@pytest.mark.parametrize("modifier, is_sought", [("private", False), ("public", True)])
def test_other_files_cannot_call_a_private_method(changed, modifier, is_sought):
    store = f"class Store {{\n  {modifier} String readEntry(String a) {{ return null; }}\n}}\n"
    caller = "class B{} {{\n  void f(HttpServletRequest r) {{ readEntry(r); }}\n}}\n"
    report = changed({f"B{i}.java": caller.format(i) for i in range(20)} | {"Store.java": store},
                     {"Store.java": store.replace("null", "a")})
    assert (report["agents"][0]["stats"]["files_parsed"] > 20) == is_sought


@pytest.mark.parametrize("value, is_followed", [
    ("{ logger: console }", False), ("{ first: rows[0] }", False), ("axios", False),
    ("{ res }", True)])
def test_a_logger_or_a_client_is_not_followed_as_a_request_is(changed, value, is_followed):
    steps = {f"s{i}.js": f"export function step{i}(c) {{}}\n" for i in range(20)}
    run = ("import axios from 'axios'\n"
           + "".join(f"import {{ step{i} }} from './s{i}.js'\n" for i in range(20))
           + "export function run(rows, res) {\n"
           + "".join(f"  step{i}({value})\n" for i in range(20)) + "}\n")
    report = changed(steps, {"run.js": run})
    assert (report["agents"][0]["stats"]["files_parsed"] > 20) == is_followed


@pytest.mark.parametrize("path, is_followed", [("tests/test_views.py", False), ("views.py", True)])
def test_what_a_test_passes_on_is_not_followed(changed, path, is_followed):
    view = "import os\n" + BUSY_VIEW.format("os.system(request.args['a'])")
    report = changed(HELPERS, {path: view})
    assert [f["rule"] for f in report["findings"]] == ["security/command-injection"]
    assert (report["agents"][0]["stats"]["files_parsed"] > 20) == is_followed


def test_a_constant_beside_a_parameter_in_nested_settings_stays_constant(changed):
    steps = ", ".join(f"s{i}: {{a: 'x', b: 'y', c: 'z'}}" for i in range(7))
    job = ("const cp = require('child_process');\nexports.go = user => {\n  const job = {};\n"
           f"  job.settings = {{{steps}, command: {{name: 'ls'}}, user}};\n"
           "  cp.exec(job.settings.command.name);\n};\n")
    assert changed({"a.js": "1;\n"}, {"job.js": job})["findings"] == []


def test_a_request_of_many_fields_is_followed_through_many_calls(changed):
    fields = ", ".join(f"'f{i}': request.args['f{i}']" for i in range(40))
    steps = "".join(f"def step{i}(s):\n" + f"    step{i + 1}(s)\n" * 3 for i in range(12))
    report = changed({"a.py": "1\n"}, {"app.py": (
        f"import os\nfrom flask import request\n{steps}"
        f"def step12(s):\n    os.system(s['f39'])\ndef show():\n    step0({{{fields}}})\n")})
    assert report["status"] != "incomplete"
    assert [f["evidence"][0]["line"] for f in report["findings"]] == [54]


def test_a_variable_that_is_named_like_a_framework_s_module_is_no_request(tmp_path):
    walker = 'const { visit } = require("./visit.js");\nexports.walk = (node) => visit(node);\n'
    repo = Repo(tmp_path).change({"visit.js": "exports.visit = (item) => item.type;\n"},
                                 {"walk.js": walker})
    assert review(repo, "--agents", "security")["agents"][0]["stats"]["files_parsed"] == 1
