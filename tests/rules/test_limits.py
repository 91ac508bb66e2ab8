"""How much the security agent reads, and what it says of code that it could not follow."""
import pytest

from support.cli import findings, review
from support.flows import PY_VIEW, SQL, UNGUARDED, UNSAFE_STORE, VIEW, layers, parsed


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


def test_an_extension_in_capitals_hides_nothing(changed):
    report = changed({"README": "Hello\n"}, {"page.PHP": "<?php system($_GET['a']);\n"})
    assert findings(report) == [("security/command-injection", "page.PHP", 1)]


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


def test_files_that_cannot_call_the_change_are_not_parsed(changed):
    library = "def quote(text):\n    return BODY\n\n\ndef other(text):\n    return text\n"
    others = {"app/other.py": PY_VIEW + "lib.other(request.args['a'])  # not quote\n",
              "app/a/tests/test_it.py": "import pytest, flask\nfrom app.lib import quote\n"
                                        "def test_it():\n    quote(flask.request.args['a'])\n",
              "app/namesake.py": "import flask, urllib\nurllib.quote(flask.request.args['a'])\n"}
    change = [{"app/lib.py": library.replace("BODY", body)} for body in ("text", "text * 2")]
    assert changed(others | change[0], change[1])["agents"][0]["stats"]["files_parsed"] == 1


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
