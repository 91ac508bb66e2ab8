"""The service's listeners, its start and its stop."""
import contextlib
import http.client
import json
import re
import select
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from forge import start_forge
from support.service import ADMIN_TOKEN, PATIENCE, Service, request, wait_until
from support.serving import (FAULTY, ONE_AGENT, START, assert_no_file_left, assert_posted_once,
                             hooks_lost, reached, scans, serving)

LIMIT = 25 << 20
HEAD = b"POST /webhooks/main HTTP/1.1\r\nHost: x\r\nContent-Length: %d\r\n\r\n" % LIMIT


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("serve"), **ONE_AGENT) as service:
        yield service


def post(service, body, event="pull_request", **changes):
    headers = service.forge.hook_headers(event, body) | changes
    return request(service.address, "POST", "/webhooks/main", body, headers)


def stored(service):
    return service.query("SELECT COUNT(*) AS n FROM deliveries")[0]["n"]


def test_a_webhook_becomes_one_review_from_three_vms(tmp_path):
    with serving(tmp_path) as service:
        pull = service.repo.open_pull(FAULTY)
        review = service.wait_reviewed(pull)
        assert_posted_once(pull)
        assert_no_file_left(service)
        assert (review["state"], review["status"]) == ("waiting", "findings")
        assert "architecture/cycle" in [finding["rule"] for finding in review["report"]["findings"]]
        assert len({agent["sandbox"]["nonce"] for agent in review["report"]["agents"]}) == 4
        assert {event["data"]["agent"] for event in service.events("vm.start")} == {
            "security", "bloat", "architecture", "correctness"}
    written = [path.read_bytes() for path in service.folder.rglob("*") if path.is_file()]
    for secret in [ADMIN_TOKEN, *service.forge.secrets().values()]:
        assert not any(secret.encode() in content for content in written)


def test_only_known_paths_and_methods_are_served(service):
    assert request(service.address, "GET", "/healthz") == (200, {"status": "ok"})
    assert request(service.address, "HEAD", "/healthz")[0] == 200
    assert request(service.address, "GET", "/webhooks/main")[0] == 405
    assert request(service.address, "POST", "/webhooks/other", b"{}")[0] == 404
    assert request(service.address, "GET", "/api/v1/reviews")[0] == 404


def test_bad_deliveries_are_refused_with_a_reason_and_not_stored(service):
    before = stored(service)
    status, problem = post(service, b"{", **{"X-Hub-Signature-256": "sha256=" + "0" * 64})
    assert status == 401 and "signature" in problem["detail"].lower()
    for body in [b"{", b"", b"\xff\xfe", b'{"action": "opened"}', b"[" * 100_000]:
        status, problem = post(service, body)
        assert status == 400 and problem["detail"], body[:20]
    assert stored(service) == before
    assert "refused a webhook for main" in service.log
    assert post(service, b'{"zen": "Hello"}', "ping")[0] == 202


def test_a_flood_of_wrong_signatures_is_counted_and_hardly_logged(service):
    before = service.log.count("refused a webhook")
    for _ in range(100):
        assert post(service, b"{}", **{"X-Hub-Signature-256": "sha256=" + "0" * 64})[0] == 401
    assert 0 < service.log.count("refused a webhook") - before <= 60
    assert re.search(r'webhooks_total\{status="401"\} 1\d\d', service.admin("/metrics")[1])


def test_oversized_headers_get_431(service):
    assert post(service, b"{}", "ping", Padding="x" * 30_000)[0] == 202
    # With no body, since the server may hang up before one is written.
    assert post(service, b"", "ping", Padding="x" * 33_000)[0] == 431


@pytest.mark.parametrize("chunked", [False, True])
def test_an_oversized_body_gets_413(service, chunked):
    body = b" " * (LIMIT + 1)
    headers = service.forge.hook_headers("ping", body)
    status, problem = request(service.address, "POST", "/webhooks/main",
                              iter([body]) if chunked else body, headers)
    assert status == 413 and str(LIMIT) in problem["detail"]
    assert post(service, b"{}".ljust(LIMIT), "ping")[0] == 202


def connect(service, opening):
    """A client that sends `opening`, and has hardly any room for answers."""
    client = socket.socket()
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1)
    client.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 100)
    host, port = service.address.split(":")
    with contextlib.suppress(ConnectionError, BlockingIOError):
        client.connect((host, int(port)))
        client.send(opening, socket.MSG_DONTWAIT)
    return client


@pytest.mark.parametrize("opening", [b"", b"POST /webh", HEAD + b"{"],
                         ids=["idle", "half a head", "half a body"])
def test_slow_clients_do_not_shut_webhooks_out(service, opening):
    with contextlib.ExitStack() as slow:
        for _ in range(600):
            slow.enter_context(connect(service, opening))
        assert post(service, b"{}", "ping")[0] == 202


def test_a_client_that_reads_no_answer_is_pushed_out_in_its_turn(service):
    """Its turn comes once the kernel has stopped buffering answers for it."""
    with connect(service, b"GET / HTTP/1.1\r\nHost: x\r\n\r\n" * 2000) as deaf:
        watcher = select.poll()
        watcher.register(deaf, select.POLLHUP)
        for _ in range(5):
            with contextlib.ExitStack() as idle:
                for _ in range(300):
                    idle.enter_context(connect(service, b""))
                assert post(service, b"{}", "ping")[0] == 202
            if dropped := watcher.poll(500):
                break
        assert dropped


def test_an_idle_client_is_dropped(service):
    with connect(service, HEAD) as client:
        client.settimeout(PATIENCE)
        assert client.recv(1) == b""


def test_unfinished_large_bodies_share_a_cap_that_spares_small_ones(service):
    with contextlib.ExitStack() as slow:
        for _ in range(5):
            client = slow.enter_context(socket.create_connection(service.address.split(":")))
            client.sendall(HEAD + bytes(LIMIT - 1))
        wait_until(lambda: post(service, b"{}".ljust(4 << 20), "ping")[0] == 503)
        assert post(service, b"{}", "ping")[0] == 202
    wait_until(lambda: post(service, b"{}".ljust(4 << 20), "ping")[0] == 202)


def test_repeats_are_dropped(service):
    with hooks_lost(service.forge):
        pull = service.repo.open_pull({"a.txt": "a\n"})
    delivery = service.forge.last_delivery
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda _: request(service.address, "POST", "/webhooks/main",
                                                  delivery.body, delivery.headers), range(8)))
    assert sorted((status, body["outcome"]) for status, body in answers) == [
        (202, "already received")] * 7 + [(202, "queued")]

    # Gitea replays under a new id, and GitHub's id is not signed.
    assert post(service, delivery.body)[0] == 202
    assert scans(service.wait_reviewed(pull)) == [("opened", "clean")]


def test_the_event_stream_is_live_and_resumes(service):
    def stream(**headers):
        connection = http.client.HTTPConnection(service.admin_address, timeout=300)
        connection.request("GET", "/api/v1/events",
                           headers={"Authorization": f"Bearer {ADMIN_TOKEN}", **headers})
        response = connection.getresponse()
        return contextlib.closing(connection), (
            json.loads(line[5:]) for line in response if line.startswith(b"data:"))

    service.wait_idle()
    closing, events = stream()
    with closing:
        service.repo.open_pull({"b.txt": "b\n"})
        first, second = next(events), next(events)
        assert first["type"] == "delivery.received"
        assert any(event["type"] == "scan.finished" for event in events)
    closing, events = stream(**{"Last-Event-ID": str(first["id"])})
    with closing:
        assert next(events) == second


def test_metrics_count_webhooks_and_steps(service):
    service.wait_reviewed(service.repo.open_pull({"c.txt": "c\n"}))
    assert request(service.admin_address, "GET", "/metrics")[0] == 401
    figures = dict(line.rsplit(" ", 1) for line in service.admin("/metrics")[1].splitlines())
    for name in ['webhooks_total{status="202"}', 'reviews{state="waiting"}', "database_up",
                 'step_duration_seconds_count{step="fetch"}']:
        assert int(figures[f"bulkhead_{name}"]) >= 1


def test_a_second_service_on_the_same_data_is_refused(service):
    done = service.command("serve")
    assert done.returncode == 2 and "already running" in done.stderr


def test_what_keeps_the_service_from_starting_is_named(service, tmp_path):
    other = Service(tmp_path)
    for changes, complaint in [
        ({"listen": service.address}, f"cannot listen on {service.address}"),
        ({"listen": "127.0.0.1:99999"}, "port up to 65535"),
        ({"listen": other.address, "admin": {"token": "vault:absent"}}, "absent"),
        ({"database": "postgresql://me:hunter2@127.0.0.1/db"}, "database_password"),
        ({"workflow": {"atempts": 3}}, "attempts"),
    ]:
        other.configure(**changes)
        done = other.command("serve")
        assert done.returncode == 2 and complaint in done.stderr, done.stderr
        assert "hunter2" not in done.stderr
    other.close()


def test_a_newer_database_is_refused_untouched(tmp_path):
    with Service(tmp_path) as service:
        service.stop()
        service.query("INSERT INTO migrations VALUES (999, 'future.sql', 0)")
        before = (service.data_dir / "bulkhead.db").read_bytes()
        for command in [["serve"], ["audit", "verify"], ["nodes"]]:
            done = service.command(*command)
            assert done.returncode == 2 and "newer Bulkhead" in done.stderr
        assert (service.data_dir / "bulkhead.db").read_bytes() == before


def test_sigterm_hands_a_step_back_and_the_next_start_carries_on(tmp_path):
    with serving(tmp_path, workflow={"attempts": 1}, **ONE_AGENT) as service:
        gate = service.forge.hold("git")
        pull = service.repo.open_pull({"a.txt": "a\n"})
        reached(gate)
        service.stop()
        assert service.query("SELECT name, state FROM steps ORDER BY id") == [
            {"name": "event", "state": "done"}, {"name": "fetch", "state": "ready"}]
        service.start()
        assert scans(service.wait_reviewed(pull)) == [("opened", "clean")]


def test_the_shortest_complete_settings_work(tmp_path):
    with start_forge("gitea", tmp_path / "forge") as forge:
        service = Service(tmp_path / "service", forge)
        service.config.write_text(f"""\
listen: {service.address}
admin: {{listen: "{service.admin_address}", token: "vault:admin"}}
data_dir: {service.data_dir}
vault: {{key_file: {service.folder}/vault.key}}
sandbox: {{backend: auto, allow_emulation: true, lifecycle: ephemeral}}
forges:
  - name: main
    kind: gitea
    url: {forge.url}
    token: vault:main-token
    webhook_secret: vault:main-hook
""")
        with service:
            repo = forge.create_repo("shop", START | {".bulkhead.yml": "agents: architecture\n"})
            assert service.wait_reviewed(repo.open_pull({"a.txt": "a\n"}))["status"] == "clean"
