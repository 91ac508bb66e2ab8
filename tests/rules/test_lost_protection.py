"""Changes that take a protection away."""
from pathlib import Path

import pytest

from support.cli import findings, review
from support.flows import GUARDED, JS_VIEW, PY_VIEW, SAFE_STORE, SQL, UNGUARDED, UNSAFE_STORE, layers
from support.repo import Repo


def test_removing_a_guard_is_a_finding(changed):
    report = changed({"app.js": GUARDED}, {"app.js": UNGUARDED})
    assert findings(report) == [("security/command-injection", "app.js", 4)]


def test_gutting_a_validator_in_another_file_is_a_finding(changed):
    app = GUARDED.replace("/^[a-z.]+$/.test(host)", "require('./check').isValidHost(host)")
    report = changed(
        {"app.js": app, "check.js": "exports.isValidHost = (h) => /^[a-z.]+$/.test(h);\n"},
        {"check.js": "exports.isValidHost = (h) => h.length > 0;\n"})
    assert findings(report) == [("security/command-injection", "app.js", 5)]


def test_a_library_that_loses_its_protection_is_a_finding_with_no_source_in_sight(changed):
    report = changed({"store.py": SAFE_STORE}, {"store.py": UNSAFE_STORE})
    assert [(f["rule"], f["severity"]) for f in report["findings"]] == [(SQL, "medium")]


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


CLEAN = {"py": "import shlex\ndef quote(text):\n    return BODY\n",
         "js": "const quote = (text) => BODY;\n"}
CLEANING = {"py": "shlex.quote(text)", "js": "parseInt(text)"}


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
