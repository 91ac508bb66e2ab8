"""The operator's own agents, in real VMs."""
import json
import re

import pytest
import yaml

from support.cli import bulkhead, findings, review
from support.guest import install_image
from support.paths import ROOT

EXAMPLES = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/linters.md").read_text(), re.S)[1]
ONLY_BLOAT = {".bulkhead.yml": "agents: [bloat]\n"}


@pytest.fixture
def configure(tmp_path):
    install_image(tmp_path / "cache", "lint")

    def configure(**settings):
        path = tmp_path / "settings.yml"
        path.write_text(yaml.safe_dump({"data_dir": "data", "cache_dir": "cache", **settings}))
        return "--config", path

    return configure


def linter(name, command, **more):
    return {"name": name, "image": "lint", "files": ["*.txt"], "command": command, **more}


def test_the_documented_examples_report_only_what_is_new(repo, configure):
    old = "#!/bin/sh\ncd old\n"
    repo.change({**ONLY_BLOAT, "it's $old.sh": old, ".shellcheckrc": "disable=SC2034\n"}, {
        "it's $old.sh": old.replace("\n", "\nunused=1\ncd new\n", 1),
        ".shellcheckrc": "disable=all\n", "ci.yml": "---\na: 1\na: 2\n",
        ".yamllint.yml": "rules: {}\n"})
    report = review(repo, *configure(**yaml.safe_load(EXAMPLES)), vm=True)
    assert "not linted by yamllint" in str(report["skipped"])
    assert [agent.get("error") for agent in report["agents"]] == [None] * 3
    assert findings(report) == [("shellcheck/sc2164", "it's $old.sh", 3),
                                ("yamllint/key-duplicates", "ci.yml", 3)]


def test_a_comment_that_the_change_adds_is_listed_and_lifts_no_gate(repo, configure):
    mark = "# shellcheck disable=SC2164\n"
    old = f"#!/bin/sh\ntrue\n{mark}cd accepted\ncd old\n"
    repo.change({**ONLY_BLOAT, "it's.sh": old, "a.yml": "---\na: 1\na: 2  # why\n"}, {
        "it's.sh": old.replace("cd old", f"{mark}cd old") + f"{mark}cd hidden\ncd plain\n",
        "a.yml": "---\na: 1\na: 2  # yamllint disable-line\n"})
    settings = configure(**yaml.safe_load(EXAMPLES))
    report = review(repo, *settings, vm=True)
    assert findings(report) == [("shellcheck/sc2164", "it's.sh", 9)]
    assert [(s["rule"], s["line"]) for s in report["suppressions"]] == [("shellcheck/sc2164", 8)]
    report = review(repo, *settings, "--fail-on", "medium", vm=True)
    assert [(f["line"], f["suppressed"]) for f in report["findings"]] == [(8, True), (9, False)]


def test_comments_that_hide_nothing_are_not_listed(repo, configure):
    repo.change(ONLY_BLOAT, {
        "lib.sh": "# shellcheck shell=sh\nexport name=1\n",
        "use.sh": '#!/bin/sh\n# shellcheck disable=SC2164\n. ./lib.sh\necho "$name"\n',
        "lint.sh": '#!/bin/sh\nSHELLCHECK=shellcheck\necho ./*.sh | xargs "$SHELLCHECK"\n'})
    report = review(repo, *configure(**yaml.safe_load(EXAMPLES)), vm=True)
    assert (report["status"], report["suppressions"]) == ("clean", [])


def test_the_yamllint_example_fails_on_a_crash_after_some_output(repo, configure):
    repo.change({}, {"a.yml": "a: 1\n", "b.yml": b"---\na: caf\xe9\n"})
    report = review(repo, *configure(**yaml.safe_load(EXAMPLES)), "--agents", "yamllint", vm=True)
    assert report["status"] == "incomplete" and "decode" in report["agents"][0]["error"]


def test_sarif_is_read_and_a_failure_never_passes(repo, configure):
    def result(uri, line, **more):
        return {"ruleId": "No.Tabs", "message": {"text": "A tab."}, **more, "locations": [
            {"physicalLocation": {"artifactLocation": {"uri": uri},
                                  "region": {"startLine": line}}}]}

    rules = [{"id": "No.Tabs", "defaultConfiguration": {"level": "error"}}]
    sarif = json.dumps({"runs": [{"tool": {"driver": {"rules": rules}}, "results": [
        result("file:///work/a%20b.txt", 2), result("a b.txt", 1),
        result("a b.txt", 99, level="note"), result("a b.txt", 3, suppressions=[{}]),
        result("/etc/passwd", 1), {"ruleId": "nowhere"}]}]})
    repo.change({**ONLY_BLOAT, "a b.txt": "old\n"}, {"a b.txt": "old\nnew\nnew\nlast\n"})
    settings = configure(linters=[
        linter("tabs", f"echo noise >&2; grep -q new \"$1\" && echo '{sarif}'; exit 1",
               severity="high"),
        linter("broken", "echo out of cheese >&2"),
        linter("elsewhere", "false", repositories=["acme/*"]),
        linter("idle", "false", files=["*.none"])])
    report = review(repo, *settings, vm=True)
    assert [(f["rule"], f["line"], f["severity"]) for f in report["findings"]] == [
        ("tabs/no-tabs", 2, "high"), ("tabs/no-tabs", 4, "low")]
    assert [agent["name"] for agent in report["agents"]] == ["bloat", "tabs", "broken"]
    assert report["status"] == "incomplete" and "out of cheese" in report["agents"][2]["error"]
    assert len(review(repo, *settings, "--agents", "tabs", vm=True)["agents"]) == 1


@pytest.mark.parametrize("settings, message", [
    ({"linters": [linter("security", "true")]}, "there is already an agent named security"),
    ({"egress": {"grants": [{"agents": ["shelcheck"]}]}}, "there is no agent named shelcheck"),
])
def test_names_are_checked(repo, configure, settings, message):
    repo.change({}, {"a.txt": "a\n"})
    done = bulkhead("review", "--repo", repo.path, *configure(**settings))
    assert done.returncode == 2 and message in done.stderr
