"""The host's egress layer alone: these tests play a guest whose own checks are gone."""
import base64
import gzip
import http.client
import os
import socket
import ssl
import struct
import subprocess
import threading
from pathlib import Path
from urllib.parse import quote

import pytest
import yaml

from support.broker import FIRST_ADDRESS, SECRET, Broker
from support.origins import Origin, make_certificate
from support.paths import BULKHEAD

LOCAL = {"address": "127.0.0.1", "allow_addresses": ["loopback"]}


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    return make_certificate(tmp_path_factory.mktemp("tls"), "packages.test", "upstream.test")


@pytest.fixture
def origin(certificate):
    with Origin(certificate) as server:
        yield server


@pytest.fixture
def start(tmp_path):
    brokers = []

    def start(egress, secret=None, **scope):
        settings = tmp_path / "settings.yml"
        settings.write_text(yaml.safe_dump({"data_dir": "data", "egress": egress}))
        if secret:
            subprocess.run([BULKHEAD, "secret", "set", "token", "--config", settings],
                           input=secret.encode(), check=True, capture_output=True)
        brokers.append(Broker(settings, **scope))
        return brokers[-1]

    yield start
    for broker in brokers:
        broker.stop()


def grant(origin, **changes):
    return {"grants": [{"agents": ["behavior"], "hosts": [f"packages.test:{origin.port}"],
                        **LOCAL, **changes}]}


def endpoint(origin, certificate, **changes):
    return {"ca_file": str(certificate.path), "endpoints": [{
        "name": "api.test", "agents": ["behavior"], "url": f"https://upstream.test:{origin.port}",
        "methods": ["GET", "HEAD", "POST"], "paths": ["/v1/**"], "secret": "vault:token",
        **LOCAL, **changes}]}


def fetch(stream, certificate, name="packages.test", path="/"):
    context = ssl.create_default_context(cafile=certificate.path)
    context.check_hostname = False
    connection = http.client.HTTPConnection("packages.test")
    connection.sock = context.wrap_socket(stream, server_hostname=name)
    connection.request("GET", path)
    return connection.getresponse().read()


def look_up(broker, name):
    labels = b"".join(bytes([len(label)]) + label for label in name.encode().split(b"."))
    with broker.stream("D") as stream:
        stream.sendall(struct.pack(">6H", 7, 0x100, 1, 0, 0, 0) + labels + b"\0\0\1\0\1")
        stream.shutdown(socket.SHUT_WR)
        reply = stream.recv(512)
    return socket.inet_ntoa(reply[-4:]) if reply[7] else f"error {reply[3] & 15}"


def test_the_resolver_answers_only_granted_names(start, origin):
    broker = start(grant(origin))
    assert look_up(broker, "Packages.Test") == FIRST_ADDRESS
    assert broker.event()["allowed"]
    assert look_up(broker, "stolen\x1b.packages.test") == "error 3"
    event = broker.event()
    assert not event["allowed"] and event["name"].isprintable() and "stolen" in event["name"]


def test_a_granted_name_is_forwarded_and_counted(start, origin, certificate):
    body = os.urandom(3 << 20)
    origin.serve_file("/large", body)
    broker = start(grant(origin))
    assert fetch(broker.stream("T", origin.port), certificate, path="/large") == body
    decision, totals = broker.stop()
    assert (decision["name"], decision["allowed"]) == ("packages.test", True)
    assert totals["connections"] == 1 and totals["bytes_received"] > len(body)


def test_a_hello_in_many_records_and_writes_is_forwarded(start, origin):
    incoming, outgoing = ssl.MemoryBIO(), ssl.MemoryBIO()
    client = ssl.create_default_context().wrap_bio(incoming, outgoing, False, "packages.test")
    with pytest.raises(ssl.SSLWantReadError):
        client.do_handshake()
    hello = outgoing.read()[5:]
    with start(grant(origin)).stream("T", origin.port) as stream:
        for at in range(0, len(hello), 7):
            for byte in b"\x16\3\1" + struct.pack(">H", len(hello[at:at + 7])) + hello[at:at + 7]:
                stream.sendall(bytes([byte]))
        server_hello = stream.recv(4096)
    assert (server_hello[0], server_hello[5]) == (0x16, 2)


def test_every_other_connection_is_refused_before_it_is_made(start, origin, certificate):
    broker = start(grant(origin))
    for name, port, address, reason in [
        ("other.test", origin.port, FIRST_ADDRESS, "the name is not granted"),
        (None, origin.port, FIRST_ADDRESS, "no name was given"),
        ("packages.test", origin.port ^ 1, FIRST_ADDRESS, "the port is not granted"),
        ("packages.test", origin.port, "127.0.0.1", "the name is not the one connected to"),
    ]:
        with pytest.raises(ssl.SSLError, match="ACCESS_DENIED"):
            fetch(broker.stream("T", port, address), certificate, name)
        assert broker.event()["reason"] == reason
    for kind, reason in [("T", "not a TLS ClientHello"), ("H", "the port is not granted")]:
        with broker.stream(kind, origin.port) as stream:
            stream.sendall(b"GET / HTTP/1.1\r\nHost: packages.test\r\n\r\n")
            assert broker.event()["reason"] == reason
    assert origin.connections == 0


def test_loopback_needs_its_own_allowance(start, origin, certificate):
    broker = start(grant(origin, allow_addresses=["private"]))
    with pytest.raises(ssl.SSLError, match="ACCESS_DENIED"):
        fetch(broker.stream("T", origin.port), certificate)
    assert broker.event()["address_class"] == "loopback" and origin.connections == 0


def test_connections_bytes_and_attempts_are_capped(start, origin, certificate):
    origin.serve_file("/large", bytes(2 << 20))
    broker = start({**grant(origin), "max_connections": 1})
    assert fetch(broker.stream("T", origin.port), certificate) == b"hello"
    with pytest.raises(ssl.SSLError, match="ACCESS_DENIED"):
        fetch(broker.stream("T", origin.port), certificate)
    for _ in range(30):
        broker.stream("D").close()
    *decisions, totals = broker.stop()
    assert decisions[1]["reason"] == "the limit on connections is reached"
    assert len(decisions) <= 9 and totals["attempts"] == 32

    broker = start({**grant(origin), "max_received_mib": 1})
    with pytest.raises((http.client.IncompleteRead, OSError)):
        fetch(broker.stream("T", origin.port), certificate, path="/large")
    *_, refusal, totals = broker.stop()
    assert refusal["reason"] == "the limit on bytes is reached"
    assert totals["bytes_received"] <= 1 << 20


def test_the_operators_proxy_is_used(start, origin, certificate):
    with Origin() as proxy:
        url = f"http://127.0.0.1:{proxy.port}"
        broker = start({**grant(origin), "proxy": url, "proxy_credentials": "vault:token"},
                       secret=f"user:{SECRET}")
        assert fetch(broker.stream("T", origin.port), certificate) == b"hello"
        credentials = proxy.requests[0].headers["Proxy-Authorization"].split()[1]
        assert base64.b64decode(credentials).decode() == f"user:{SECRET}"
        for env, seen in [({}, 2), ({"no_proxy": "a.example, .test"}, 2), ({"no_proxy": "st"}, 3)]:
            broker = start(grant(origin), env={"https_proxy": url, **env})
            assert fetch(broker.stream("T", origin.port), certificate) == b"hello"
            assert len(proxy.requests) == seen


def test_the_credential_is_added_for_granted_requests_only(start, origin, certificate):
    origin.serve_file("/v1/chat", b"answer")
    broker = start(endpoint(origin, certificate), SECRET)
    assert broker.policy["destinations"] == [
        {"name": "api.test", "port": 80, "kind": "http", "commands": False}]
    for method, path, headers in [("DELETE", "/v1/chat", {}), ("GET", "/admin", {}),
                                  ("GET", "/v1/../admin", {}),
                                  ("GET", "/v1/chat", {"Host": "other.test"})]:
        assert broker.send(method, path, headers=headers).status == 403
        assert not broker.event()["allowed"]
    assert origin.connections == 0

    forged = {"Authorization": "mine", "X-HTTP-Method-Override": "DELETE", "Range": "bytes=0-1"}
    assert broker.send("POST", "/v1/chat?a=1", iter([b"in ", b"parts"]), forged).read() == b"answer"
    [seen] = origin.requests
    assert (seen.method, seen.path, seen.body) == ("POST", "/v1/chat?a=1", b"in parts")
    assert [seen.headers.get_all(name) for name in forged] == [[f"Bearer {SECRET}"], None, None]
    assert broker.event()["secret"] == "vault:token"
    assert broker.send("HEAD", "/v1/chat").status == 200


def test_no_redirect_is_followed_and_no_secret_comes_back(start, origin, certificate):
    def reflect(request):
        sent = request.headers["Authorization"]
        body = f"[{sent}] [{SECRET}] [{quote(SECRET, safe='')}]".encode()
        request.reply(gzip.compress(body), 302, {
            "Location": "/v1/next", "X-Seen": sent, "Content-Encoding": "gzip",
            "Set-Cookie": "session=1"})

    origin.routes["/v1/reflect"] = reflect
    broker = start(endpoint(origin, certificate, auth="basic"), f"user:{SECRET}")
    reply = broker.send("GET", "/v1/reflect")
    assert (reply.status, reply.headers["Set-Cookie"], len(origin.requests)) == (302, None, 1)
    assert reply.headers["X-Seen"].strip("*=") == "Basic "
    assert reply.read().replace(b"*", b"").replace(b"=", b"") == b"[Basic ] [] []"


def test_a_reply_streams_and_a_cut_one_is_seen_as_cut(start, origin, certificate):
    seen = threading.Event()

    def stream(request):
        request.reply(b"data: first\n", headers={"Content-Length": 1000})
        seen.wait(60)
        request.close_connection = True

    origin.routes["/v1/stream"] = stream
    reply = start(endpoint(origin, certificate), SECRET).send("GET", "/v1/stream")
    assert reply.readline() == b"data: first\n"
    seen.set()
    with pytest.raises(http.client.IncompleteRead):
        reply.read()


def test_what_a_guest_sends_is_capped(start, origin, certificate):
    origin.serve_file("/v1/upload", b"")
    broker = start({**endpoint(origin, certificate), "max_sent_mib": 1}, SECRET)
    assert broker.send("POST", "/v1/upload", bytes(600 << 10)).status == 200
    assert broker.send("POST", "/v1/upload", headers={"Content-Length": 600 << 10}).status == 403
    assert len(origin.requests) == 1


def test_a_server_with_the_wrong_certificate_gets_no_secret(start, origin, certificate):
    broker = start(endpoint(origin, certificate, url=f"https://other.test:{origin.port}"), SECRET)
    assert broker.send("GET", "/v1/chat").status == 502
    assert origin.connections == 1 and origin.requests == []


def test_grants_are_for_their_agent_repository_and_author(start, origin, certificate):
    egress = {**endpoint(origin, certificate), "grants": [
        {"agents": ["behavior"], "repositories": ["acme/*"], "hosts": ["A.test"]},
        {"agents": ["security"], "repositories": ["main:*/shop"], "repository_host": True}]}

    def granted(**scope):
        policy = start(egress, SECRET, **scope).policy
        return [f"{one['name']}:{one['port']}" for one in policy.get("destinations", [])]

    assert granted() == ["api.test:80", "a.test:443"]
    assert granted(repository="other/shop") == ["api.test:80"]
    assert granted(trust="untrusted") == ["a.test:443"]
    assert granted(agent="security") == ["git.test:8443"]
    assert granted(agent="bloat") == []


@pytest.mark.parametrize("host", ["*.example.org", "10.0.0.1", "https://a.test", "a.test:0"])
def test_only_exact_names_can_be_granted(start, host):
    errors = start({"grants": [{"agents": ["bloat"], "hosts": [host]}]}).stop()
    assert f'egress.grants, entry 1: "{host}"' in errors


def test_the_broker_is_confined(start, origin, certificate):
    def children(pid):
        return Path(f"/proc/{pid}/task/{pid}/children").read_text().split()

    broker = start(grant(origin))
    look_up(broker, "packages.test")
    [launcher] = children(broker.process.pid)
    [process] = children(launcher)
    status = Path(f"/proc/{process}/status").read_text()
    assert "Seccomp:\t2" in status and "NoNewPrivs:\t1" in status
