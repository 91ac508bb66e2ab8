"""The security agent on changes: which flows are new, and how they are reported."""
import pytest

from support.cli import findings
from support.flows import GUARDED, SAFE_STORE, SQL, UNGUARDED, UNSAFE_STORE, VIEW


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


def test_callers_of_callers_are_found(changed):
    service = "from .store import find_user\ndef lookup(name):\n    return find_user(name)\n"
    view = VIEW.replace(".store", ".service").replace("find_user", "lookup")
    report = changed({"app/views.py": view, "app/service.py": service, "app/store.py": SAFE_STORE},
                     {"app/store.py": UNSAFE_STORE})
    assert [(f["severity"], f["evidence"][0]["path"]) for f in report["findings"]] == [
        ("high", "app/views.py")]


def test_new_input_that_reaches_many_old_sinks_is_told_a_few_times(changed):
    pages = {f"page{n}.php": "<?php require 'name.php'; echo name();\n" for n in range(8)}
    report = changed(pages | {"name.php": "<?php function name() { return 'a'; }\n"},
                     {"name.php": "<?php function name() { return $_GET['a']; }\n"})
    assert len(report["findings"]) == 3
    assert set(pages) <= {step["path"] for f in report["findings"] for step in f["evidence"]}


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


def test_an_old_setting_that_only_the_head_leads_to_is_not_new(changed):
    client = "def send(s, text, done):\n    s.verify = False\n"
    caller = ("import flask, requests\nfrom client import send\n"
              "send(requests.Session(), flask.request.args['a'], lambda: 1)\n")
    assert not changed({"client.py": client}, {"a.py": caller})["findings"]


def test_a_copy_of_an_old_flaw_is_new(changed):
    report = changed({"app.js": UNGUARDED}, {"copy.js": UNGUARDED})
    assert findings(report) == [("security/command-injection", "copy.js", 4)]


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


def test_a_password_that_is_only_passed_is_not_quoted(changed):
    code = ("from werkzeug.security import generate_password_hash\n"
            "a = generate_password_hash('orchid555')\nb = generate_password_hash('tulip9876')\n"
            "c = generate_password_hash(\n    'winter2020')\n")
    report = changed({"a.py": "1\n"}, {"app.py": code})
    assert [f["line"] for f in report["findings"] if f["severity"] != "low"] == [2]
    assert not [word for word in ("orchid555", "tulip9876", "winter2020") if word in str(report)]
