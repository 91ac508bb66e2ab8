"""Fetching into a mirror, from servers that these tests start."""
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from support.git_probe import failure, probe, snapshot
from support.git_server import TOKEN, git_server, proxy_server, tls13_only

PULL = "refs/pull/1/head"


def push(repo, files):
    """Only the pull request's ref holds the commit, as with a fork."""
    head = repo.commit(files)
    repo.git("update-ref", PULL, head)
    return head


@pytest.fixture
def origin(repo):
    repo.commit({"a.txt": "1\n", "bulk.bin": os.urandom(200_000)})
    repo.git("checkout", "-q", "--detach")
    push(repo, {"a.txt": "2\n"})
    return repo


@pytest.fixture
def server(origin):
    with git_server(origin) as running:
        yield running


@pytest.fixture
def ask(server, tmp_path):
    return {"cache": tmp_path / "cache", "url": f"http://127.0.0.1:{server.server_port}/repo.git",
            "user": "bot", "token": TOKEN, "target_branch": "main", "head_ref": PULL}


def test_fetches_are_incremental(origin, server, ask):
    first = snapshot(**ask)
    assert first["head"]["a.txt"]["text"] == "2\n" and server.sent > 200_000
    server.sent = 0
    head = push(origin, {"b.txt": "3\n"})
    second = snapshot(**ask, head_id=head)
    assert second["pack_reused"] and list(second["changes"]) == ["a.txt", "b.txt"]
    assert server.sent < 5000
    server.requests.clear()
    again = snapshot(**ask, head_id=first["head_id"], target_id=first["target_id"])
    assert again["changes"] == first["changes"] and not server.requests
    assert not any(TOKEN.encode() in path.read_bytes()
                   for path in ask["cache"].rglob("*") if path.is_file())


def test_a_force_push_and_a_pinned_target(origin, ask):
    old = snapshot(**ask)
    origin.git("checkout", "-q", "main")
    tip = origin.commit({"c.txt": "main moved\n"})
    origin.git("checkout", "-q", "--detach")
    push(origin, {"d.txt": "rewritten\n"})
    seen = snapshot(**ask)
    assert seen["base_id"] == tip and list(seen["changes"]) == ["d.txt"]
    assert snapshot(**ask, target_id=old["target_id"])["target_id"] == old["target_id"]


def test_late_and_stale_refs_are_retryable(origin, ask):
    assert "does not list" in failure(kind="unavailable", **ask | {"head_ref": "refs/pull/2/head"})
    head = origin.commit({"late.txt": "1\n"})
    assert head[:12] in failure(kind="unavailable", head_id=head, **ask)
    origin.git("update-ref", PULL, head)
    assert snapshot(**ask, head_id=head)["head_id"] == head


def test_refusals_and_outages(server, ask):
    failure(kind="denied", **ask | {"token": "wrong"})
    failure(kind="not_found", **ask | {"url": ask["url"].replace("repo", "other")})
    failure(kind="input", **ask | {"head_ref": "refs/*:refs/*"})
    failure(kind="input", **ask | {"head_id": "main"})
    failure(kind="input", **ask | {"url": "file:///absent"})
    server.fault = lambda request: request.answer(429, headers={"Retry-After": "7"}) or True
    answer = probe(**ask)
    assert (answer["kind"], answer["retry_after_ms"]) == ("unavailable", 7000)
    server.fault = lambda request: request.answer(200, b"<html>Sign in</html>") or True
    assert "smart HTTP" in failure(kind="input", **ask)
    server.fault = None
    for spoil in (lambda kind, body: body[:50_000], lambda kind, body: b"rubbish" * 9,
                  lambda kind, body: body[:50_000] + b"damage" + body[50_006:]):
        server.spoil = spoil
        failure(kind="unavailable", **ask)
    server.spoil = lambda kind, body: body + b"x" * (2 << 20)
    assert "limits.fetch_mb" in failure(kind="limit", limits={"fetch_mb": 1}, **ask)
    server.spoil = lambda kind, body: body
    assert snapshot(**ask)["changes"]


def test_a_silent_server_costs_only_the_deadline(server, ask):
    release = threading.Event()
    server.fault = lambda request: release.wait()
    assert "limits.git_seconds" in failure(kind="timeout", limits={"git_seconds": 1}, **ask)
    server.fault = None
    release.set()
    assert snapshot(**ask)["changes"]


def test_the_token_goes_to_no_other_origin(origin, server, ask):
    with git_server(origin) as other:
        elsewhere = f"127.0.0.1:{other.server_port}"
        server.fault = lambda request: request.answer(
            302, headers={"Location": f"http://{elsewhere}{request.path}"}) or True
        assert "redirects" in failure(kind="input", **ask)
        failure(kind="input", **ask | {"url": f"http://forge@{elsewhere}/repo.git"})
        assert not other.requests
        server.fault = None
        snapshot(**ask)
        [mirror] = ask["cache"].glob("repositories/*/mirror/refs/tips/head-*")
        (mirror.parents[2] / "config").write_text(
            f'[url "http://{elsewhere}/repo.git"]\n\tinsteadOf = {ask["url"]}\n')
        snapshot(**ask)
        assert not other.requests


def test_tls_1_3_with_a_private_authority_and_a_proxy(origin, ask, tmp_path):
    context, certificate = tls13_only(tmp_path)
    with git_server(origin, context) as secure, proxy_server(secure.server_port) as proxy:
        address = f"localhost:{secure.server_port}"
        ask["url"] = f"https://{address}/repo.git"
        assert "certificate" in failure(kind="denied", **ask)
        ask |= {"ca_file": certificate, "proxy": f"http://127.0.0.1:{proxy.server_port}"}
        assert snapshot(**ask, no_proxy="localhost")["changes"] and not proxy.requests
        assert snapshot(**ask)["changes"]
        assert set(proxy.requests) == {(address, None)}
        failure(kind="denied", **ask | {"url": ask["url"].replace("localhost", "127.0.0.1")})


def test_many_scans_share_one_mirror(origin, server, ask):
    for n in range(6):
        origin.git("update-ref", f"refs/pull/{n + 2}/head", origin.commit({"n.txt": f"{n}\n"}))
    with ThreadPoolExecutor(6) as pool:
        seen = list(pool.map(lambda n: snapshot(**ask | {"head_ref": f"refs/pull/{n + 2}/head"}),
                             range(6)))
    assert [one["head"]["n.txt"]["text"] for one in seen] == [f"{n}\n" for n in range(6)]
    assert server.sent < 2 * 200_000


def zero_the_middle(data):
    return data[:30] + bytes(len(data) - 50) + data[-20:]


@pytest.mark.parametrize("files, spoil", [
    ("objects/pack/*.pack", zero_the_middle),
    ("objects/pack/*.pack", lambda data: data[:100]),
    ("objects/pack/*.pack", lambda data: b""),
    ("objects/pack/*.pack", None),
    ("objects/pack/*.idx", zero_the_middle),
    ("objects/pack/*.idx", lambda data: data[:1100]),
    ("objects/pack/*.idx", None),
    ("objects/pack/*", None),
    ("refs/tips/*", lambda data: b"rubbish"),
    ("HEAD", lambda data: b""),
    ("../packs/*", lambda data: data.replace(b"1\n", b"9\n")),
])
def test_a_damaged_cache_heals_at_once(origin, ask, files, spoil):
    snapshot(**ask)
    [mirror] = ask["cache"].glob("repositories/*/mirror")
    for path in list(mirror.glob(files)):
        path.chmod(0o600)
        path.write_bytes(spoil(path.read_bytes())) if spoil else path.unlink()
    push(origin, {"b.txt": "3\n"})
    seen = snapshot(**ask)
    assert list(seen["changes"]) == ["a.txt", "b.txt"] and seen["base"]["a.txt"]["text"] == "1\n"


def test_an_outage_costs_no_mirror(server, ask):
    snapshot(**ask)
    server.fault = lambda request: request.answer(503) or True
    failure(kind="unavailable", **ask)
    assert list(ask["cache"].glob("repositories/*/mirror/objects/pack/*.pack"))


def test_small_git_packs_are_merged(origin, ask):
    snapshot(**ask)
    [folder] = ask["cache"].glob("repositories/*/mirror/objects/pack")
    for n in range(50):
        blob = origin.git("hash-object", "-w", "--stdin", stdin=str(n))
        origin.git("pack-objects", "-q", folder / "pack", stdin=blob + "\n")
    push(origin, {"b.txt": "3\n"})
    assert list(snapshot(**ask)["changes"]) == ["a.txt", "b.txt"]
    assert len(list(folder.glob("*.pack"))) == 1
    assert origin.git("--git-dir", folder.parents[1], "cat-file", "-p", blob) == "49"
