"""A broker with no VM, through tests/e2e/tools/broker_driver.c."""
import http.client
import json
import socket
import struct
import subprocess

from support.paths import BUILD

SECRET = "marker/5f3a+9c1e77d2"
FIRST_ADDRESS = "127.1.0.1"


class Broker:
    def __init__(self, settings, agent="behavior", repository="acme/shop", trust="trusted",
                 url="https://git.test:8443/acme/shop.git", env=()):
        self.control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self.process = subprocess.Popen(
            [BUILD / "asan/broker_driver", settings, agent, repository, url, trust], text=True,
            stdin=theirs, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=dict(env))
        theirs.close()
        self.policy = json.loads(self.process.stdout.readline() or "null")

    def stream(self, kind, port=0, address=FIRST_ADDRESS, phase=0):
        opening = socket.inet_aton(address) + struct.pack(">HcB", port, kind.encode(), phase)
        self.control.send(opening.hex().encode())
        stream = socket.socket(fileno=socket.recv_fds(self.control, 1, 1)[1][0])
        stream.settimeout(60)
        return stream

    def event(self):
        return json.loads(self.process.stdout.readline())

    def send(self, method, path, body=None, headers=()):
        connection = http.client.HTTPConnection("api.test")
        connection.sock = self.stream("H", 80)
        connection.request(method, path, body, dict(headers))
        return connection.getresponse()

    def stop(self):
        self.control.close()
        output, errors = self.process.stdout.read(), self.process.stderr.read()
        assert self.process.wait() == 0 or self.policy is None, errors
        assert SECRET not in output + errors
        return [json.loads(line) for line in output.splitlines()] if self.policy else errors
