"""`bulkhead review PR_URL` and `bulkhead replay`: real pull requests, with nothing posted."""

import json

import pytest

from forge import FAKES, FORGES, start_forge
from forge.network import Proxy, private_tls
from support.cli import NATIVE, bulkhead, findings
from support.forge_settings import connect

CLEAN = {"app.py": "print('hello')\n"}
UNUSED = {"tool.py": "import os\n\nprint('tool')\n"}
FOUND = [("bloat/unused-import", "tool.py", 1)]


def review(url, *args):
    return bulkhead("review", url, "--format", "json", "--agents", "bloat", *NATIVE, *args)


def found(done):
    assert done.returncode == 0, done.stderr
    return findings(json.loads(done.stdout))


@pytest.mark.parametrize("kind", FORGES)
def test_a_private_pull_request_is_reviewed_open_or_merged(kind, tmp_path):
    with start_forge(kind, tmp_path / "forge") as forge:
        pull = forge.create_repo("pull", CLEAN).open_pull(UNUSED, author="outsider", fork=True)
        config = connect(tmp_path, forge)
        assert found(review(f"{pull.url}/files?w=1#diff", "--config", config)) == FOUND
        pull.merge()
        assert found(review(pull.url, "--config", config)) == FOUND
        assert (pull.comments(), pull.threads(), pull.check()) == ([], [], None)

        stranger = review(pull.url)
        assert stranger.returncode == 2 and "give --config" in stranger.stderr


@pytest.mark.parametrize("kind", FAKES)
def test_a_public_pull_request_needs_no_settings(kind, tmp_path):
    with start_forge(kind, tmp_path) as forge:
        forge.public = True
        name = "group/shop" if kind == "gitlab" else "shop"
        pull = forge.create_repo(name, CLEAN).open_pull(UNUSED)
        assert found(review(pull.url)) == FOUND


def test_a_token_is_not_sent_to_a_forge_whose_address_only_starts_alike(tmp_path):
    with start_forge("gitea", tmp_path / "forge") as forge:
        pull = forge.create_repo("shop", CLEAN).open_pull(UNUSED)
        config = connect(tmp_path, forge, url=f"{forge.url}/ac")
        assert "not public" in review(pull.url, "--config", config).stderr
        assert [request.status for request in forge.requests] == [401]


def test_git_too_goes_through_a_proxy_to_a_private_ca_with_tls_13(tmp_path):
    tls, ca_file = private_tls(tmp_path)
    with start_forge("github", tmp_path / "forge", tls=tls) as forge, Proxy(forge.port) as proxy:
        pull = forge.create_repo("shop", CLEAN).open_pull(UNUSED)
        config = connect(tmp_path, forge, {"proxy": proxy.url}, proxy="vault:proxy",
                         ca_file=ca_file)
        done = review(pull.url, "--config", config, "--verbose")
        assert found(done) == FOUND and forge.client_ports == proxy.ports
        assert "ghs_" not in done.stderr and "proxy-password" not in done.stderr


def test_a_stale_ref_is_never_reviewed_in_the_heads_place(tmp_path):
    with start_forge("gitlab", tmp_path / "forge") as forge:
        forge.public = True
        pull = forge.create_repo("shop", CLEAN).open_pull({"note.txt": "x\n"})
        forge.freeze_refs()
        pull.push(UNUSED)
        stale = review(pull.url)
        assert stale.returncode == 2 and pull.head[:12] in stale.stderr
        forge.thaw_refs()
        assert found(review(pull.url)) == FOUND


@pytest.mark.parametrize("args, words", [
    (["review", "http://127.0.0.1/acme/shop"], "ends in /pull/N"),
    (["review", "http://127.0.0.1/acme/shop/pull/0"], "ends in /pull/N"),
    (["review", "http://127.0.0.1/pull/7"], "OWNER/NAME"),
    (["review", "ssh://127.0.0.1/acme/shop/pull/1"], "https://"),
    (["review", "http://127.0.0.1/acme/shop/pull/1", "--all"], "goes without"),
    (["replay"], "name one repository"),
    (["replay", "acme/shop"], "--config"),
    (["replay", "http://127.0.0.1/acme/shop"], "no forge in the settings"),
    (["replay", "acme/shop", "--last", "0"], "from 1 to"),
    (["replay", "acme/shop", "--format", "sarif"], "text or json"),
])
def test_bad_arguments_are_explained(args, words):
    done = bulkhead(*args)
    assert done.returncode == 2 and words in done.stderr


def test_replay_reports_each_pull_request_and_carries_on_past_a_failure(tmp_path):
    with start_forge("gitlab", tmp_path / "forge") as forge:
        repo = forge.create_repo("shop", CLEAN)
        repo.open_pull({"old.txt": "too old\n"})
        merged = repo.open_pull(UNUSED, title="Add a \x1b[2Jtool")
        merged.merge()
        broken = repo.open_pull({"note.txt": "x\n"})
        forge.fail("get_pull", 500, times=None, match=f"/merge_requests/{broken.number}")
        options = ["--config", connect(tmp_path, forge), "--agents", "bloat"]

        done = bulkhead("replay", "acme/shop", "--last", 2, *options)
        assert done.returncode == 2 and "\x1b" not in done.stdout and merged.url in done.stdout
        assert done.stdout.endswith("2 merge requests: 0 clean, 1 with findings, 0 incomplete, "
                                    "1 not reviewed\n     1  bloat/unused-import\n")

        done = bulkhead("replay", f"{forge.url}/acme/shop.git", "--last", 2, "--format", "json",
                        *options)
        failed, reviewed = json.loads(done.stdout)["pull_requests"]
        assert "HTTP 500" in failed["error"] and findings(reviewed["report"]) == FOUND
        assert {sent.method for sent in forge.requests if sent.operation != "git"} == {"GET"}
