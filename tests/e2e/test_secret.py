import os
import pty
import subprocess

import pytest

from support.cli import bulkhead, missing
from support.paths import BULKHEAD

VALUE = "marker-0b7d41c6e2"


@pytest.fixture
def config(tmp_path):
    (tmp_path / "settings.yml").write_text("data_dir: data\nvault: {key_file: keys/vault.key}\n")
    return tmp_path / "settings.yml"


def secret(config, *args, stdin=""):
    done = bulkhead("secret", *args, "--config", config, stdin=stdin)
    assert VALUE not in done.stdout + done.stderr
    return done


def names(config):
    return [line.split("\t")[0] for line in secret(config, "list").stdout.splitlines()]


def test_set_list_rotate_and_remove(config, tmp_path):
    key, store = tmp_path / "keys/vault.key", tmp_path / "data/vault.json"
    assert names(config) == [] and not key.exists()
    for name in ("token", "hook"):
        assert secret(config, "set", name, stdin=VALUE + "\n").returncode == 0
    assert names(config) == ["hook", "token"]
    assert [path.stat().st_mode & 0o777 for path in (key, store)] == [0o600, 0o600]
    assert VALUE not in store.read_text() and VALUE.encode().hex() not in store.read_text()

    old_key = key.read_text()
    assert secret(config, "rotate").returncode == 0
    assert old_key not in key.read_text()
    assert secret(config, "rm", "hook").returncode == 0
    assert names(config) == ["token"]
    key.write_text(old_key)
    assert "is not the key of the vault" in secret(config, "set", "x", stdin=VALUE).stderr


@pytest.mark.parametrize("args, stdin, message", [
    (["set", "token"], "\n", "the value is empty"),
    (["set", "token"], "a\0b", "NUL"),
    (["set", "token"], "x" * 70000, "reading the value"),
    (["set", "../token"], VALUE, "a secret's name is"),
    (["set", "token", VALUE], "", "a value is never an argument"),
    (["rm", "token"], "", "has no secret token"),
    (["rotate"], "", "there is no vault"),
    (["get", "token"], "", "expected set, list, rm or rotate"),
], ids=range(8))
def test_mistakes_are_explained(config, args, stdin, message):
    done = secret(config, *args, stdin=stdin)
    assert done.returncode == 2 and message in done.stderr
    assert names(config) == []


def test_writers_at_once_lose_nothing(config):
    writers = [subprocess.Popen([BULKHEAD, "secret", "set", f"name{n}", "--config", config],
                                stdin=subprocess.PIPE, stderr=subprocess.DEVNULL) for n in range(6)]
    for writer in writers:
        writer.stdin.write(VALUE.encode())
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0] * 6
    assert len(names(config)) == 6 and secret(config, "rotate").returncode == 0


def test_a_typed_value_is_not_shown(config):
    ours, theirs = pty.openpty()
    process = subprocess.Popen([BULKHEAD, "secret", "set", "typed", "--config", config],
                               stdin=theirs, stderr=theirs)
    shown = os.read(ours, 1000)
    os.write(ours, VALUE.encode() + b"\n")
    while b"saved" not in shown:
        shown += os.read(ours, 1000)
    assert process.wait() == 0 and VALUE.encode() not in shown


def test_root_leaves_the_vault_to_the_service(config, tmp_path):
    if os.geteuid() != 0:
        missing("root, to give files away")
    (tmp_path / "data").mkdir()
    os.chown(tmp_path / "data", 4242, 4242)
    secret(config, "set", "token", stdin=VALUE)
    secret(config, "rotate")
    assert {path.stat().st_uid for path in tmp_path.glob("*/vault.*")} == {4242}
    assert (tmp_path / "keys").stat().st_mode & 1
