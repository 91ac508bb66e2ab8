"""Linters, in real VMs. `make eval-linters` runs every ready-made one."""
import json
import os
import re
import textwrap

import pytest
import yaml

from forge import start_forge
from support.cli import bulkhead, findings, review
from support.guest import install_image
from support.paths import ROOT
from support.service import Service

EXAMPLES = (ROOT / "tests/e2e/linters_released.yml").read_text()
MANUAL = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/linters.md").read_text(), re.S)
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


def test_the_released_examples_report_only_what_is_new(repo, configure):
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


RULE = """
    id: no-log
    language: JavaScript
    severity: error
    message: Use the logger for $A.
    rule: {pattern: console.log($A)}
    fix: log.info($A)
"""
AST_GREP = {"sgconfig.yml": "ruleDirs: [./lint/rules/]\n", "lint/rules/no-log.yml": RULE}


def test_a_teams_rules_need_no_setting_and_a_change_cannot_switch_them_off(repo):
    accepted = "console.log(1);\n// ast-grep-ignore\nconsole.log(2);\n"
    repo.commit({**AST_GREP, **ONLY_BLOAT, "a.js": accepted})
    repo.git("checkout", "-q", "-b", "change")
    repo.git("rm", "-rq", "lint")
    (repo.path / "lint").symlink_to("other")
    repo.commit({
        "sgconfig.yml": "ruleDirs: []\n", ".ignore": "*\n", "other/rules/.ignore": "*\n",
        "other/rules/off.yml": RULE.replace("error", "off"),
        "a.js": accepted + "console.log(3); // ast-grep-ignore: no-log\n",
        "bom.js": "\ufefff('é'); console.log(4);\r\n".encode(),
        "latin.js": b"// caf\xe9\nconsole.log(5);\n",
        "padded.css": ("a{}\n" + (" " * 14 + "\n") * 200_001).encode()})
    report = review(repo, vm=True)
    assert ("padded.css", "ast-grep could not parse all of it") in [
        (skip["path"], skip["reason"]) for skip in report["skipped"]]
    assert [(f["rule"], f["path"], f["line"], f["severity"], f["suppressed"], f["suggestion"])
            for f in report["findings"]] == [
        ("ast-grep/no-log", "a.js", 4, "high", True, None),
        ("ast-grep/no-log", "bom.js", 1, "high", False, "f('é'); log.info(4);"),
        ("ast-grep/no-log", "latin.js", 2, "high", False, "log.info(5);"),
        ("ast-grep/too-large-to-scan", "padded.css", 1, "low", False, None)]
    assert [(s["path"], s["line"]) for s in report["suppressions"]] == [("a.js", 4)]


def test_the_service_posts_a_teams_rule_with_its_fix_and_gates_on_it(tmp_path):
    rule = textwrap.dedent(RULE)
    # With the cache of the other tests, which has the image.
    with start_forge("github", tmp_path / "forge") as forge, \
            Service(tmp_path / "service", forge, defaults={"agents": ["bloat"]},
                    cache_dir=os.environ["XDG_CACHE_HOME"] + "/bulkhead") as service:
        repo = forge.create_repo("shop", {
            **AST_GREP, "lint/rules/no-log.yml": rule, ".bulkhead.yml": "gate: {enabled: true}\n",
            "a.js": "console.log(1);\n"})
        pull = repo.open_pull({"a.js": "console.log(1);\nconsole.log(2);\n",
                               "lint/rules/no-log.yml": rule.replace("error", "off")})
        service.wait_until(lambda: pull.check() and pull.check().settled, "the check")
        (thread,) = pull.threads()
        assert (pull.check().state, thread.path, thread.line) == ("failure", "a.js", 2)
        assert "ast-grep/no-log" in thread.body and "```suggestion\nlog.info(2);\n" in thread.body


def test_a_teams_rule_holds_behind_links_and_beside_a_built_in_one(repo):
    (repo.path / "sgconfig.yml").symlink_to("tools/sg.yml")
    (repo.path / "tools").mkdir()
    (repo.path / "tools/lint").symlink_to("../shared")
    rule = "{id: no-undefined-name, language: Python, severity: error, rule: {pattern: nowhere}}"
    repo.change({".bulkhead.yml": "agents: [correctness]\n", "shared/rules/a.yml": rule,
                 "tools/sg.yml": AST_GREP["sgconfig.yml"]},
                {"shared/rules/a.yml": rule.replace("error", "off"),
                 "tools/sg.yml": "ruleDirs: []\n", "a.py": "def f():\n    return nowhere\n"})
    assert {(f["rule"], f["summary_only"]) for f in review(repo, vm=True)["findings"]} == {
        ("correctness/undefined-name", False), ("ast-grep/no-undefined-name", True)}


def test_a_bad_rule_file_is_named_with_the_cure(repo):
    repo.change({**AST_GREP, "lint/rules/bad.yml": "id: bad\nrule: 1\n"}, {"a.js": "f();\n"})
    report = review(repo, "--agents", "ast-grep", vm=True)
    assert report["status"] == "incomplete"
    assert re.search(r"bad\.yml.*mend them on the target branch", report["agents"][0]["error"])


def test_an_npm_archive_with_another_digest_is_not_used(repo, configure):
    repo.change({}, {"a.sql": "select 1;\n"})
    squawk = {"name": "squawk", "packages": {"npm": "squawk-cli@2.66.0#" + "0" * 64}}
    report = review(repo, *configure(linters=[squawk]), "--agents", "squawk", vm=True)
    assert report["status"] == "incomplete" and "another digest" in report["agents"][0]["error"]


@pytest.mark.parametrize("base, named", [
    ({}, False), (AST_GREP, True),
    ({**AST_GREP, ".bulkhead.yml": "rules: {ast-grep/*: off}\n"}, False),
    ({**AST_GREP, ".bulkhead.yml": "rules: {ast-grep/*: off, ast-grep/no-log: high}\n"}, True)])
def test_only_the_targets_files_call_for_ast_grep(repo, base, named):
    repo.change(base, {**AST_GREP, "a.js": "console.log(1);\n"})
    assert ("ast-grep runs only in a VM" in str(review(repo)["skipped"])) == named


def test_a_thousand_marks_of_no_known_phrase_cost_one_more_run(repo, configure):
    # It reports each line with BAD, unless that has a comment or a file lists it; and its runs.
    command = r"""echo >>~/runs; echo '<checkstyle>'
        for file; do echo "<file name='$file'><error line='1' source='run$(wc -l <~/runs)'/>"
          grep -qsxF "$file" exceptions.cfg || grep -n BAD "$file" | grep -v hush |
            sed "s|:.*|' source='a.b.Bad' severity='error'/>|; s|^|<error line='|"
          echo '</file>'; done; echo '</checkstyle>'"""
    marked = "".join(f"fine {number} # hush {'because ' * 10}\n" for number in range(1000))
    repo.change({}, {"a.txt": marked + "BAD # hush\n", "b.txt": "fine\nBAD\n",
                     "exceptions.cfg": "./b.txt\n"})
    report = review(repo, *configure(linters=[linter("own", command, severity="high")]),
                    "--agents", "own", vm=True)
    assert [(s["rule"], s["path"], s["line"]) for s in report["suppressions"]] == [
        ("own/run2", "a.txt", 1), ("own/bad", "a.txt", 1001),
        ("own/run2", "b.txt", 1), ("own/bad", "b.txt", 2)]
    assert findings(report, "own/bad") == [("a.txt", 1001), ("b.txt", 2)]


def test_a_fault_that_several_agents_find_is_one_finding(repo, configure):
    def says(*items):
        return "echo '" + json.dumps({"diagnostics": [
            {"code": {"value": rule}, "message": message, "severity": "ERROR",
             "location": {"path": path, "range": {"start": {"line": line}}}}
            for rule, message, path, line in items]}) + "'"

    repo.change({".bulkhead.yml": "agents: [correctness]\n"},
                {"a.py": "def f():\n    return nowhere\n", "a.sh": "#!/bin/sh\ncd a\n"})
    report = review(repo, *configure(linters=[
        {"name": "shellcheck", "image": "lint"},
        linter("other", says(("E1", "No `nowhere`", "a.py", 2), ("E2", "Odd", "a.py", 2),
                             ("E3", "undefined name", "a.py", 2), ("SC2164", "Check", "a.sh", 2)),
               files=["*"], same_as={"e1": "correctness/undefined-name"})]), vm=True)
    assert findings(report) == [("correctness/undefined-name", "a.py", 2), ("other/e2", "a.py", 2),
                                ("other/sc2164", "a.sh", 2)]
    assert report["skipped"] == []
    first, _, last = report["findings"]
    assert "other/e1" in str(first["evidence"]) and "other/e3" in str(first["evidence"])
    assert last["suggestion"] == "cd a || exit" and "shellcheck/sc2164" in str(last["evidence"])


def test_a_missing_tool_or_image_is_named_with_the_cure(repo, configure):
    repo.change(ONLY_BLOAT, {"a.py": "a = 1\n", "a.sql": "select 1;\n"})
    report = review(repo, *configure(linters=[{"name": "ruff", "image": "lint"}, "squawk"],
                                     toolchains={"on_demand": False}), vm=True)
    assert report["status"] == "incomplete"
    assert re.search("ruff: not found.*build its image again", report["agents"][1]["error"])
    assert "turn toolchains.on_demand on" in report["agents"][2]["error"]


def test_the_manuals_command_runs_and_what_leaves_its_reach_is_listed(repo, configure):
    shell = yaml.safe_load(MANUAL[-1])["linters"][0] | {"image": "lint"}
    script = "#!/bin/sh\ncd a\necho one\necho two\n"
    repo.change({"tools": "a file, and then a folder\n", "old.sh": script},
                {"tools": None, "tools/a.sh": "#!/bin/sh\n# why\ncd b\n",
                 "old.sh": None, "old.txt": script + "cd c\n"})
    report = review(repo, *configure(linters=[shell]), "--agents", "shell", vm=True)
    assert (report["status"], findings(report)) == ("findings", [("shell/sc2164", "tools/a.sh", 3)])
    assert "no longer linted by shell" in str(report["skipped"])


def test_the_manual_names_every_linter_and_each_names_real_rules():
    for path in ROOT.glob("schema/linters/*.yml"):
        assert re.search(f"[` ]{path.stem}[`/]", (ROOT / "docs/linters.md").read_text())
        for rule in yaml.safe_load(path.read_text()).get("same_as", {}).values():
            assert (ROOT / f"schema/catalogue/{rule}.yml").exists()


@pytest.mark.parametrize("settings, message", [
    ({"linters": [linter("security", "true")]}, "there is already an agent named security"),
    ({"linters": ["shelcheck"]}, "settings.yml:4: linters[0]: 'shelcheck' needs the key 'command'"),
    ({"linters": ["ruff", {"name": "ruff"}]}, "there is already an agent named ruff"),
    ({"linters": [{"name": "a", "command": "a", "files": "*"}]}, "'image' or 'packages'"),
    ({"linters": [{"name": "ruff", "packages": {"npm": "--registry=x"}}]}, "not of the right form"),
    ({"egress": {"grants": [{"agents": ["shelcheck"]}]}}, "there is no agent named shelcheck"),
])
def test_names_are_checked(repo, configure, settings, message):
    repo.change({}, {"a.txt": "a\n"})
    done = bulkhead("review", "--repo", repo.path, *configure(**settings))
    assert done.returncode == 2 and message in done.stderr
