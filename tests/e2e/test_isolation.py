"""A workload in a real VM tries each forbidden thing, and each allowed thing as a control."""
import json
import os
from pathlib import Path

import pytest

from support.cli import bulkhead, missing
from support.guest import Guest, write_settings
from support.origins import Origin, make_certificate
from support.processes import descendants
from support.registries import serve_git, serve_npm, serve_pypi

SECRET = "marker-secret-7c41e09b5d"
LOCAL = {"address": "127.0.0.1", "allow_addresses": ["loopback"]}
FIRST_ADDRESS = 0x7F010001
SCRATCH_MIB = 320


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("isolation")


@pytest.fixture(scope="module")
def certificate(folder):
    return make_certificate(folder, "packages.test")


@pytest.fixture(scope="module")
def origin(certificate):
    with Origin(certificate) as server:
        server.url = f"https://packages.test:{server.port}"
        server.routes["/whoami"] = lambda request: request.reply(
            request.headers["Authorization"].encode())
        yield server


@pytest.fixture(scope="module")
def settings(folder, origin, certificate):
    endpoint = {"agents": ["behavior"], "url": origin.url, "paths": ["/whoami"],
                "secret": "vault:token", **LOCAL}
    path = write_settings(
        folder, commands={"scratch_mib": SCRATCH_MIB, "processes": 32, "max": 1000},
        egress={"ca_file": str(certificate.path),
                "endpoints": [{"name": "model.test", **endpoint},
                              {"name": "private.test", "commands": True, **endpoint}],
                "grants": [{"agents": ["behavior"], "hosts": [f"packages.test:{origin.port}"],
                            **LOCAL}]})
    assert bulkhead("secret", "set", "token", "--config", path, stdin=SECRET).returncode == 0
    return path


@pytest.fixture(scope="module")
def shared_guest(settings):
    with Guest(settings) as guest:
        yield guest


@pytest.fixture
def guest(shared_guest, certificate):
    shared_guest.output(f"echo '{certificate.path.read_text()}' > /tmp/ca.pem", checkout="head")
    return shared_guest


def attempts(guest, expressions):
    """What each Python expression ends in, inside a command."""
    return json.loads(guest.python(f"""
        import ctypes, errno, json, os, socket
        libc = ctypes.CDLL(None, use_errno=True)
        def call(*args):
            if libc.syscall(*args) < 0:
                raise OSError(ctypes.get_errno(), "")
        def attempt(expression):
            try:
                eval(expression)
                return "ok"
            except OSError as error:
                return errno.errorcode[error.errno]
        print(json.dumps({{one: attempt(one) for one in {list(expressions)!r}}}))"""))


def test_an_analyser_can_only_read_its_job(settings):
    with Guest(settings, agent="security") as analyser:
        assert analyser.job() == [{
            "type": "probe", "uid": 1000, "read_pack": "ok", "execute_other": "EACCES",
            "other_descriptor": "EBADF",
            **dict.fromkeys(["open", "fork", "signal_supervisor", "ip_socket", "vsock"], "EPERM")}]
        assert analyser.run("true")["error"] == "this sandbox runs no commands"


def test_the_filesystem_policy(guest):
    expected = {
        "open('/work/side').read()": "ok",
        "open('/etc/passwd').read()": "ok",
        "[open(f + '/new', 'w') for f in ('/tmp', '/home/build', '/dev/shm')]": "ok",
        "os.rename('/work/side', '/work/new/moved')": "ok",
        "open('/dev/stdout', 'w')": "ok",
        "os.openpty()": "ok",
        # Only a mount gives these two errors, so they hold without Landlock.
        **dict.fromkeys(["open('/usr/bin/sh', 'w')", "os.mkdir('/new')"], "EROFS"),
        **{f"os.stat('{path}')": "ENOENT" for path in [
            "/var/lib", "/agent", "/init", "/sys", "/../scratch", "/dev/vda", "/dev/vdd",
            "/dev/dm-0", "/dev/vsock", "/dev/vport0p1", "/proc/1"]},
        # The mount and the file's mode allow this, so only Landlock refuses it.
        "open('/proc/self/comm', 'w')": "EACCES",
        "os.chmod('/usr', 0o777)": "EROFS",
    }
    assert attempts(guest, expected) == expected
    assert guest.output("ls /proc/self/fd").split() == ["0", "1", "2", "3"]


def test_the_operator_declares_the_paths(tmp_path):
    commands = {"read_only": ["/bin", "/lib", "/lib64", "/usr", "/etc/hosts"], "max": 4,
                "writable": ["/cache"], "scratch_mib": 0}
    with Guest(write_settings(tmp_path, commands=commands)) as guest:
        assert guest.output("touch /cache/a; ls /etc; test ! -e /tmp") == "hosts"
        assert guest.run("dd if=/dev/zero of=/dev/null bs=320M count=1")["status"] == 137
        assert "No space left" in guest.run("head -c 200M /dev/zero > /cache/a")["output"]
        assert guest.run("getent hosts packages.test")["names"] == {"packages.test": False}
        assert guest.run("true")["error"] == "the limit on commands is reached"
        assert [(event["type"], event["allowed"]) for event in guest.events] == [
            ("vm.command", False)]


def test_the_system_call_blocks(guest):
    numbers = {"unshare": 272, "setns": 308, "mount": 165, "pivot_root": 155, "init_module": 175,
               "finit_module": 313, "kexec_load": 246, "bpf": 321, "ptrace": 101, "keyctl": 250,
               "perf_event_open": 298, "process_vm_readv": 310, "userfaultfd": 323}
    expected = {
        **{f"call({number}, -1, 0, 0, 0, 0, 0) # {name}": "EPERM"
           for name, number in numbers.items()},
        "os.system('true') and 1 / 0": "ok",
        "call(56, 0x10000200, 0, 0, 0, 0) # clone into a user namespace": "EPERM",
        "call(425, 0, 0) # io_uring": "ENOSYS",
        "socket.socket(socket.AF_VSOCK)": "EPERM",
        "socket.socket(socket.AF_ALG, socket.SOCK_SEQPACKET)": "EPERM",
        "socket.create_server(('127.0.0.1', 0))": "ok",
        "os.kill(1, 0)": "EPERM",
        "os.setuid(0)": "EPERM",
    }
    assert attempts(guest, expected) == expected
    assert guest.run("kill -9 -1; kill -9 $$")["status"] == 137
    assert guest.output("id -u; cat side") == "2000\nhead"


def test_compilers_and_test_runners_work(guest):
    assert "1 passed" in guest.output("""
        set -e
        echo 'int main(void) { return 0; }' > main.c && make -s main && ./main
        echo 'def test_one(): pass' > test_one.py && pytest -q""")


def test_there_is_no_network_device(guest):
    assert guest.output("tail -n +3 /proc/net/dev | cut -d: -f1") == "lo"
    assert guest.output("tail -n +2 /proc/net/route") == ""


def test_the_guests_layer_refuses_alone_and_as_the_host_does(guest, origin):
    before = origin.connections
    result = guest.run(f"""
        export CURL_CA_BUNDLE=/tmp/ca.pem
        curl -s https://other.test/; echo $?
        curl -s https://packages.test:{origin.port ^ 1}/; echo $?
        curl -sk --connect-to ::packages.test: https://other.test:{origin.port}/; echo $?
        curl -sk --connect-to ::packages.test: https://127.0.0.1:{origin.port}/; echo $?
        curl -s http://packages.test:{origin.port}/; echo $?""")
    assert result["output"].split()[:4] == ["6", "7", "35", "35"]
    decisions = [event for event in guest.events if event["type"] == "egress"]
    assert [event["reason"] for event in decisions if event["kind"] == "tls"] == [
        "the name is not granted", "no name was given", "not a TLS ClientHello"]
    # The host was asked for nothing but the granted name's address.
    assert {(event["kind"], event["name"], event["allowed"]) for event in decisions
            if event["layer"] == "host"} == {("dns", "packages.test", True)}
    assert result["names"] == {"other.test": False, "packages.test": True,
                               f"packages.test:{origin.port ^ 1}": False}
    assert [(event["name"], event["port"], event["reason"]) for event in decisions
            if event["kind"] == "tcp"] == [
        ("packages.test", origin.port ^ 1, "the port is not granted")]
    assert origin.connections == before


def test_bare_addresses_stay_on_the_guests_loopback_and_are_recorded(guest):
    """Each is a server of the command's own, which it can bind only if the address is local."""
    guest.python("""
        from socket import *
        for host in "192.0.2.7", "2001:db8::7", "127.0.0.1", "::1":
            family = AF_INET6 if ":" in host else AF_INET
            for port, kind in (4444, SOCK_STREAM), (5555, SOCK_DGRAM):
                server, client = socket(family, kind), socket(family, kind)
                if host == "2001:db8::7":
                    server.setsockopt(IPPROTO_IP, 15, 1)  # IP_FREEBIND; the route is checked below
                    assert "0" * 32 + " 00 " in "".join(
                        line for line in open("/proc/net/ipv6_route") if " 80" in line[-25:])
                server.bind((host, port))
                if kind == SOCK_STREAM:
                    server.listen()
                client.connect((host, port))
                client.send(b"a"), client.send(b"b")""")
    assert [(event["kind"], event["name"], event["port"], event["allowed"])
            for event in guest.events if event["type"] == "egress"] == [
        (kind, name, port, False) for name in ("192.0.2.7", "[2001:db8::7]")
        for kind, port in (("tcp", 4444), ("udp", 5555))]


def test_a_split_hello_passes_both_layers(guest, origin):
    assert guest.python(f"""
        import socket, ssl, time
        outgoing = ssl.MemoryBIO()
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        try:
            context.wrap_bio(ssl.MemoryBIO(), outgoing, False, "packages.test").do_handshake()
        except ssl.SSLWantReadError:
            hello = outgoing.read()[5:]
        stream = socket.create_connection(("packages.test", {origin.port}))
        for at in range(0, len(hello), 50):
            for part in bytes([22, 3, 1, 0]), bytes([len(hello[at:at + 50])]) + hello[at:at + 50]:
                stream.sendall(part)
                time.sleep(0.01)
        print(stream.recv(100)[5])""") == "2"


def test_unmodified_curl_git_pip_and_npm_work(guest, origin, repo):
    repo.commit({"file": "from git\n"})
    serve_git(origin, "/repo.git", repo)
    serve_pypi(origin, "sample", "print('from pip')")
    serve_npm(origin, "sample", "console.log('from npm')")
    assert guest.output(f"""
        set -e
        curl -sS --cacert /tmp/ca.pem {origin.url}/; echo
        git -c http.sslCAInfo=/tmp/ca.pem clone -q {origin.url}/repo.git && cat repo/file
        pip install -qq --cert /tmp/ca.pem -i {origin.url}/simple sample && python3 -m sample
        npm install --silent --cafile /tmp/ca.pem --registry {origin.url}/npm/ sample
        node node_modules/sample""").splitlines() == ["hello", "from git", "from pip", "from npm"]
    assert all(event["allowed"] for event in guest.events)


def test_a_command_cannot_reach_the_agents_endpoints(guest, origin):
    request = "GET /whoami HTTP/1.1\r\nHost: model.test\r\n\r\n"
    [reply] = guest.job(endpoint={"address": FIRST_ADDRESS, "request": request})
    assert "Bearer " + "*" * len(SECRET) in reply["output"]
    origin.requests.clear()
    assert guest.run("curl -s http://model.test/whoami")["status"] == 7
    assert "not the one" in guest.output("curl -s -H 'Host: model.test' http://private.test/whoami")
    assert origin.requests == []


def found_in_memory(pid, markers):
    found = set()
    with open(f"/proc/{pid}/mem", "rb", 0) as memory:
        for line in Path(f"/proc/{pid}/maps").read_text().splitlines():
            start, end = (int(bound, 16) for bound in line.split()[0].split("-"))
            if line.split()[1].startswith("rw"):
                data = os.pread(memory.fileno(), end - start, start)
                found |= {marker for marker in markers if marker.encode() in data}
    return found


def test_no_secret_is_in_the_guests_memory_or_disks(guest, origin, folder):
    planted = "marker-written-in-the-guest"
    assert guest.output("curl -s http://private.test/whoami") == "Bearer " + "*" * len(SECRET)
    assert origin.requests[-1].headers["Authorization"] == f"Bearer {SECRET}"
    full = guest.run(f"yes {planted} | head -c {SCRATCH_MIB + 1}M > full")
    assert "No space left" in full["output"]
    assert guest.output("head -1 full") == planted

    [scratch] = [fd.read_bytes() for fd in Path(f"/proc/{guest.process.pid}/fd").iterdir()
                 if fd.stat().st_size == SCRATCH_MIB << 20]
    assert len(scratch) - scratch.count(0) > 10 << 20
    assert planted.encode() not in scratch and SECRET.encode() not in scratch

    [vmm] = [pid for pid in descendants(guest.process.pid)
             if Path(f"/proc/{pid}/comm").read_text().startswith("qemu")]
    try:
        found = found_in_memory(vmm, [planted, SECRET, (folder / "vault.key").read_text().strip()])
    except PermissionError:
        missing("a user who may read the VMM's memory")
    assert found == {planted}


def test_nothing_written_is_seen_by_a_sibling_or_the_next_scan(guest, settings):
    look = "cat /work/note /tmp/note ~/note 2>/dev/null | wc -l"
    with Guest(settings) as sibling:
        guest.output("echo a | tee /work/note /tmp/note ~/note")
        assert (guest.output(look), sibling.output(look)) == ("3", "0")
        sibling.output("echo b | tee /work/note /tmp/note ~/note")
    with Guest(settings) as later:
        assert later.output(look) == "0"
    assert guest.output(look + "; cat side; ls", checkout="base").split() == ["0", "base", "side"]


def test_a_checkout_keeps_only_caches_and_follows_no_link(guest):
    guest.output("mkdir -p ~/.cache ~/.local; touch ~/.cache/a ~/.local/a; ln -s / up")
    assert guest.output("ls ~/.[cl]*/a; ls", checkout="base").split() == [
        "/home/build/.cache/a", "side"]


def test_a_greedy_command_costs_only_itself(guest):
    assert "Cannot fork" in guest.run("while :; do sleep 600 & done")["output"]
    assert guest.output("echo /proc/[0-9]*") == "/proc/2"
    assert guest.run("trap '' TERM; sleep 600", timeout_ms=500)["timed_out"]
    assert guest.output("yes | head -c 1M; echo end").endswith("y\nend")
    assert guest.output("echo alive") == "alive"


def test_the_host_is_told_of_every_command_after_the_head(settings):
    with Guest(settings) as guest:
        guest.job(commands=[{"script": "true", "checkout": side}
                            for side in ("base", "head", "base")])
        assert [event["on_head"] for event in guest.events] == [False, True, True]
        assert guest.events[0]["landlock"] >= 2
