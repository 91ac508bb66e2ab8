"""`bulkhead review` as a developer uses it."""
import json

import jsonschema
import pytest

from support.cli import NATIVE, bulkhead, findings, review
from support.paths import ROOT
from support.samples import SQL_INJECTION, SQL_INJECTION_LINE, YAML_BOMB

RULE = "security/sql-injection"


@pytest.fixture
def flawed(repo):
    return repo.change({"README": "A shop.\n"}, {"app/db.py": SQL_INJECTION})


def run(repo, *args):
    return bulkhead("review", "--repo", repo.path, *NATIVE, *args)


def test_three_vms_review_the_current_branch_by_default(repo):
    repo.change({"a.py": "import b\n\nprint(b.B)\n", "b.py": "B = 1\n"},
                {"b.py": "import a\nimport json\n\nB = a\n", "app/db.py": SQL_INJECTION})
    done = bulkhead("review", "--format", "json", cwd=repo.path / "app")
    assert done.returncode == 1, done.stderr
    report = json.loads(done.stdout)
    jsonschema.validate(report, json.loads((ROOT / "schema/report.schema.json").read_text()))
    assert {RULE, "bloat/unused-import", "architecture/cycle"} <= {
        f["rule"] for f in report["findings"]}
    assert [(a["name"], a["status"]) for a in report["agents"]] == [
        ("security", "ok"), ("bloat", "ok"), ("architecture", "ok")]
    assert len({a["sandbox"]["nonce"] for a in report["agents"]}) == 3
    assert ("emulat" in done.stderr) == (report["agents"][0]["sandbox"]["accel"] == "tcg")


def test_text_shows_the_code_and_the_evidence(flawed):
    text = run(flawed).stdout
    assert f"app/db.py:{SQL_INJECTION_LINE}: " in text and f"[{RULE}, CWE-89]" in text
    assert "db.execute(" in text and 'name = request.args["name"]' in text


def test_text_shows_no_new_line_for_a_removal(repo):
    text = run(repo.change({}, {"a.py": "import json\n\nprint(1)\n"}), "--agents", "bloat").stdout
    assert "1 | import json" in text and "1 +" not in text


def test_text_holds_no_terminal_escape(repo):
    repo.change({}, {"\033[2Ja.py": SQL_INJECTION.replace("users", "\033]0;title\a")})
    text = run(repo).stdout
    assert "\\x1b[2Ja.py" in text and "\033" not in text


def test_sarif_and_markdown(repo):
    repo.change({}, {"my app/db.py": SQL_INJECTION})
    sarif = json.loads(run(repo, "--format", "sarif", "--agents", "security").stdout)
    assert sarif["version"] == "2.1.0"
    result, = sarif["runs"][0]["results"]
    assert sarif["runs"][0]["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == RULE
    place = result["locations"][0]["physicalLocation"]
    assert place["artifactLocation"]["uri"] == "my%20app/db.py"
    assert place["region"]["startLine"] == SQL_INJECTION_LINE
    assert result["codeFlows"][0]["threadFlows"][0]["locations"]
    assert f"`{RULE}`" in run(repo, "--format", "markdown").stdout


def test_exit_statuses(flawed, tmp_path):
    medium = tmp_path / "medium.yml"
    medium.write_text("defaults: {rules: {'*': medium}}")
    assert run(flawed).returncode == 1
    assert run(flawed, "--config", medium).returncode == 0
    assert run(flawed, "--config", medium, "--fail-on", "medium").returncode == 1
    assert run(flawed, "--base", "HEAD").returncode == 0


def test_unread_source_is_incomplete_and_keeps_the_other_findings(flawed, tmp_path):
    flawed.commit({"big.py": "x = 1\n" * 20000, "logo.png": b"\x89PNG\0\0"})
    (tmp_path / "small.yml").write_text("limits: {file_kb: 64}")
    done = run(flawed, "--format", "json", "--config", tmp_path / "small.yml")
    report = json.loads(done.stdout)
    assert (done.returncode, report["status"]) == (3, "incomplete")
    assert [(s["path"], s["blocking"]) for s in report["skipped"]] == [
        ("big.py", True), ("logo.png", False)]
    assert findings(report, RULE)


def test_hostile_files_are_named_and_keep_the_other_findings(flawed):
    hostile = {
        "line.js": ("x" * 10**7, "larger than limits.file_kb"),
        "parsed.js": ("x" * 5 * 10**6, "larger than the 4 MiB"),
        "deep.py": ("a = " + "[" * 3000 + "]" * 3000, "nested more than 2000"),
        "package.json": ("[" * 100_000, "not valid JSON"),
        ".github/workflows/aliases.yml": (YAML_BOMB, "aliases expand"),
        ".github/workflows/deep.yml": ("- " * 100_000, "nested too deeply"),
        "Dockerfile": ("curl " * 800_000, "too many downloads"),
    }
    # These are within the limits, and took minutes while reading them was quadratic.
    slow = {"Cargo.toml": "[dependencies]\n" + 'a = "1"\n' * 100_000, "a.rb": "<<A;\n" * 50_000}
    flawed.commit({path: text.encode() for path, (text, _) in hostile.items()} | slow)
    report = review(flawed)
    assert [agent["status"] for agent in report["agents"]] == ["ok"] * 3
    reasons = {skip["path"]: skip["reason"] for skip in report["skipped"] if skip["blocking"]}
    for path, (_, reason) in hostile.items():
        assert reason in reasons[path]
    assert report["status"] == "incomplete" and findings(report, RULE)


def test_a_finding_on_a_10_mb_line_stays_short(repo, tmp_path):
    repo.change({"README": "A shop.\n"}, {"Dockerfile": b"FROM a:latest" + b" " * 10**7})
    (tmp_path / "large.yml").write_text("limits: {file_kb: 16384}")
    report = review(repo, "--config", tmp_path / "large.yml")
    assert findings(report, "security/unpinned-image") == [("Dockerfile", 1)]
    assert report["status"] == "findings" and len(json.dumps(report)) < 10_000


@pytest.mark.parametrize("args, message", [
    (["--base", "nowhere"], "nowhere"),
    (["--agents", "securty"], "unknown agent 'securty'"),
    (["--format", "xml"], "unknown format 'xml'"),
    (["--fail-on", "bad"], "unknown severity 'bad'"),
    (["--all", "--base", "main"], "either --base or --all"),
    (["--config", "absent.yml"], "absent.yml: No such file"),
    (["--bogus"], "unknown option --bogus"),
    (["--head"], "--head needs a value"),
])
def test_bad_arguments_get_a_clear_error(flawed, args, message):
    done = run(flawed, *args)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_only_what_the_change_introduced_is_reported(repo):
    repo.change({"db.py": SQL_INJECTION}, {"db.py": None, "app.py": "# Users.\n" + SQL_INJECTION})
    assert not findings(review(repo), RULE)
    assert findings(review(repo, "--all"), RULE) == [("app.py", SQL_INJECTION_LINE + 1)]


def test_a_fingerprint_survives_moved_lines_a_rename_and_a_rebase(flawed):
    def fingerprints():
        return [f["fingerprint"] for f in review(flawed, "--agents", "security")["findings"]]

    first = fingerprints()
    assert len(first) == 1
    flawed.commit({"app/db.py": None, "app/users.py": "# Users.\n\n" + SQL_INJECTION})
    flawed.git("checkout", "-q", "main")
    flawed.commit({"README": "A small shop.\n"})
    flawed.git("rebase", "-q", "main", "change")
    assert fingerprints() == first
