"""The security agent on changes: what is new, what is old, and what it cannot read."""
from pathlib import Path

import pytest

from support.cli import NATIVE, bulkhead, findings, review
from support.repo import Repo

SQL = "security/sql-injection"
VIEW = """
    from flask import request
    from .store import find_user

    def show():
        return find_user(request.args["name"])
"""
UNSAFE_STORE = """
    import sqlite3

    def find_user(name):
        cursor = sqlite3.connect("app.db").cursor()
        cursor.execute("SELECT * FROM users WHERE name = '" + name + "'")
"""
SAFE_STORE = UNSAFE_STORE.replace("""'" + name + "'\"""", '?", [name]')
GUARDED = """
    const { exec } = require('child_process');
    app.get('/ping', (req, res) => {
      const host = req.query.host;
      if (!/^[a-z.]+$/.test(host)) return res.sendStatus(400);
      exec('ping ' + host);
    });
"""
UNGUARDED = "\n".join(line for line in GUARDED.split("\n") if "test(host)" not in line)
OWN_RULES = """
    languages: [python]
    sinks:
      - {flaw: sql-injection, call: warehouse.run}
    examples:
      - failing: |
          import flask, warehouse
          warehouse.run(flask.request.args["q"])  # finding: sql-injection
        passing: |
          import warehouse
          warehouse.run("SELECT 1")
"""
WAREHOUSE = 'import flask, warehouse\nwarehouse.run(flask.request.args["q"])\n'


@pytest.fixture
def changed(tmp_path):
    return lambda base, head: review(Repo(tmp_path / "repo").change(base, head),
                                     "--agents", "security")


def test_a_flow_from_an_unchanged_caller_has_evidence_and_a_suggestion(changed):
    report = changed({"app/views.py": VIEW, "app/store.py": SAFE_STORE},
                     {"app/store.py": UNSAFE_STORE})
    [finding] = report["findings"]
    assert (finding["rule"], finding["severity"], finding["cwe"]) == (SQL, "high", 89)
    assert (finding["path"], finding["line"]) == ("app/store.py", 5)
    steps = [(step["path"], step["line"]) for step in finding["evidence"]]
    assert (steps[0], steps[-1]) == (("app/views.py", 5), ("app/store.py", 5))
    assert finding["suggestion"] == (
        '    cursor.execute("SELECT * FROM users WHERE name = ?", [name])')


def test_a_new_caller_of_an_old_sink_is_a_finding(changed):
    report = changed({"app/store.py": UNSAFE_STORE}, {"app/views.py": VIEW})
    assert findings(report) == [(SQL, "app/store.py", 5)]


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


def test_the_last_of_a_hundred_handlers_is_followed(changed):
    code = FLASK + "def h99(a): os.remove('/a/' + a)\n"
    code += "".join(f"def h{i}(a): pass\n" for i in range(99))
    code += "TABLE = {" + ", ".join(f"'k{i}': h{i}" for i in range(100)) + "}\n"
    code += "def view(): TABLE[request.args['k']](request.args['a'])\n"
    assert findings(changed({}, {"views.py": code})) == [("security/path-traversal", "views.py", 3)]


def test_callers_of_callers_are_found(changed):
    service = "from .store import find_user\ndef lookup(name):\n    return find_user(name)\n"
    view = VIEW.replace(".store", ".service").replace("find_user", "lookup")
    report = changed({"app/views.py": view, "app/service.py": service, "app/store.py": SAFE_STORE},
                     {"app/store.py": UNSAFE_STORE})
    assert [(f["severity"], f["evidence"][0]["path"]) for f in report["findings"]] == [
        ("high", "app/views.py")]


def test_removing_a_guard_is_a_finding(changed):
    report = changed({"app.js": GUARDED}, {"app.js": UNGUARDED})
    assert findings(report) == [("security/command-injection", "app.js", 4)]


def test_gutting_a_validator_in_another_file_is_a_finding(changed):
    app = GUARDED.replace("/^[a-z.]+$/.test(host)", "require('./check').isValidHost(host)")
    report = changed(
        {"app.js": app, "check.js": "exports.isValidHost = (h) => /^[a-z.]+$/.test(h);\n"},
        {"check.js": "exports.isValidHost = (h) => h.length > 0;\n"})
    assert findings(report) == [("security/command-injection", "app.js", 5)]


def test_new_input_that_reaches_many_old_sinks_is_told_a_few_times(changed):
    pages = {f"page{n}.php": "<?php require 'name.php'; echo name();\n" for n in range(8)}
    report = changed(pages | {"name.php": "<?php function name() { return 'a'; }\n"},
                     {"name.php": "<?php function name() { return $_GET['a']; }\n"})
    assert len(report["findings"]) == 3
    assert set(pages) <= {step["path"] for f in report["findings"] for step in f["evidence"]}


def test_a_library_that_loses_its_protection_is_a_finding_with_no_source_in_sight(changed):
    report = changed({"store.py": SAFE_STORE}, {"store.py": UNSAFE_STORE})
    assert [(f["rule"], f["severity"]) for f in report["findings"]] == [(SQL, "medium")]


@pytest.mark.parametrize("store, severities", [
    (UNSAFE_STORE, ["medium"]), (UNSAFE_STORE.replace("'", ""), [])], ids=["quoted", "bare"])
def test_a_new_function_s_parameter_in_sql_is_one_only_as_a_quoted_value(changed, store,
                                                                         severities):
    report = changed({"store.py": "import os\n"}, {"store.py": store})
    assert [finding["severity"] for finding in report["findings"]] == severities


@pytest.mark.parametrize("head", [
    {"app.js": "// Pings.\n\n" + UNGUARDED.replace("'", '"').replace("exec(", "exec(\n")},
    {"app.js": UNGUARDED.replace("host", "target")},
    {"app.js": None, "src/routes.js": UNGUARDED},
    {"app.js": "module.exports = {};\n", "ping.js": UNGUARDED},
], ids=["reformatted", "variable renamed", "file renamed", "moved"])
def test_old_flaws_stay_quiet(changed, head):
    assert changed({"app.js": UNGUARDED}, head)["status"] == "clean"


@pytest.mark.parametrize("base, head", [
    ({"tests/app.js": UNGUARDED}, {"tests/app.js": None, "app.js": UNGUARDED}),
    ({".bulkhead.yml": "ignore: [legacy/]\n", "legacy/app.js": UNGUARDED},
     {"legacy/app.js": None, "app.js": UNGUARDED}),
    ({"a.py": "import os, sys\nos.system(sys.argv[1])\n"},
     {"a.py": "import os, flask\nos.system(flask.request.args['a'])\n"}),
    ({"app.js": GUARDED.replace("!/^[a-z.]+$/", "/;/")}, {"app.js": UNGUARDED}),
], ids=["out of tests", "out of an ignored folder", "milder source", "weak check removed"])
def test_a_milder_flaw_does_not_make_a_graver_one_old(changed, base, head):
    assert [(f["rule"], f["severity"]) for f in changed(base, head)["findings"]] == [
        ("security/command-injection", "critical")]


def layers(count):
    """A view that reaches the store through `count` files."""
    files = {f"app/layer{n}.py": f"from .layer{n + 1} import pass{n + 1}\n"
                                 f"def pass{n}(name):\n    return pass{n + 1}(name)\n"
             for n in range(count)}
    return files | {f"app/layer{count}.py": f"from .store import find_user\n"
                                            f"def pass{count}(name):\n    return find_user(name)\n",
                    "app/views.py": VIEW.replace("store", "layer0").replace("find_user", "pass0")}


def callers(count):
    """Files that read requests and call the store, of which only the last passes input."""
    return {f"app/a{n}.py": VIEW.replace('(request.args["name"])', f'("{n}", request)')
            for n in range(count)} | {"app/z.py": VIEW}


@pytest.mark.parametrize("others, status", [
    (callers(150), "findings"), (layers(14), "findings"),
    (callers(2100), "incomplete"), (layers(45), "incomplete"),
], ids=["many callers", "deep", "too many callers", "too deep"])
def test_no_limit_lets_a_changed_sink_pass(changed, others, status):
    report = changed(others | {"app/store.py": "def find_user(name):\n    pass\n"},
                     {"app/store.py": UNSAFE_STORE})
    if status == "incomplete" and all(f["severity"] != "high" for f in report["findings"]):
        assert [s["path"] for s in report["skipped"] if s["blocking"]] == ["app/store.py"]
    else:
        assert [(f["rule"], f["severity"]) for f in report["findings"]] == [(SQL, "high")]


def parsed(report):
    return report["agents"][0]["stats"].get("files_parsed", 0)


def test_a_sink_that_is_as_open_as_it_was_starts_no_search_for_callers(changed):
    report = changed(layers(45) | {"app/store.py": UNSAFE_STORE},
                     {"app/store.py": UNSAFE_STORE.replace("app.db", "main.db")})
    assert (report["status"], report["findings"]) == ("clean", [])
    assert parsed(report) < 10


@pytest.mark.parametrize("before", [
    "name = int(name)",
    "name = name if RAW else int(name)",
    "return None",
], ids=["always safe", "safe on one path", "never reached"])
def test_a_sink_that_is_more_open_than_it_was_does(changed, before):
    store = UNSAFE_STORE.replace("        cursor =", "        {}\n        cursor =")
    report = changed(layers(14) | {"app/store.py": store.format(before)},
                     {"app/store.py": store.format("pass")})
    assert parsed(report) > 14


QUOTES = "    if not raw:\n        name = shlex.quote(name)\n    os.system('ls ' + name)\n"


@pytest.mark.parametrize("store, old, new", [
    ("def find_user(\n    name,\n    raw=False,\n):\n" + QUOTES, "False", "True"),
    ("def find_user(name, raw=False):\n    pass\n" + QUOTES, "pass", "raw = True"),
    ("def find_user(name, mode='a'):\n    raw = mode == RAW\n" + QUOTES + "RAW = 'b'\n",
     "'b'", "'a'"),
    ("def find_user(\n    other,\n    name='a',\n):\n    os.system('ls ' + name)\n",
     "    other,\n", ""),
    ("def check(name):\n    if not name.isdigit():\n        raise ValueError()\n"
     "def find_user(name, raw=False):\n"
     + QUOTES.replace("name = shlex.quote", "check"), "name.isdigit()", "name"),
    ("def find_user(name, dry=True):\n    for _ in [1]:\n        if dry:\n            pass\n"
     "            continue\n        os.system('ls ' + name)\n", "            continue\n", ""),
], ids=["default", "flag", "constant", "position", "helper", "jump"])
def test_a_sink_that_opens_only_to_what_its_callers_pass_is_followed(changed, store, old, new):
    store = "import os, shlex\n" + store
    report = changed(layers(1) | {"app/store.py": store}, {"app/store.py": store.replace(old, new)})
    assert [f["rule"] for f in report["findings"]] == ["security/command-injection"]


def test_undoing_what_a_caller_made_safe_is_followed(changed):
    store = ("from urllib.parse import unquote\n"
             "def find_user(name):\n    {}\n    open('/a/' + name)\n")
    files = layers(0) | {"app/store.py": store.format("pass")}
    files["app/layer0.py"] = "import os\n" + files["app/layer0.py"].replace(
        "find_user(name)", "find_user(os.path.basename(name))")
    report = changed(files, {"app/store.py": store.format("name = unquote(name)")})
    assert [f["rule"] for f in report["findings"]] == ["security/path-traversal"]


@pytest.mark.parametrize("call", [
    "os.system(clean(input()))",
    "apply(clean, request.args['a'])",
    "apply_step({'f': clean}, request.args['a'])",
    "clean('a'); run(request.args['a'])",
], ids=["local input", "passed as a value", "in a table", "called by a callee"])
def test_a_weakened_sanitiser_is_seen_through_its_caller(changed, call):
    report = changed({
        "util.py": "def clean(text):\n    return str(int(text))\n",
        "shell.py": "import os\ndef apply(f, text):\n    os.system(f(text))\n"
                    "def apply_step(step, text):\n    os.system(step['f'](text))\n",
        "runner.py": "import os\nfrom util import clean\n"
                     "def run(text):\n    os.system(clean(text))\n",
        "main.py": "import os\n" + "from flask import request\n" * ("request" in call)
                   + "from util import clean\nfrom shell import apply, apply_step\n"
                   + "from runner import run\n"
                   + f"def show():\n    {call}\n",
    }, {"util.py": "def clean(text):\n    return text\n"})
    assert ("security/command-injection", "critical" if "request" in call else "medium") in [
        (f["rule"], f["severity"]) for f in report["findings"]]


def test_input_may_be_built_from_what_an_unread_helper_returns(changed):
    view = VIEW.replace('request.args["name"]', "'a' + name_in(request)")
    report = changed({"app/views.py": "\n    from .names import name_in" + view,
                      "app/names.py": "def name_in(r):\n    return r.args['a']\n",
                      "app/store.py": SAFE_STORE}, {"app/store.py": UNSAFE_STORE})
    assert [(f["rule"], f["severity"]) for f in report["findings"]] == [(SQL, "high")]


def test_a_test_that_gives_input_to_its_old_call_is_read(changed):
    test = "import os\nfrom flask import request\ndef test_a():\n    a = {}\n    os.system(a)\n"
    report = changed({"tests/test_a.py": test.format("'true'")},
                     {"tests/test_a.py": test.format("request.args['a']")})
    assert findings(report) == [("security/command-injection", "tests/test_a.py", 5)]


def helpers(count):
    """Files that a view gives input to, and that view's text."""
    return ({f"app/h{n}.py": "def note(text):\n    pass\n" for n in range(count)},
            "from flask import request\nfrom .layer0 import pass0\n"
            + "".join(f"from . import h{n}\n" for n in range(count)) + "def show():\n"
            + "".join(f"    h{n}.note(request.args['a'])\n" for n in range(count)))


def test_limits_widen_before_they_leave_a_change_undecided(changed):
    files, view = helpers(45)
    base = layers(3) | files | {"app/views.py": view + "    pass0(request.args['name'])\n",
                                "app/store.py": "def find_user(name):\n    pass\n"}
    report = changed(base, {"app/store.py": UNSAFE_STORE})
    assert [(f["rule"], f["severity"]) for f in report["findings"]] == [(SQL, "high")]
    assert report["status"] != "incomplete"


def test_a_caller_that_passes_no_input_is_followed_no_further(changed):
    files, view = helpers(30)
    report = changed(files | {"app/views.py": view + "    pass0('fixed')\n",
                              "app/layer0.py": "def pass0(name):\n    return 1\n"},
                     {"app/layer0.py": "def pass0(name):\n    return 2\n"})
    assert report["status"] == "clean" and parsed(report) < 10


def test_a_test_that_gains_no_dangerous_call_is_not_parsed(changed):
    report = changed({"tests/test_a.py": "import os\ndef test_a():\n    os.system('true')\n"},
                     {"tests/test_a.py": "import os\ndef test_b():\n    os.system('true')\n"})
    assert (report["status"], parsed(report)) == ("clean", 0)


def test_new_input_that_is_not_followed_to_its_end_does_not_pass(changed):
    files = layers(45) | {"app/store.py": UNSAFE_STORE}
    view = files.pop("app/views.py")
    report = changed(files, {"app/views.py": view})
    assert [s["path"] for s in report["skipped"] if s["blocking"]] == ["app/views.py"]


def test_a_whole_tree_lists_such_input_and_is_complete(repo):
    repo.commit(layers(45) | {"app/store.py": UNSAFE_STORE})
    report = review(repo, "--agents", "security", "--all")
    assert report["status"] != "incomplete"
    assert any("could not be followed" in skip["reason"] for skip in report["skipped"])


def test_an_old_setting_that_only_the_head_leads_to_is_not_new(changed):
    client = "def send(s, text, done):\n    s.verify = False\n"
    caller = ("import flask, requests\nfrom client import send\n"
              "send(requests.Session(), flask.request.args['a'], lambda: 1)\n")
    assert not changed({"client.py": client}, {"a.py": caller})["findings"]


def test_an_extension_in_capitals_hides_nothing(changed):
    report = changed({"README": "Hello\n"}, {"page.PHP": "<?php system($_GET['a']);\n"})
    assert findings(report) == [("security/command-injection", "page.PHP", 1)]


def test_a_copy_of_an_old_flaw_is_new(changed):
    report = changed({"app.js": UNGUARDED}, {"copy.js": UNGUARDED})
    assert findings(report) == [("security/command-injection", "copy.js", 4)]


def test_the_target_branch_s_rules_apply_and_a_change_cannot_remove_them(changed):
    report = changed({".bulkhead/rules/own.yml": OWN_RULES},
                     {".bulkhead/rules/own.yml": None, "a.py": WAREHOUSE})
    assert findings(report, SQL) == [("a.py", 2)]


def test_a_team_s_rule_matches_the_names_that_its_author_wrote(changed):
    rules = """
        flaws: [{name: commit, message: commits., fix: Do not., from: {}}]
        unsafe: [{flaw: commit, call: db.session.commit, files: ["app/**", "!app/jobs/"]}]
    """
    store = "import flask_sqlalchemy\ndb = flask_sqlalchemy.SQLAlchemy()\ndb.session.commit()\n"
    use = "from app.store import db\ndb.session.commit()\n"
    report = changed({".bulkhead/rules/own.yml": rules}, {
        "app/store.py": store, "app/jobs/a.py": use, "other.py": use,
        "app/a.py": "import flask\nfrom app.store import db as d\nd.save(flask.request.args)\n"
                    "session = d.session\nsession.commit()\nd.other.commit()\n"})
    assert sorted(findings(report, "security/commit")) == [("app/a.py", 5), ("app/store.py", 3)]


WRITER = "from flask import request\ndef write():\n    Job.objects.create(host=request.form['a'])\n"
READER = "import os\ndef run():\n    os.system('ping ' + Job.objects.get(pk=1).host)\n"


@pytest.mark.parametrize("base, head, found", [
    ({"write.py": WRITER}, {"read.py": READER}, True),
    ({"read.py": READER}, {"write.py": WRITER}, True),
    ({"read.py": READER, "write.py": WRITER}, {"read.py": READER.replace("ping", "dig")}, False),
    ({"read.py": READER, "write.py": WRITER}, {"write.py": WRITER.replace("'a'", "'b'")}, False),
], ids=["new reader", "new writer", "old reader edited", "old writer edited"])
def test_either_half_of_a_stored_flaw_makes_it_new(changed, base, head, found):
    paths = [[step["path"] for step in f["evidence"][:2]] for f in changed(base, head)["findings"]]
    assert paths == ([["write.py", "read.py"]] if found else [])


def test_a_change_cannot_bring_its_own_sanitiser(changed):
    report = changed({"README": "a\n"}, {
        ".bulkhead/rules/own.yml": "sanitisers: [{value: query.host}]\n", "app.js": UNGUARDED})
    assert findings(report, "security/command-injection") == [("app.js", 4)]


def test_broken_rules_make_the_review_incomplete(tmp_path):
    repo = Repo(tmp_path).change({".bulkhead/rules/own.yml": "sinks:\n  - {flaw: nope, call: a}\n"},
                                 {"a.py": "a = 1\n"})
    done = bulkhead("review", "--repo", repo.path, "--agents", "security", *NATIVE)
    assert done.returncode == 3
    assert ".bulkhead/rules/own.yml:2: unknown flaw `nope`" in done.stdout


def test_deep_nesting_is_named_and_other_files_are_still_reviewed(changed):
    report = changed({"README": "a\n"},
                     {"deep.js": "a = " + "[" * 900 + "]" * 900 + ";\n", "app.js": UNGUARDED})
    assert report["status"] == "incomplete"
    assert [s["path"] for s in report["skipped"] if s["blocking"]] == ["deep.js"]
    assert findings(report) == [("security/command-injection", "app.js", 4)]


def test_calls_that_multiply_get_bounded_work(changed):
    calls = "".join(f"const f{n} = (x, k) => [{', '.join([f'f{n + 1}(x, () => 1)'] * 9)}];\n"
                    for n in range(30))
    report = changed({"README": "a\n"}, {
        "app.js": UNGUARDED + calls + "app.get('/', (req, res) => f0(req.query.a, () => 1));\n"})
    assert findings(report) == [("security/command-injection", "app.js", 4)]
    assert "app.js" in [s["path"] for s in report["skipped"]]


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


def test_rules_are_listed_and_explained(tmp_path):
    assert SQL in bulkhead("rules", "list", cwd=tmp_path).stdout
    assert "CWE-89" in bulkhead("rules", "explain", "sql-injection", cwd=tmp_path).stdout
    assert "sinks:" in bulkhead("rules", "explain", "python/flask", cwd=tmp_path).stdout
    unknown = bulkhead("rules", "explain", "nope", cwd=tmp_path)
    assert unknown.returncode == 2 and "`nope`" in unknown.stderr


@pytest.mark.parametrize("old, new, status, says", [
    ("", "", 0, "1 of 1 examples passed"),
    ("call: warehouse.run", "call: warehouse.other", 1, "should have a finding of sql-injection"),
    ('"SELECT 1"', "request.args", 1, "should have no finding"),
    ("sinks:", "sink:", 2, "own.yml:3: unknown key `sink`"),
])
def test_a_repository_tests_its_rules(tmp_path, old, new, status, says):
    Repo(tmp_path).commit({".bulkhead/rules/own.yml": OWN_RULES.replace(old, new)})
    done = bulkhead("rules", "test", cwd=tmp_path)
    assert done.returncode == status
    assert says in done.stdout + done.stderr


def test_the_engine_s_examples_pass():
    done = bulkhead("rules", "test", Path(__file__).parent)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("path, code, guard, rule", [
    ("set.js", """
        module.exports = function set(object, path, value) {
          const keys = path.split('.');
          for (let i = 0; i < keys.length - 1; i++) {
            if (keys[i] === '__proto__') return;
            object = object[keys[i]];
          }
          object[keys[keys.length - 1]] = value;
        };
     """, "__proto__", "prototype-pollution"),
    ("merge.js", """
        const isObject = (value) => value && typeof value === 'object';
        const isUnsafe = (key) => ['__proto__', 'constructor'].includes(key);
        module.exports = function merge(target, source) {
          Object.keys(source).forEach((key) => {
            if (isUnsafe(key)) return;
            if (isObject(source[key])) merge(target[key], source[key]);
            else target[key] = source[key];
          });
        };
     """, "if (isUnsafe", "prototype-pollution"),
    ("Xml.java", """
        import javax.xml.parsers.*;
        public class Xml {
          public Object read(java.io.InputStream in) throws Exception {
            DocumentBuilderFactory factory = DocumentBuilderFactory.newInstance();
            factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
            return factory.newDocumentBuilder().parse(in);
          }
        }
     """, "setFeature", "xxe"),
    ("files.go", """
        package files
        import ("os"; "path/filepath")
        func Read(name string) ([]byte, error) {
            if !filepath.IsLocal(name) { return nil, os.ErrInvalid }
            return os.ReadFile(filepath.Join("/srv", name))
        }
     """, "IsLocal", "path-traversal"),
    ("page.py", """
        import os
        class Pages:
            def read(self, name):
                name = os.path.basename(name)
                with open(os.path.join(self.root, name)) as page:
                    return page.read()
     """, "basename", "path-traversal"),
], ids=["set", "merge", "xml", "go", "python"])
def test_a_library_s_fix_played_backwards(changed, path, code, guard, rule):
    unguarded = "\n".join(line for line in code.split("\n") if guard not in line)
    report = changed({path: code}, {path: unguarded})
    assert [f["rule"] for f in report["findings"]] == [f"security/{rule}"]


def test_lost_protections_are_found_and_restoring_them_is_quiet(tmp_path):
    safe, unsafe, expected = {}, {}, []
    cases = (Path(__file__).parent / "lost_protection.txt").read_text().split("\n=== ")[1:]
    for number, (title, *lines) in enumerate(case.split("\n") for case in cases):
        name, *rules = title.split()
        path = f"case{number}/{name}"
        expected += [(f"security/{rule}", path) for rule in rules]
        for files, own, other in ((safe, "-", "+"), (unsafe, "+", "-")):
            files[path] = "".join(line.removeprefix(own) + "\n" for line in lines
                                  if not line.startswith(other))
    weakened = review(Repo(tmp_path / "a").change(safe, unsafe), "--agents", "security")
    assert sorted(found[:2] for found in findings(weakened)) == sorted(expected)
    assert not findings(review(Repo(tmp_path / "b").change(unsafe, safe), "--agents", "security"))


def test_a_sound_check_that_becomes_a_weak_one_is_a_lost_protection(changed):
    sound = """
        import os
        def read(name):
            path = os.path.realpath(os.path.join("/srv", name))
            if path.startswith("/srv/"):
                return open(path)
    """
    report = changed({"a.py": sound}, {"a.py": sound.replace('"/srv/"', '"/srv"')})
    assert findings(report) == [("security/path-traversal", "a.py", 5)]


def test_a_template_that_does_not_parse_is_listed_and_holds_nothing_up(changed):
    report = changed({"a.txt": ""}, {"page.html": '<script>function (( { ]]] ) ) }} <<</script>\n'})
    assert report["status"] == "clean"
    assert [(skip["path"], skip["blocking"]) for skip in report["skipped"]] == [
        ("page.html", False)]


def test_code_and_pins_in_unread_data_files_are_listed(changed):
    mapper = '<mapper namespace="shop.UserDao"><select id="a">select ${a}</select></mapper>\n'
    listed = {"bun.lock": "{}\n", "web/bun.lockb": "\0", "web/deno.lock": "{}\n",
              "a.svg": "<svg><script>go()</script></svg>\n", "b.svg": '<svg\nonload ="go()"/>\n',
              "c.svg": '<svg><a href="javascript:go()"/></svg>\n',
              "sql/users.xml": mapper, "sql/old.xml": '<sqlMap namespace="a"/>\n'}
    quiet = {"d.svg": '<svg version="1.1"><text>on top</text></svg>\n', "a.xml": "<a/>\n",
             "build.xml": '<project><mapper type="flatten"/></project>\n',
             "sql/UserDao.xml": mapper, "sql/UserMapper.xml": mapper}
    report = changed({"README": "a\n"}, listed | quiet)
    assert {s["path"]: s["blocking"] for s in report["skipped"]} == dict.fromkeys(listed, False)


def test_a_name_is_found_behind_many_reexports(repo):
    parts = {f"lib/p{i}.js": f"export function f{i}(a) {{ return a; }}\n" for i in range(60)}
    parts["lib/p59.js"] = 'import { exec } from "child_process"\nexport const run = a => exec(a)'
    index = "".join(f'export * from "./p{i}";\n' for i in range(60))
    repo.change(parts | {"lib/index.js": index}, {
        "app.js": 'import { run } from "./lib";\napp.get("/", (req, res) => run(req.query.a));\n'})
    report = review(repo, "--agents", "security")
    assert report["status"] == "findings"
    assert [found["rule"] for found in report["findings"]] == ["security/command-injection"]


CLEAN = {"py": "import shlex\ndef quote(text):\n    return BODY\n",
         "js": "const quote = (text) => BODY;\n"}
CLEANING = {"py": "shlex.quote(text)", "js": "parseInt(text)"}
PY_VIEW = "import os\nfrom flask import request\nfrom . import lib\n"
JS_VIEW = "const { exec } = require('child_process');\n"


@pytest.mark.parametrize("library, others", [
    ("def tidy(text):\n    return quote(text)\n",
     {"app/v.py": PY_VIEW + "def show():\n    os.system(lib.tidy(request.args['a']))\n"}),
    ("", {"app/v.py": PY_VIEW + "def ping(host):\n    os.system(lib.quote(host))\n"
                                "def show():\n    ping(request.args['a'])\n"}),
    ("", {"app/v.py": PY_VIEW + "class Job:\n    def load(self):\n"
                                "        self.host = request.args['a']\n"
                                "    def ping(self):\n        os.system(lib.quote(self.host))\n"}),
    ("import os\ndef ping(host):\n    os.system('ping ' + quote(host))\n",
     {"app/s.py": "from .lib import ping\ndef check(host):\n    ping(host)\n",
      "app/v.py": "import flask\nfrom .s import check\ncheck(flask.request.args['a'])\n"}),
    ("", {f"app/a{n}.py": PY_VIEW + "def show():\n    lib.quote(request.args['a'])\n"
          for n in range(150)}
     | {"app/z.py": PY_VIEW + "def show():\n    os.system(lib.quote(request.args['a']))\n"}),
    ("module.exports = quote;\n",
     {"app/v.js": JS_VIEW + "const tidy = require('./lib');\n"
                            "app.get('/', (req, res) => exec('ping ' + tidy(req.query.a)));\n"}),
    ("export { quote };\n",
     {"app/index.js": "export * from './lib';\n",
      "v.js": JS_VIEW + "import { quote as tidy } from './app';\n"
                        "app.get('/', (req, res) => exec('ping ' + tidy(req.query.a)));\n"}),
], ids=["wrapped", "helper in the caller", "field", "callers of callers", "many", "whole export",
        "re-exported and renamed"])
def test_a_sanitiser_that_is_gutted_is_found_through_its_callers(changed, library, others):
    kind = next(iter(others))[-2:]
    safe, unsafe = ({f"app/lib.{kind}": CLEAN[kind].replace("BODY", body) + "\n\n" + library}
                    for body in (CLEANING[kind], "text"))
    report = changed(others | safe, unsafe)
    assert [(f["rule"], f["severity"]) for f in report["findings"]] == [
        ("security/command-injection", "critical")]
    assert not report["skipped"]


def test_a_check_that_is_gutted_beside_its_sink_is_followed_to_the_request(changed):
    library = ("import os, re\ndef is_host(text):\n    return BODY\n\n\n"
               "def ping(host):\n    if is_host(host):\n        os.system('ping ' + host)\n")
    others = {"app/s.py": "from .lib import ping\ndef check(host):\n    ping(host)\n",
              "app/v.py": "import flask\nfrom .s import check\ncheck(flask.request.args['a'])\n"}
    safe, unsafe = ({"app/lib.py": library.replace("BODY", body)}
                    for body in ("re.fullmatch('[a-z]+', text)", "len(text) > 0"))
    assert [f["severity"] for f in changed(others | safe, unsafe)["findings"]] == ["critical"]


def test_files_that_cannot_call_the_change_are_not_parsed(changed):
    library = "def quote(text):\n    return BODY\n\n\ndef other(text):\n    return text\n"
    others = {"app/other.py": PY_VIEW + "lib.other(request.args['a'])  # not quote\n",
              "app/a/tests/test_it.py": "import pytest, flask\nfrom app.lib import quote\n"
                                        "def test_it():\n    quote(flask.request.args['a'])\n",
              "app/namesake.py": "import flask, urllib\nurllib.quote(flask.request.args['a'])\n"}
    change = [{"app/lib.py": library.replace("BODY", body)} for body in ("text", "text * 2")]
    assert changed(others | change[0], change[1])["agents"][0]["stats"]["files_parsed"] == 1


def test_one_cause_is_one_finding(changed):
    report = changed({"README": ""}, {"app.py": r"""
        import re
        from pathlib import Path
        from flask import request
        TAIL = re.compile(r"\s+$")

        def show():
            file = Path(request.args["name"])
            if file.exists():
                return file.open().read()

        def look():
            return Path(request.args["name"]).exists()

        def first():
            return TAIL.search(request.args["a"])

        def second():
            return TAIL.search(request.args["b"])

        def other():
            return re.search(r"\d+$", request.args["c"])
    """})
    assert sorted(line for _, _, line in findings(report)) == [9, 12, 15, 21]


def test_a_built_bundle_draws_a_comment_only_for_a_grave_flaw(changed):
    bundle = ("location.assign(location.hash.slice(1));eval(location.hash.slice(1));"
              'var password="x7Kq9Zr2Lm4Vb8Tn";' + "f(1);" * 300)
    report = changed({"README": ""}, {"dist/assets/index-B6y.js": bundle, "src/long.js": bundle})
    assert sorted((f["path"], f["rule"].split("/")[1]) for f in report["findings"]
                  if f["severity"] != "low") == [
        ("dist/assets/index-B6y.js", "code-injection"), ("src/long.js", "code-injection"),
        ("src/long.js", "open-redirect"), ("src/long.js", "secret")]


def test_a_call_with_changed_input_may_read_more_files_inside(changed):
    """The store's own calls carry other input than the changed one, and pass the usual limit."""
    steps = range(45)
    base = {f"steps/Step{i}.java": f"class Step{i} {{ static void run(String text) {{ }} }}\n"
            for i in steps}
    base["steps/Store.java"] = (
        "import javax.servlet.http.HttpServletRequest;\n"
        "class Store implements Saver { void save(String name, HttpServletRequest request) {\n"
        + "".join(f'Step{i}.run(request.getParameter("a"));\n' for i in steps) + "} }\n")
    base["steps/Saver.java"] = "interface Saver { void save(String a, HttpServletRequest b); }\n"
    page = """
        import javax.servlet.http.HttpServletRequest;
        class Page { Saver saver; void get(HttpServletRequest request) {
          String name = request.getParameter("%s");
          saver.save(name, request);
        } }
    """
    report = changed(base | {"steps/Page.java": page % "old"}, {"steps/Page.java": page % "new"})
    assert report["status"] != "incomplete"


@pytest.mark.parametrize("name", ["url", "path", "query", "data", "body", "params", "kwargs"])
def test_an_everyday_name_is_not_taken_for_a_request(repo, name):
    repo.change({"helper.py": "def fetch(value):\n    return value\n"},
                {"a.py": f"from helper import fetch\ndef get({name}):\n    fetch({name})\n"})
    [agent] = review(repo, "--agents", "security")["agents"]
    assert agent["stats"]["files_parsed"] == 1
