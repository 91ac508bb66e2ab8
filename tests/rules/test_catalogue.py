"""The rule catalogue, against the agents, the command line and the manual."""
import json
import re

import pytest

from support.catalogue import AGENTS, RULES, reference
from support.cli import bulkhead, review
from support.guest import install_image
from support.paths import ROOT
from support.supervisor import as_report, run_behavior


def contents(files):
    return {name: bytes(text["binary_bytes"]) if isinstance(text, dict) else text
            for name, text in files.items()}


def run_example(repo, tmp_path, agent, example):
    settings = "data_dir: data\ncache_dir: cache\n"
    if "advisory" in example:
        (tmp_path / "advisory.json").write_text(json.dumps(example["advisory"]))
        settings += "advisories: advisory.json\n"
    (tmp_path / "settings.yml").write_text(settings)
    in_vm = AGENTS[agent].get("runs_tests", False)
    if in_vm:
        install_image(tmp_path / "cache", "python")
    repo.change(contents(example.get("base", {})), contents(example["head"]))
    # An example that needs no scripts of its own needs no supervisor's eyes, nor a VM's seconds.
    if in_vm and ".bulkhead.yml" not in example["base"]:
        return as_report(run_behavior(repo.path, tmp_path / "guest", {"PATH": "/usr/bin:/bin"}))
    return review(repo, "--agents", agent, "--config", tmp_path / "settings.yml", vm=in_vm)


@pytest.mark.parametrize("name", RULES)
def test_the_failing_example_draws_the_rule_as_it_is_described(name, repo, tmp_path):
    rule = RULES[name]
    report = run_example(repo, tmp_path, name.split("/")[0], rule["fails"])
    assert (rule["severity"], rule.get("cwe")) in {
        (found["severity"], found.get("cwe")) for found in report["findings"]
        if found["rule"] == name}, report


def distinct_passing_examples():
    """Rules that share an example need only one run of it."""
    shared = {}
    for name, rule in RULES.items():
        shared.setdefault((name.split("/")[0], json.dumps(rule["passes"])), []).append(name)
    return list(shared.values())


@pytest.mark.parametrize("names", distinct_passing_examples(), ids=lambda names: names[0])
def test_the_passing_example_does_not(names, repo, tmp_path):
    report = run_example(repo, tmp_path, names[0].split("/")[0], RULES[names[0]]["passes"])
    assert report["status"] != "incomplete", report
    assert not [found for found in report["findings"] if found["rule"] in names]


def test_every_entry_is_whole():
    for name, rule in RULES.items():
        assert set(rule) - {"cwe", "varies", "notes", "overlaps", "flow"} == {
            "title", "severity", "finds", "why", "fix", "fails", "passes"}, name
        assert list(rule)[-2:] == ["fails", "passes"], name


def test_every_rule_that_the_agents_or_the_manual_name_is_there():
    agents = "|".join(AGENTS)
    for folder, pattern, quote in ("agents", "*.c", '"'), ("docs", "*.md", "`"):
        for path in (ROOT / folder).rglob(pattern):
            named = re.findall(rf"{quote}((?:{agents})/[a-z-]+){quote}", path.read_text())
            assert not {name for name in named if not name.endswith("/model")} - set(RULES), path


def test_the_settings_offer_just_the_catalogues_agents():
    schema = json.loads(bulkhead("config", "schema", "--repository").stdout)
    assert set(schema["properties"]["agents"]["items"]["enum"]) == set(AGENTS)


def test_the_manuals_reference_is_up_to_date():
    assert (ROOT / "docs/rules/README.md").read_text() == reference(), "run `make rule-reference`"


def test_every_rule_is_listed(tmp_path):
    text = bulkhead("rules", "list", cwd=tmp_path).stdout
    listed = [line.split()[:2] for line in text.splitlines()]
    for name, rule in RULES.items():
        assert listed.count([name, rule["severity"]]) == 1, name


@pytest.mark.parametrize("agent", sorted({name.split("/")[0] for name in RULES}))
def test_a_rule_of_each_agent_is_explained(agent, tmp_path):
    name = next(name for name in RULES if name.startswith(agent))
    text = bulkhead("rules", "explain", name, cwd=tmp_path).stdout
    assert all(RULES[name][key] in text for key in ("title", "finds", "why", "fix"))
    assert "fails:" in text and "passes:" in text


def test_a_rules_notes_are_explained(tmp_path):
    text = bulkhead("rules", "explain", "bloat/duplicate", cwd=tmp_path).stdout
    assert RULES["bloat/duplicate"]["notes"] in text


OWN_RULE = "flaws: [{name: pii, message: leaks it., fix: Mask it.}]\n"


@pytest.mark.parametrize("name, says", [
    ("bloat/duplicat", "did you mean `bloat/duplicate`"),
    ("blaot/duplicate", "did you mean `bloat/duplicate`"),
    ("architecture/duplicate", "did you mean `bloat/duplicate`"),
    ("sql-injection", "did you mean `security/sql-injection`"),
    ("security/nothing-like-it", "`bulkhead rules list` names them"),
    ("bloat/zz*", "there is no rule"),
    *((name, "is valid") for name in (
        "*", "bloat/*", "*/secret", "security/pii", "bloat/model", "shellcheck/sc2086")),
])
def test_config_check_knows_the_rules_names(name, says, repo):
    repo.commit({".bulkhead/rules/own.yml": OWN_RULE, ".bulkhead.yml": json.dumps(
        {"paths": [{"match": ["a"], "rules": {name: "off"}}]})})
    done = bulkhead("config", "check", cwd=repo.path)
    assert says in done.stdout + done.stderr
    assert done.returncode == (0 if says == "is valid" else 2)


@pytest.mark.parametrize("name, status", [("security/sql-injecton", 2), ("security/pii", 0)])
def test_an_operator_may_name_any_repositorys_own_rule(name, status, tmp_path):
    (tmp_path / "settings.yml").write_text(f"repositories: {{acme/*: {{rules: {{{name}: off}}}}}}")
    assert bulkhead("config", "check", "--config", tmp_path / "settings.yml").returncode == status


def test_in_a_review_an_unknown_name_is_reported_and_breaks_nothing(repo):
    repo.change({".bulkhead/rules/own.yml": OWN_RULE, ".bulkhead.yml":
                 "rules: {bloat/duplicat: off, security/pii: low, bloat/unused-import: high}"},
                {"a.py": "import os\n"})
    report = review(repo)
    assert [problem["message"] for problem in report["settings_problems"]] == [
        ".bulkhead.yml: there is no rule `bloat/duplicat`; did you mean `bloat/duplicate`?"]
    assert report["status"] == "findings"
    assert [found["severity"] for found in report["findings"]] == ["high"]
