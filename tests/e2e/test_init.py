"""`bulkhead init`, unattended and at a terminal."""

import hashlib
import html
import io
import os
import pty
import re
import subprocess
import tarfile
import urllib.error
import urllib.request
from urllib.parse import urlencode

import pytest
import yaml

from forge import start_forge
from forge.client import Client, Inbox
from forge.github import APP_ID, app_key, pem
from forge.real_gitea import poll
from forge.server import Reply, Site, route
from support.cli import NATIVE, bulkhead
from support.paths import BULKHEAD

PUBLIC = "https://bulkhead.example.org"
HOOK = f"{PUBLIC}/webhooks/main"
FILES = {"a.txt": "a\n"}


@pytest.fixture
def config(tmp_path):
    return tmp_path / "etc" / "bulkhead.yml"


def init(config, *args, stdin="", ok=True):
    done = bulkhead("init", "--config", config, *args, stdin=stdin)
    assert done.returncode == (0 if ok else 2), done.stderr
    return done


def connect(config, forge, *args, owner="acme", public=PUBLIC, hook_token=None, ok=True):
    (config.parents[1] / "owner").write_text(hook_token or forge.owner_token)
    return init(config, "--forge", forge.kind, "--url", forge.url, "--token-file", "-",
                "--public-url", public, "--owner", owner,
                "--hook-token-file", config.parents[1] / "owner", *args,
                stdin=f"{forge.token}\n", ok=ok)


def can_review(config, pull):
    done = bulkhead("review", pull.url, "--config", config, "--agents", "bloat", *NATIVE)
    return done.returncode == 0


def stored(config):
    return [line.split()[0] for line in
            bulkhead("secret", "list", "--config", config).stdout.splitlines()]


def test_settings_and_a_key_are_made_once(config):
    assert "admin token" in init(config, "--listen", "127.0.0.1:9000").stdout
    text, key = config.read_text(), config.with_name("vault.key")
    assert yaml.safe_load(text)["listen"] == "127.0.0.1:9000" and stored(config) == ["admin"]
    assert key.stat().st_mode & 0o077 == 0
    before = key.read_bytes(), (config.parent / "data/vault.json").read_bytes()
    assert init(config).stdout == ""
    assert "edit it there" in init(config, "--listen", ":1", ok=False).stderr
    assert config.read_text() == text
    assert (key.read_bytes(), (config.parent / "data/vault.json").read_bytes()) == before


@pytest.mark.parametrize("kind, holder", [("github-token", "orgs/acme"), ("gitlab", "groups/acme"),
                                          ("gitea", "orgs/acme")])
def test_a_forge_is_connected_with_one_hook_however_often_it_is_run(kind, holder, config, tmp_path):
    with start_forge(kind, tmp_path / "forge") as forge:
        pull = forge.create_repo("shop", FILES).open_pull({"b.txt": "b\n"})
        outputs = [connect(config, forge) for _ in range(2)]
        [hook] = forge.hooks
        fields = hook.get("config", hook)
        assert (hook["holder"], fields["url"]) == (holder, HOOK)
        assert stored(config) == ["admin", "main-hook", "main-token"] and can_review(config, pull)
        shown = config.read_text() + "".join(done.stdout + done.stderr for done in outputs)
        for secret in (forge.token, forge.owner_token, fields.get("secret") or fields["token"]):
            assert secret not in shown


def test_free_gitlab_gets_a_signed_hook_on_each_project_in_subgroups_too(config, tmp_path):
    with start_forge("gitlab", tmp_path / "forge") as forge:
        forge.tier = "free"
        forge.create_repo("shop", FILES), forge.create_repo("team/api", FILES)
        assert "again after adding a project" in connect(config, forge, "--signed-hooks").stderr
        connect(config, forge, owner="acme/team/api")
        assert [hook["holder"] for hook in forge.hooks] == ["projects/acme/shop",
                                                            "projects/acme/team/api"]
        assert all(re.fullmatch("whsec_.{43}=", hook["signing_token"]) for hook in forge.hooks)


def test_a_real_giteas_organisation_hook_covers_a_later_repository(config, tmp_path):
    with start_forge("real-gitea", tmp_path / "forge") as forge, Inbox() as inbox:
        token = forge.create_token("operator", ["write:organization"])
        public = inbox.url.removesuffix("/webhooks/main")
        for _ in range(2):
            connect(config, forge, public=public, hook_token=token)
        assert len(forge.api("GET", "/orgs/acme/hooks")) == 1
        pull = forge.create_repo("later", FILES).open_pull({"b.txt": "b\n"})
        pull.comment("/bulkhead help")
        pull.approve()
        pull.push({"c.txt": "c\n"})
        wanted = {"pull_request", "pull_request_comment", "pull_request_review_approved",
                  "pull_request_sync"}
        poll(lambda: wanted <= {d.headers["X-Gitea-Event-Type"] for d in inbox.received}, "hooks")
        assert all(len(d.headers["X-Gitea-Signature"]) == 64 for d in inbox.received)


def test_a_wrong_token_adds_nothing_and_a_refused_hook_can_be_retried(config, tmp_path):
    with start_forge("gitea", tmp_path / "forge") as forge:
        forge.create_repo("shop", FILES)
        done = init(config, "--forge", "gitea", "--url", forge.url, "--token-file", "-",
                    stdin="wrong-token", ok=False)
        assert "401" in done.stderr and "forges" not in config.read_text()
        assert stored(config) == ["admin"]
        refused = connect(config, forge, hook_token=forge.token, ok=False)
        assert "--hook-token-file" in refused.stderr
        connect(config, forge)
        assert len(forge.hooks) == 1
        assert "--name" in init(config, "--forge", "gitlab", ok=False).stderr


@pytest.mark.parametrize("forges", [
    "", "forges: []  # none yet\n",
    "forges:\n# The old one.\n- name: old\n  kind: gitlab\n  token: vault:old\n",
    "forges:\r\n    - {name: old, kind: gitlab, token: 'vault:old'}\r\n"])
def test_an_edited_file_keeps_its_comments_and_forges(forges, config, tmp_path):
    config.parent.mkdir()
    before = f"# Ours.\n{forges}data_dir: data  # beside this file"
    config.write_bytes(before.encode())
    config.chmod(0o604)
    with start_forge("gitea", tmp_path / "forge") as forge:
        forge.create_repo("shop", FILES)
        connect(config, forge, "--name", "123")
    after = config.read_text()
    names = [entry["name"] for entry in yaml.safe_load(after)["forges"]]
    assert names == ["123"] + ["old"] * ("old" in forges)
    assert re.findall("#.*", after) == re.findall("#.*", before.replace("\r", ""))
    assert config.stat().st_mode & 0o777 == 0o604


def test_a_file_that_cannot_be_edited_safely_is_left_alone(config, tmp_path):
    config.parent.mkdir()
    config.write_text('{"data_dir": "data"}')
    with start_forge("gitea", tmp_path / "forge") as forge:
        done = connect(config, forge, ok=False)
    assert "token: vault:main-token" in done.stdout and "yourself" in done.stderr
    assert config.read_text() == '{"data_dir": "data"}' and not list(config.parent.glob("*.new"))


def test_a_github_app_is_created_through_the_browser(config, tmp_path):
    browser = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with start_forge("github", tmp_path / "forge") as forge, subprocess.Popen(
            [BULKHEAD, "init", "--config", config, "--forge", "github", "--url", forge.url,
             "--owner", "acme", "--public-url", PUBLIC, "--app-name", "Ours \"<&>"],
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            text=True) as process:
        try:
            url = next(line.strip() for line in process.stdout if "?state=" in line)
            with pytest.raises(urllib.error.HTTPError, match="404"):
                browser.open(url.split("?")[0] + "?state=guess&code=planted")
            page = browser.open(url).read().decode()
            action, manifest = map(html.unescape, re.findall('(?:action|value)="([^"]*)"', page))
            assert action.startswith(f"{forge.url}/organizations/acme/settings/apps/new")
            landing = browser.open(action, urlencode({"manifest": manifest}).encode()).read()
            output = process.stdout.read()
            assert process.wait() == 0 and b"App is created" in landing, output
        finally:
            process.kill()

        assert "/installations/new" in output and "PRIVATE KEY" not in output + config.read_text()
        assert (forge.app_hook["url"], forge.app_hook["secret"]) == (HOOK, forge.webhook_secret)
        assert forge.granted["contents"] == "read"
        assert can_review(config, forge.create_repo("shop", FILES).open_pull({"b.txt": "b\n"}))
        forge.deliveries.clear()
        with Client() as client:
            assert {level for level, _, _ in client.connect(forge).health()} == {"ok"}


def test_an_existing_app_gets_our_hook(config, tmp_path):
    with start_forge("github", tmp_path / "forge") as forge:
        init(config, "--forge", "github", "--url", forge.url, "--public-url", PUBLIC,
             "--app-id", APP_ID, "--key-file", "-", stdin=pem(app_key()))
        assert forge.app_hook["url"] == HOOK and len(forge.app_hook["secret"]) == 64


def test_at_a_terminal_it_asks_and_hides_tokens(config, tmp_path):
    with start_forge("gitea", tmp_path / "forge") as forge:
        forge.create_repo("shop", FILES)
        terminal, far_end = pty.openpty()
        with subprocess.Popen([BULKHEAD, "init", "--config", config], stdin=far_end,
                              stdout=far_end, stderr=far_end, start_new_session=True,
                              env=os.environ | {"PATH": str(tmp_path)}) as process:
            os.close(far_end)
            screen = b""
            try:
                for prompt, answer in [("data]: ", ""), ("8080]: ", ""), ("yet): ", " gitea "),
                                       ("address: ", forge.url), ("Bulkhead: ", PUBLIC),
                                       ("review: ", "acme"), ("posts (not shown): ", forge.token),
                                       ("same (not shown): ", forge.owner_token),
                                       ("(y/n) [n]: ", "y"), ("service.\r\n", None)]:
                    while not screen.endswith(prompt.encode()):
                        screen += os.read(terminal, 1)
                    if answer is not None:
                        os.write(terminal, f"{answer}\n".encode())
                assert process.wait() == 0
            finally:
                process.kill()
                os.close(terminal)
        assert forge.token.encode() not in screen and b"admin token, shown only now" in screen
        assert b"VMs will run on QEMU" in screen and b"--firecracker-sha256" in screen
        assert yaml.safe_load(config.read_text())["registries"] == {"allow": True}
        assert forge.hooks[0]["config"]["url"] == HOOK


class Releases(Site):
    archive = b""

    @route("GET", "/release.tgz", "redirect")
    def redirect(self, request):
        return Reply(302, None, {"Location": f"{self.url}/storage"})

    @route("GET", "/storage", "download")
    def download(self, request):
        return Reply(200, self.archive)


def release(**members):
    with io.BytesIO() as archive:
        with tarfile.open(fileobj=archive, mode="w:gz") as tar:
            for name, content in members.items():
                member = tarfile.TarInfo(f"release-v1.16.1-x86_64/{name}")
                member.size = len(content)
                tar.addfile(member, io.BytesIO(content))
        return archive.getvalue()


def test_firecracker_is_installed_only_when_its_digest_matches(config):
    program = os.urandom(1_500_000)
    installed = config.parent / "data/bin/firecracker"
    init(config)
    config.write_text(config.read_text() + "sandbox:\n    backend: auto\n")
    site = Releases()

    def fetch(archive, digest=True, ok=False):
        site.archive = archive
        pin = ["--firecracker-sha256", hashlib.sha256(archive).hexdigest()] * digest
        return init(config, "--firecracker-url", f"{site.url}/release.tgz", *pin, ok=ok).stderr
    try:
        good = release(**{"firecracker-v1.16.1-x86_64.debug": b"symbols",
                          "jailer-v1.16.1-x86_64": b"jailer",
                          "firecracker-v1.16.1-x86_64": program})
        pinned = fetch(good, digest=False)
        assert "nothing was installed" in pinned and "no more security fixes" in pinned
        assert "not a whole" in fetch(good[:-100])
        assert "holds no" in fetch(release(LICENSE=b"text"))
        site.fail("download", 503)
        assert "HTTP 503" in fetch(good) and not installed.exists()
        for _ in range(2):
            assert "security fixes" not in fetch(good, ok=True)
    finally:
        site.stop()
    assert installed.read_bytes() == program and os.access(installed, os.X_OK)
    assert yaml.safe_load(config.read_text())["sandbox"] == {"backend": "auto",
                                                             "firecracker": str(installed)}


@pytest.mark.parametrize("kind", ["gitea", "gitlab"])
def test_init_and_doctor_suggest_the_linters_that_fit(tmp_path, config, kind):
    with start_forge(kind, tmp_path / "forge") as forge:
        forge.create_repo("shop", {"a.py": "a = 1\n", "a.sh": "true\n", ".yamllint": "{}\n"})
        assert "`linters: [ruff, shellcheck, yamllint]`" in connect(config, forge).stderr
        with config.open("a") as file:
            file.write("linters: [ruff]\nsandbox: {qemu: /absent, firecracker: /absent}\n")
        assert "`linters: [shellcheck, yamllint]`" in bulkhead("doctor", "--config", config).stdout
