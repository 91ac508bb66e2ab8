"""A repository's own rules, and the commands that list, explain and test rules."""
from pathlib import Path

import pytest

from support.cli import NATIVE, bulkhead, findings
from support.flows import SQL, UNGUARDED
from support.repo import Repo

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
