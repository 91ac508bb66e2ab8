"""Bulkhead's forge client, called through probe.c."""

import json
import os
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from support.paths import BUILD

from .driver import Pull


class Failure(Exception):
    def __init__(self, kind, message, retry_after_ms):
        super().__init__(f"{kind}: {message}")
        self.kind, self.retry_after_ms = kind, retry_after_ms


class Client:
    """client.OPERATION(pull or repo, **arguments) returns the result, or raises a Failure."""

    def __init__(self, environment=None):
        self.process = subprocess.Popen([BUILD / "asan/forge-probe"], text=True,
                                        stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                        env=os.environ | (environment or {}))

    def connect(self, forge, secrets=None, **settings):
        """Starts afresh, with nothing remembered."""
        self.open_forges(forges=[forge.settings() | settings],
                         secrets=forge.secrets() | (secrets or {}))
        return self

    def read(self, delivery):
        return self.webhook(headers=delivery.headers, body=delivery.body.decode())

    def write(self, line):
        print(line, file=self.process.stdin, flush=True)

    def __getattr__(self, operation):
        def call(subject=None, /, **arguments):
            if isinstance(subject, Pull):
                arguments = {"number": subject.number, "commit": subject.head, **arguments}
                subject = subject.repo
            if subject:
                arguments = {"repo": subject.name, "repo_id": subject.id, **arguments}
            self.write(json.dumps({"op": operation, **arguments}))
            answer = json.loads(self.process.stdout.readline())
            if "result" not in answer:
                raise Failure(**answer)
            return answer["result"]
        return call

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.communicate()
        assert self.process.returncode == 0, "the probe crashed or leaked"


class Inbox(HTTPServer):
    """Receives webhooks in the service's place."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.body = self.rfile.read(int(self.headers["Content-Length"]))
            self.headers = dict(self.headers)
            self.server.received.append(self)
            self.send_response_only(202)
            self.end_headers()

    def __init__(self):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.received = []
        self.url = f"http://127.0.0.1:{self.server_port}/webhooks/main"
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
