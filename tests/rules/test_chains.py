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
    links = range(20)
    store = "import os\ndef run_step_0(text):\n    os.system({})\n" + "".join(
        f"def run_step_{i + 1}(text):\n    run_step_{i}(text)\n" for i in links)
    user = "from store import *\ndef tidy():\n" + "".join(
        f"    run_step_{i}('ls')\n" for i in links)
    crowd = {f"jobs/j{i}.py": user for i in range(300)}
    repo = Repo(tmp_path).change(crowd | {"store.py": store.format("'ls'")},
                                 {"store.py": store.format("text")})
    assert review(repo, "--agents", "security")["status"] != "incomplete"
