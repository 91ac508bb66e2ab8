"""A file's role comes from evidence: a flaw counts wherever production code can reach it."""
import pytest

from support.cli import review
from support.repo import Repo

VIEW = """
    import os
    from flask import Flask, request
    app = Flask(__name__)
    @app.route("/ping")
    def ping():
        os.system("ping " + request.args["host"])
"""
ROUTE = """
    const { exec } = require("child_process");
    app.get("/ping", (req, res) => exec("ping " + req.query.host));
"""
HANDLER = """package probe
    import ("net/http"; "os/exec")
    func Ping(w http.ResponseWriter, r *http.Request) {
        exec.Command("sh", "-c", "ping " + r.FormValue("host")).Run()
    }
"""
SERVLET = """
    import javax.servlet.http.HttpServletRequest;
    class PingTest {
      void get(HttpServletRequest r) { Runtime.getRuntime().exec("ping " + r.getParameter("h")); }
    }
"""
CONTROLLER = """
    class AbTest < ApplicationController
      def show
        system("ping #{params[:host]}")
      end
    end
"""
ACTION = """
    public class PingController : Controller {
      public void Get(string host) => Process.Start("sh", "-c ping " + host);
    }
"""
PAGE = '<?php system("ping " . $_GET["host"]);\n'
TEST = "import pytest\n"

SHIPPED = {
    "shop/spec/views.py": VIEW,
    "shop/test_results.py": VIEW,
    "shop/speed_test.py": "\n    # Not for pytest." + VIEW,
    "rails/lib/speed_test.rb": 'def ping(request) = system("ping #{request.query_string}")\n',
    "site/src/SpeedTest.php": '<?php system("ping " . filter_input(INPUT_GET, "host"));\n',
    "tests/imported.py": VIEW,
    "tests/imported_in_turn.py": VIEW,
    "tests/declared.py": VIEW,
    "web/app/api/test/route.js": ROUTE,
    "web/test/aliased.js": ROUTE,
    "go/test/probe/probe.go": HANDLER,
    "jvm/src/main/java/shop/test/PingTest.java": SERVLET,
    "rails/app/controllers/ab_test.rb": CONTROLLER,
    "site/public/test/ping.php": PAGE,
    "net/Shop.LoadTest/PingController.cs": ACTION,
    "net/Shop.SmokeTests/PingController.cs": ACTION,
}
TESTS = {
    "tests/helper.py": VIEW,
    "shop/test_app.py": TEST + VIEW.replace("\n    ", "\n"),
    "shop/tests/views.py": VIEW,
    "shop/declared.py": VIEW,
    "web/test/server.js": ROUTE,
    "web/lib/__tests__/server.js": ROUTE,
    "go/probe_test.go": HANDLER,
    "net/Shop.UnitTests/PingController.cs": ACTION,
    "jvm/src/test/java/shop/Helper.java": SERVLET,
    "rails/test/dummy/app/controllers/ab_controller.rb": CONTROLLER,
}
BASE = {
    ".gitattributes": "tests/declared.py -bulkhead-test\nshop/declared.py bulkhead-test\n",
    "main.py": "import tests.between\nimport tests.imported\n",
    "tests/between.py": "from . import imported_in_turn\n",
    "tests/test_all.py": TEST + "import tests.helper\n",
    "shop/tests/test_views.py": TEST,
    "web/package.json": '{"imports": {"#hooks": "./test/aliased.js"}}',
    "web/app/api/test/route.test.js": "",
    "web/main.js": 'import "#hooks";\n',
    "go/go.mod": "module example.org/shop\n",
    "go/main.go": 'package main\nimport _ "example.org/shop/test/probe"\n',
    "go/test/probe/a.go": "package probe\n",
    "rails/Gemfile": "",
    "net/Shop/Shop.csproj": '<Project><ProjectReference Include="../Shop.SmokeTests/'
                            'Shop.SmokeTests.csproj"/></Project>',
    "net/Shop.LoadTest/Shop.LoadTest.csproj": '<Project Sdk="Microsoft.NET.Sdk.Web"/>',
    "net/Shop.SmokeTests/Shop.SmokeTests.csproj": "<Project/>",
    "net/Shop.UnitTests/Shop.UnitTests.csproj": "<Project/>",
    "site/composer.json": "{}",
}


@pytest.fixture(scope="module")
def reported(tmp_path_factory):
    repo = Repo(tmp_path_factory.mktemp("roles")).change(BASE, {**SHIPPED, **TESTS})
    return {finding["path"] for finding in review(repo, "--agents", "security")["findings"]
            if finding["severity"] in ("high", "critical")}


@pytest.mark.parametrize("path", [*SHIPPED, *TESTS])
def test_a_flaw_counts_only_in_what_ships(reported, path):
    assert (path in reported) == (path in SHIPPED)


def test_a_password_counts_in_a_module_that_is_only_named_as_a_test(tmp_path):
    password = 'DB_PASSWORD = "kT9' + 'vQ2xLm7Zr4Wp"\n'
    repo = Repo(tmp_path).change({"main.py": "import test_connection\n"},
                                 {"test_connection.py": password, "test_other.py": password})
    report = review(repo, "--agents", "security")
    assert [finding["path"] for finding in report["findings"]] == ["test_connection.py"]


@pytest.mark.parametrize("others, imported, found", [
    ({}, "tests.views", [("tests/views.py", 6)]),
    ({"tests/between.py": "from . import views\n"}, "tests.between", [("tests/views.py", 6)]),
    ({}, "legacy.views", [("main.py", 2)]),
    ({"other.py": "import tests.views\n"}, "tests.views", []),
    ({"other.py": "import legacy.views\n"}, "legacy.views", []),
], ids=["test", "in turn", "ignored", "test already shipped", "ignored already shipped"])
def test_a_flaw_is_new_when_a_change_starts_to_import_it(tmp_path, others, imported, found):
    base = {".bulkhead.yml": "ignore: [legacy/]\n", "main.py": "import os\n",
            "tests/views.py": VIEW, "legacy/views.py": VIEW}
    repo = Repo(tmp_path).change(base | others, {"main.py": f"import os\nimport {imported}\n"})
    report = review(repo, "--agents", "security")
    assert [(f["path"], f["line"]) for f in report["findings"]
            if f["severity"] == "critical"] == found


@pytest.mark.parametrize("text, is_parsed", [
    (ROUTE, True),
    ('it("parses", () => expect(JSON.parse(req.query.text)).toBe(1));\n', False),
    ('it("loads", () => fixtures.exec(req.query.text));\n', False),
    ('it("runs child_process.exec twice", () => expect(req.query.text).toBe(1));\n', False),
    ('it("shows", () => { box.innerHTML = "<b>" + user.name + "</b>"; });\n', False),
], ids=["critical", "safe call", "another owner", "title", "markup"])
def test_a_test_beside_the_code_is_parsed_only_for_a_critical_sink(tmp_path, text, is_parsed):
    repo = Repo(tmp_path).change({"src/ping.js": ""},
                                 {"src/ping.test.js": 'describe("ping", () => {});\n' + text})
    report = review(repo, "--agents", "security")
    assert report["agents"][0]["stats"]["files_parsed"] == is_parsed
    assert [finding["severity"] for finding in report["findings"]] == ["low"] * is_parsed


@pytest.mark.parametrize("imported, parsed", [("io.javalin.http", 3), ("shop.util", 2)])
def test_a_plain_word_marks_a_caller_only_beside_its_framework(tmp_path, imported, parsed):
    store = "class Store { static String find(String id) { return id%s; } }\n"
    caller = (f"import {imported}.Context;\n"
              'class Page { void show(Context c) { Store.find(c.queryParam("id")); } }\n')
    repo = Repo(tmp_path).change({"Store.java": store % "", "Page.java": caller},
                                 {"Store.java": store % ".trim()"})
    assert review(repo, "--agents", "security")["agents"][0]["stats"]["files_parsed"] == parsed


@pytest.mark.parametrize("others, is_scanned", [
    ({"src/main.js": 'import "./router.test.js";\n'}, True),
    ({"src/main.js": 'import "./all.test.js";\n',
      "src/all.test.js": 'import "./router.test.js";\n'}, True),
    ({"src/all.test.js": 'import "./router.test.js";\n'}, False),
    ({"src/main.js": "router.test(path);\n"}, False),
    ({"src/main.js": "const fits = router.test;\n"}, False),
], ids=["imported", "in turn", "by a test", "a call", "a member"])
def test_all_imports_are_read_only_for_a_test_that_may_ship(tmp_path, others, is_scanned):
    filler = {f"lib/part{n}.js": f"export const n = {n};\n" * 100 for n in range(300)}
    repo = Repo(tmp_path).change(filler | others, {"src/router.test.js": "describe(a);\n" + ROUTE})
    report = review(repo, "--agents", "security")
    assert (report["agents"][0]["stats"]["bytes_scanned"] > 500_000) == is_scanned
    assert [f["severity"] for f in report["findings"]] == ["critical" if is_scanned else "low"]


def test_many_tests_beside_the_code_are_not_parsed_either(tmp_path):
    tests = {f"src/part{n}.test.js": f'describe("part {n}", () => {{}});\n' for n in range(50)}
    report = review(Repo(tmp_path).change({"src/main.js": ""}, tests), "--agents", "security")
    assert report["agents"][0]["stats"]["files_parsed"] == 0


@pytest.mark.parametrize("line", [1, 500, 1001])
def test_a_secret_is_found_wherever_a_long_changelog_gains_it(tmp_path, line):
    entries = [f"- Entry {number}\n" for number in range(1000)]
    token = "- xoxb-" + "2947103856-4810275936102-kT9vQ2xLm7Zr4WpB8nHc3dFy\n"
    repo = Repo(tmp_path).change({"History.md": "".join(entries)},
                                 {"History.md": "".join([*entries[:line - 1], token,
                                                         *entries[line - 1:]])})
    assert [f["line"] for f in review(repo, "--agents", "security")["findings"]] == [line]
