"""What the correctness agent takes to be new. Its checks are in tests/unit/agents/cases."""
import pytest

from support.cli import findings, review

RULE = "correctness/undefined-name"
OLD_BUG = "def total(prices):\n    return sum(price)\n"
OTHER = "".join(f"def f{i}():\n    return {i}\n" for i in range(9))
USE = "def home():\n    return os.getcwd()\n"


def reviewed(repo):
    return review(repo, "--agents", "correctness")


@pytest.mark.parametrize("base, head, expected", [
    ({"a.py": OLD_BUG}, {"a.py": OTHER + OLD_BUG}, []),
    ({"a.py": OTHER + OLD_BUG}, {"a.py": OTHER, "b.py": OLD_BUG}, []),
    ({"a.py": OTHER + OLD_BUG}, {"a.py": None, "b.py": OTHER + OLD_BUG + "x = 1\n"}, []),
    ({"a.py": OLD_BUG}, {"b.py": OLD_BUG}, [("b.py", 2)]),
    ({"a.py": "import os\n" + OTHER + USE}, {"a.py": OTHER + USE}, [("a.py", 20)]),
    ({"a.py": "import os\n" + OTHER + USE}, {"a.py": "import os\n" + OTHER, "b.py": USE},
     [("b.py", 2)]),
], ids=["old", "moved", "renamed", "copied", "import removed", "moved from its import"])
def test_only_what_the_change_broke_is_reported(repo, base, head, expected):
    repo.change(base, head)
    assert findings(reviewed(repo), RULE) == expected


def test_a_fingerprint_survives_a_move(repo):
    repo.change({"a.py": OTHER}, {"a.py": OTHER + OLD_BUG})
    [before] = reviewed(repo)["findings"]
    repo.commit({"a.py": OLD_BUG + OTHER})
    [after] = reviewed(repo)["findings"]
    assert before["fingerprint"] == after["fingerprint"] and before["line"] != after["line"]


CALL = "def run():\n    return price(1)\n"


@pytest.mark.parametrize("old_call, rule", [(CALL, "architecture/stale-caller"),
                                            ("", "correctness/wrong-arguments")])
def test_a_call_that_two_agents_find_is_reported_once(repo, old_call, rule):
    repo.change({"a.py": "def price(item):\n    return item\n" + OTHER + old_call},
                {"a.py": "def price(item, tax):\n    return item + tax\n" + OTHER + CALL})
    report = review(repo, "--agents", "architecture,correctness")
    assert [found["rule"] for found in report["findings"]] == [rule]


@pytest.mark.parametrize("settings, rules", [
    ("{}", ["security/secret"]),
    ("rules: {security/secret: low}", ["security/hardcoded-key", "security/secret"]),
    ("rules: {security/hardcoded-key: high}", ["security/hardcoded-key", "security/secret"]),
])
def test_a_key_that_two_rules_find_gets_one_comment(repo, settings, rules):
    key = "q8Zr2LmX7vNp4KtY" + "9wBc3HdF6sJg1AeU"
    repo.change({".bulkhead.yml": settings},
                {"app.py": f'import flask\napp = flask.Flask("a")\napp.secret_key = "{key}"\n'})
    report = review(repo, "--agents", "security")
    assert [found["rule"] for found in report["findings"]] == rules
