"""`make install` and `make deb`: what is installed works with no checkout, and not as root."""

import json
import os
import pwd
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from forge import start_forge
from support.cli import bulkhead, findings, missing
from support.paths import BUILD, DEPS, ROOT


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def make(*args, folder=ROOT):
    """Takes this checkout's build as it is, since other tests are running it."""
    environment = {key: value for key, value in os.environ.items() if "MAKE" not in key}
    frozen = ["--assume-old=all"] if folder == ROOT else []
    run("make", "-C", folder, *frozen, *args, env=environment)


@pytest.fixture(scope="module")
def outside():
    """A folder that any user can reach, unlike pytest's."""
    with tempfile.TemporaryDirectory(prefix="bulkhead-install-") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.fixture(scope="module")
def package(outside):
    make("deb", f"DEB={outside}/bulkhead.deb", f"STAGE={outside}/stage")
    shutil.rmtree(outside / "stage")
    run("dpkg-deb", "--extract", outside / "bulkhead.deb", outside / "root")
    return outside / "root/usr"


class Operator:
    """A user other than root, who has set an installed Bulkhead up for a forge."""

    def __init__(self, prefix, home, forge):
        home.mkdir()
        self.options = {"cwd": "/", "env": {"PATH": "/usr/bin:/bin", "HOME": str(home)}}
        if os.getuid() == 0:
            nobody = pwd.getpwnam("nobody")
            os.chown(home, nobody.pw_uid, nobody.pw_gid)
            self.options.update(user=nobody.pw_uid, group=nobody.pw_gid, extra_groups=[])
        self.program, self.config = prefix / "bin/bulkhead", home / "bulkhead.yml"
        assert str(ROOT).encode() not in self.program.read_bytes()
        self.pull = forge.create_repo("shop", {"a.txt": "a\n"}).open_pull({"app.py": "import os\n"})
        run(self.program, "init", "--config", self.config, "--forge", "gitea", "--url", forge.url,
            "--token-file", "-", input=forge.token, **self.options)

    def review(self):
        """Gives the names of the VM templates that exist afterwards."""
        report = json.loads(run(self.program, "review", self.pull.url, "--config", self.config,
                                "--format", "json", "--agents", "bloat", **self.options))
        assert findings(report) == [("bloat/unused-import", "app.py", 1)]
        assert report["agents"][0]["sandbox"]["backend"] != "local"
        return {path.name for path in self.config.parent.glob("**/*.template")}


def test_the_package_reviews_a_pull_request_as_another_user_and_an_upgrade_keeps_its_data(
        package, outside, tmp_path):
    with start_forge("gitea", tmp_path) as forge:
        operator = Operator(package, outside / "home", forge)
        before = operator.review()
        # The kernel ignores padding after an initramfs, but the image is no longer the same.
        with open(package / "lib/bulkhead/initrd", "ab") as image:
            image.write(bytes(512))
        assert before and operator.review() - before


def test_a_clone_installs_and_reviews_a_pull_request_once_it_is_gone(outside, tmp_path):
    """It borrows this build's objects and downloads; `make test-install` borrows neither."""
    origin, clone = tmp_path / "origin.git", tmp_path / "clone"
    run("git", "init", "--bare", origin)
    git = ["git", "--git-dir", origin, "--work-tree", ROOT, "-c", "user.name=Test",
           "-c", "user.email=test@example.org"]
    run(*git, "add", "--all", cwd=ROOT)
    run(*git, "commit", "--message", "All that is not ignored", cwd=ROOT)
    run("git", "clone", origin.as_uri(), clone)
    borrowed = []
    if not os.environ.get("BULKHEAD_BUILD_AFRESH"):
        shutil.copytree(BUILD / "obj", clone / "build/obj", copy_function=shutil.copy)
        borrowed = [f"DEPS={DEPS}"]
    make("install", f"PREFIX={outside}/local", *borrowed, folder=clone)
    shutil.rmtree(clone)
    with start_forge("gitea", tmp_path / "forge") as forge:
        assert Operator(outside / "local", outside / "other-home", forge).review()


def test_the_package_declares_its_libraries_and_no_file_is_writable_by_others(package, outside):
    depends = run("dpkg-deb", "--field", outside / "bulkhead.deb", "Depends")
    assert all(name in depends for name in ("libgit2", "libmicrohttpd", "qemu-system-x86"))
    for line in run("dpkg-deb", "--contents", outside / "bulkhead.deb").splitlines():
        mode, owner, *_ = line.split()
        assert owner == "root/root" and mode[5] == mode[8] == "-" and mode[7] == "r"


def test_install_honours_prefix_and_destdir(tmp_path):
    staged = tmp_path / "with space"
    make("install", f"DESTDIR={staged}", "PREFIX=/opt/bulkhead")
    assert [path.name for path in staged.iterdir()] == ["opt"]
    root = staged / "opt/bulkhead"
    unit = (root / "lib/systemd/system/bulkhead.service").read_text()
    assert "ExecStart=/opt/bulkhead/bin/bulkhead serve" in unit and "User=bulkhead" in unit
    assert (root / "share/doc/bulkhead/forges/gitea.md").exists()
    assert run(root / "bin/bulkhead", "--version")


def test_systemd_accepts_the_unit(package, tmp_path):
    if not shutil.which("systemd-analyze"):
        missing("systemd")
    unit = tmp_path / "bulkhead.service"
    text = (package / "lib/systemd/system/bulkhead.service").read_text()
    unit.write_text(text.replace("=/usr/bin/", f"={package}/bin/"))
    done = subprocess.run(["systemd-analyze", "verify", "--man=no", unit], capture_output=True,
                          text=True)
    assert done.returncode == 0 and "bulkhead" not in done.stderr, done.stderr


def test_the_manual_and_the_completion_cover_every_command(package):
    commands = sorted(path.stem[4:] for path in (ROOT / "server/cli").glob("cmd_*.c"))
    [manual] = (package / "share/man/man1").iterdir()
    assert re.findall(r"^\.SS (.*)", manual.read_text(), re.MULTILINE) == commands

    def complete(*words):
        script = ('source "$1"; shift; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _bulkhead;'
                  'echo "${COMPREPLY[@]}"')
        completion = package / "share/bash-completion/completions/bulkhead"
        return run("bash", "-c", script, "-", completion, package / "bin/bulkhead", *words).split()
    assert complete("") == commands
    assert complete("review", "--f") == ["--fail-on", "--fix", "--format"]
    assert complete("review", "--format", "s") == ["sarif"]
    assert "set" in complete("secret", "")


def test_the_commented_settings_load_with_or_without_their_optional_lines(package, tmp_path):
    text = (package / "share/doc/bulkhead/bulkhead.yml").read_text()
    uncommented = re.sub(r"^# (?= *[a-z_]+:( |$))", "", text, flags=re.MULTILINE)
    assert "\nlocked:" in uncommented
    for variant in (text, uncommented):
        (tmp_path / "bulkhead.yml").write_text(variant)
        done = bulkhead("config", "check", "--config", tmp_path / "bulkhead.yml")
        assert done.returncode == 0, done.stderr
