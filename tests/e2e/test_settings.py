"""Settings files: their errors, their spellings and their layers."""
import json
import os

import jsonschema
import pytest

from support.cli import NATIVE, bulkhead, findings, review
from support.samples import SQL_INJECTION, YAML_BOMB

RULE = "security/sql-injection"

COMPLETE = """\
listen: 127.0.0.1:8080
admin: {listen: "127.0.0.1:8081", token: "vault:admin"}
data_dir: state
vault: {key_file: /etc/bulkhead/vault.key}
sandbox: {backend: auto, allow_emulation: false, lifecycle: ephemeral}
forges:
  - name: main
    kind: gitea
    url: https://git.example.org
    token: vault:main-token
    webhook_secret: vault:main-hook
"""


def config(tmp_path, action, text, name="settings.yml"):
    path = tmp_path / name
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return bulkhead("config", action, path)


def test_defaults_are_filled_in_and_fit_the_published_schema(tmp_path):
    settings = json.loads(config(tmp_path, "show", COMPLETE).stdout)
    assert settings["cache_dir"] == str(tmp_path / "state" / "cache")
    assert settings["forges"][0]["check_name"] == "Bulkhead"
    jsonschema.validate(settings, json.loads(bulkhead("config", "schema").stdout))


@pytest.mark.parametrize("old, new, message", [
    ("webhook_secret", "webhok_secret",
     ":11: unknown key 'webhok_secret' in forges[0]; did you mean 'webhook_secret'?"),
    ("data_dir", "datadir", ":3: unknown key 'datadir'; did you mean 'data_dir'?"),
    ("kind: gitea", "kind: gitae", ":8: forges[0].kind cannot be 'gitae'; did you mean 'gitea'?"),
    ("    kind: gitea\n", "", ":7: forges[0] needs the key 'kind'"),
    ("false", "perhaps", ":5: sandbox.allow_emulation must be true or false"),
    ("data_dir: state", "locked: [gaet]", ":3: locked: 'gaet' is not a repository's setting"),
    ("vault:main-token", "plain-t0ken", ":10: forges[0].token must be a reference"),
])
def test_an_error_names_the_file_the_line_and_the_cure(tmp_path, old, new, message):
    done = config(tmp_path, "check", COMPLETE.replace(old, new))
    assert done.returncode == 2
    assert "settings.yml" + message in done.stderr
    assert "plain-t0ken" not in done.stderr


@pytest.mark.parametrize("old, new, message", [
    ("https://git", "git", "forge main: url"),
    ("    url: https://git.example.org\n", "", "url is required"),
    ("    token: vault:main-token\n", "", "token is required"),
    ("127.0.0.1:8081", "127.0.0.1:8080", "cannot listen on both"),
    ("127.0.0.1:8081", ":8080", "cannot listen on both"),
    ("127.0.0.1:8080", "127.0.0.1:80800", "a port up to 65535"),
    ("127.0.0.1:8080", "http://127.0.0.1:8080", "not a URL"),
    ("forges:", "database: postgresql://me:pw@127.0.0.1/a\nforges:", "holds a password"),
    ("forges:", "model: {url: api.example.org/v1, name: m}\nforges:", "url"),
    ("forges:", "egress: {grants: {agents: behavior, hosts: '*.example.org'}}\nforges:",
     "not an exact host name"),
])
def test_check_refuses_what_serve_refuses(tmp_path, old, new, message):
    checked = config(tmp_path, "check", COMPLETE.replace(old, new))
    assert checked.returncode == 2 and message in checked.stderr
    assert bulkhead("serve", "--config", tmp_path / "settings.yml").stderr == checked.stderr


@pytest.mark.parametrize("spelling", [
    "\ufeffignore:\r\n  - docs/**\r\ndrafts: true\r\n",
    "---\nignore: docs/**\ndrafts: Yes\nrules:\n",
    "ignore: [docs/**]\ndrafts: 'true'\n".encode("utf-16"),
])
def test_files_as_people_save_them_read_the_same(tmp_path, spelling):
    plain = config(tmp_path, "show", "ignore: [docs/**]\ndrafts: true\n")
    assert json.loads(plain.stdout)["ignore"] == ["docs/**"]
    assert config(tmp_path, "show", spelling).stdout == plain.stdout


def test_without_a_home_the_cache_is_a_private_temporary_folder(repo, tmp_path):
    def run():
        return bulkhead("review", "--repo", repo.path, "--agents", "bloat", *NATIVE, env={
            "XDG_CACHE_HOME": "", "HOME": os.devnull, "TMPDIR": str(tmp_path)})

    repo.change({}, {"README": "A shop.\n"})
    spare = tmp_path / f"bulkhead-{os.geteuid()}"
    assert run().returncode == 0 and (spare / "repositories").is_dir()
    spare.chmod(0o777)
    assert run().returncode == 2
    spare.chmod(0o700)
    spare.symlink_to(spare.rename(tmp_path / "elsewhere"))
    assert run().returncode == 2


def review_with(repo, tmp_path, own, operator="", name=".bulkhead.yml"):
    repo.change({name: own}, {"app/a.py": SQL_INJECTION, "old/b.py": SQL_INJECTION})
    (tmp_path / "operator.yml").write_text(operator)
    return review(repo, "--agents", "security", "--config", tmp_path / "operator.yml")


def grades(report):
    return {f["path"]: (f["severity"], f["summary_only"]) for f in report["findings"]}


def test_rules_layer_from_operator_to_repository_to_path(repo, tmp_path):
    own = f"rules: {{{RULE}: medium}}\npaths: {{match: old, rules: {{security/*: summary}}}}"
    report = review_with(repo, tmp_path, own, "defaults: {rules: {security/*: off}}",
                         name=".bulkhead.yaml")
    assert grades(report) == {"app/a.py": ("medium", False), "old/b.py": ("medium", True)}


def test_locked_keys_hold(repo, tmp_path):
    own = "ignore: app\nrules: {'*': off}\npaths: {match: old, rules: {security/*: off}}"
    operator = f"locked: [ignore, rules.security/*]\ndefaults: {{rules: {{{RULE}: critical}}}}"
    report = review_with(repo, tmp_path, own, operator)
    assert grades(report) == {"app/a.py": ("critical", False), "old/b.py": ("critical", False)}


def test_ignored_files_are_listed_as_not_covered(repo, tmp_path):
    report = review_with(repo, tmp_path, "ignore: old/**")
    assert list(grades(report)) == ["app/a.py"]
    assert report["skipped"] == [
        {"path": "old/b.py", "reason": "ignored by the settings", "blocking": False}]


def test_a_change_cannot_set_its_own_review(repo):
    repo.change({}, {".bulkhead.yml": "ignore: '**'\nagents: bloat", "a.py": SQL_INJECTION})
    assert findings(review(repo), RULE)


def test_settings_come_from_the_tip_of_the_target(repo):
    repo.change({}, {"a.py": SQL_INJECTION})
    repo.git("checkout", "-q", "main")
    repo.commit({".bulkhead.yml": f"rules: {{{RULE}: off}}"})
    assert not findings(review(repo, "--head", "change"), RULE)


def test_broken_files_are_reported_with_their_line(repo):
    repo.change({".bulkhead.yml": "drafts: no\nignor: a"},
                {".bulkhead.yml": "agents: [blot]", "a.py": SQL_INJECTION})
    report = review(repo)
    on_target, proposed = report["settings_problems"]
    assert on_target["message"].startswith(".bulkhead.yml:2: unknown key 'ignor'")
    assert proposed["in_change"] and "did you mean 'bloat'" in proposed["message"]
    assert findings(report, RULE)


@pytest.mark.parametrize("own, gates, status", [
    ("gate: {enabled: true}\nignor: a", True, "clean"),
    ("gate: {enabled: true, severity: hgih}\nagents: [bloat, blot]", True, "clean"),
    ("gaet: {enabled: true}", True, "clean"),
    ("gate: {enabeld: true}", True, "clean"),
    ("gate: true", True, "clean"),
    ("gate: {enabled: false, severity: hgih}", False, "clean"),
    ("ignor: a", False, "clean"),
    ("gate:\n\tenabled: true", True, "incomplete"),
    ("- gate", True, "incomplete"),
    ("ignore: [", False, "incomplete"),
])
def test_a_mistake_opens_no_gate(repo, own, gates, status):
    repo.change({".bulkhead.yml": own}, {"README": "A shop.\n"})
    report = review(repo, "--agents", "bloat")
    assert report["settings_problems"]
    assert (report["settings"]["gate"]["enabled"], report["status"]) == (gates, status)


def test_valid_items_hold_and_an_exclamation_mark_takes_files_back(repo, tmp_path):
    report = review_with(repo, tmp_path, "ignore:\n  - '*.py'\n  - a, b\n  - !app/*.py")
    assert list(grades(report)) == ["app/a.py"] and len(report["settings_problems"]) == 1


@pytest.mark.parametrize("text, message", [
    ("ignore: legacy/, docs/", "ignore looks like several patterns"),
    ("ignore: legacy/ docs/", "several patterns"),
    ("ignore: |\n  legacy\n  docs", "several patterns"),
    ("ignore: '*.{js,ts}'", "list each choice"),
    ("ignore: docs\\old", "separate folders with /"),
    ("branches:\n  only: main, next", "several patterns"),
    ("authors: {only: '!bob'}", "cannot start with !"),
])
def test_a_setting_that_would_do_nothing_is_refused(tmp_path, text, message):
    done = config(tmp_path, "check", text)
    assert done.returncode == 2 and message in done.stderr


@pytest.mark.parametrize("text, message", [
    (YAML_BOMB, "aliases expand to too much"), ("a: " + "[" * 100_000, "nested too deeply"),
], ids=["aliases", "nesting"])
def test_files_that_would_exhaust_the_reader_are_refused(repo, tmp_path, text, message):
    done = config(tmp_path, "check", text)
    assert done.returncode == 2 and message in done.stderr
    repo.change({".bulkhead.yml": text}, {".bulkhead.yml": "\n\n" + text, "a.py": SQL_INJECTION})
    report = review(repo, "--agents", "security")
    assert [message in problem["message"] for problem in report["settings_problems"]] == [True] * 2
    assert findings(report, RULE)
