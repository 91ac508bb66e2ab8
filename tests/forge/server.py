"""The HTTP side of a fake forge: routes, injected faults, and git's smart protocol."""

import base64
import gzip
import json
import re
import socket
import subprocess
import threading
import time
import traceback
from collections import namedtuple
from dataclasses import dataclass, field
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote

from .driver import GIT_ENVIRONMENT

DROP = "drop"  # as a fault's status: close the connection without an answer

Logged = namedtuple("Logged", "operation method path body status")


class Reply(Exception):
    """An answer; handlers return or raise it."""

    def __init__(self, status, body=None, headers=None):
        self.status, self.body, self.headers = status, body, headers or {}


def refuse(status, message, **more):
    raise Reply(status, {"message": message, **more})


def route(method, pattern, operation):
    """`operation` names the route for faults; it may be a function of the forge and the request."""
    def mark(handler):
        handler.routes = getattr(handler, "routes", []) + [(method, re.compile(pattern), operation)]
        return handler
    return mark


class Request:
    def __init__(self, method, target, headers, raw):
        self.method, self.target, self.headers, self.raw = method, target, headers, raw
        self.path, _, self.query_text = target.partition("?")
        self.query = dict(parse_qsl(self.query_text))
        self.args = {}
        self.json = None
        if headers.get("Content-Type") == "application/json":
            self.json = json.loads(raw)

    def credential(self, scheme):
        given, _, value = self.headers.get("Authorization", "").partition(" ")
        return value if given == scheme else None

    def basic(self):
        user, _, password = base64.b64decode(self.credential("Basic") or "").decode().partition(":")
        return user, password


@dataclass
class Fault:
    operation: str
    status: object = None
    after: bool = False
    times: int = 1
    headers: dict = None
    match: str = None
    body: object = None
    reached: threading.Event = field(default_factory=threading.Event)
    released: threading.Event = field(default_factory=threading.Event)

    def release(self):
        self.times = 0
        self.released.set()

    def applies(self, operation, request):
        if self.times == 0:
            return False
        if self.match is None:
            return self.operation in ("*", operation)
        # On GitLab a comment's text travels in a draft, before the review is published.
        named = self.operation in ("*", operation, operation.replace("draft", "post_review"))
        return named and self.match in request.target + json.dumps(request.json, ensure_ascii=False)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def read_body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def serve(self):
        raw = self.read_body()
        if self.headers.get("Content-Encoding") == "gzip":
            raw = gzip.decompress(raw)
        site = self.server.site
        reply = site.answer(Request(self.command, self.path, self.headers, raw))
        if reply.status == DROP:
            self.close_connection = True
            return
        body, headers = reply.body, {"Date": formatdate(site.now(), usegmt=True), **reply.headers}
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
            headers["Content-Type"] = "application/json; charset=utf-8"
        self.send_response_only(reply.status)
        for name, value in {**headers, "Content-Length": len(body or b"")}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body or b"")

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = serve


class Listener(ThreadingHTTPServer):
    request_queue_size = 128
    tls = None

    def server_bind(self):
        self.connections, self.client_ports = set(), set()
        self.socket.bind(self.server_address)  # without the base class's DNS look-up

    def finish_request(self, connection, address):
        self.client_ports.add(address[1])
        if self.tls:
            connection = self.tls.wrap_socket(connection, server_side=True)
        self.connections.add(connection)
        try:
            super().finish_request(connection, address)
        finally:
            self.connections.discard(connection)
            connection.close()

    def handle_error(self, *_):
        """A client that is killed, or refuses our certificate, is part of some tests."""

    def stop(self):
        self.shutdown()
        self.server_close()
        for connection in list(self.connections):
            try:
                connection.shutdown(socket.SHUT_RDWR)
            except OSError:
                pass


class Site:
    """Serves the methods marked with @route, each under one lock unless it is git's."""

    def __init__(self, tls=None):
        self.lock = threading.RLock()
        self.clock_offset = 0  # seconds that this server's clock is ahead
        self.requests = []
        self.crashes = []
        self._faults = []
        self._routes = [(*entry, getattr(self, name)) for name in dir(type(self))
                        for entry in getattr(getattr(type(self), name), "routes", [])]
        self._listener = Listener(("127.0.0.1", 0), Handler)
        self._listener.site, self._listener.tls = self, tls
        self.client_ports = self._listener.client_ports
        self.port = self._listener.socket.getsockname()[1]
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.port}"
        threading.Thread(target=self._listener.serve_forever, args=(0.1,), daemon=True).start()

    def now(self):
        return time.time() + self.clock_offset

    def fail(self, operation, status=502, after=False, times=1, headers=None, match=None,
             body=None):
        """Answers the next `times` (None: all) such requests so, `after` carrying them out or
        instead. With `match`, only those whose URL or body holds that text. Fault.release ends it.
        """
        fault = Fault(operation, status, after, times, headers, match, body)
        self._faults.append(fault)
        return fault

    def hold(self, operation, after=False, match=None):
        """Stalls the next such request until .release(); .reached is set when it arrives."""
        return self.fail(operation, None, after, match=match)

    def heal(self):
        for fault in self._faults:
            fault.release()

    def stop(self):
        self.heal()
        self._listener.stop()
        assert not self.crashes, f"the fake forge crashed:\n{self.crashes[0]}"

    def answer(self, request):
        operation, handler = self._find_route(request)
        with self.lock:
            fault = next((f for f in self._faults if f.applies(operation, request)), None)
            if fault and fault.times:
                fault.times -= 1
        reply = self._run(operation, handler, request) if not fault or fault.after else None
        if fault:
            fault.reached.set()
            if fault.status is None:
                fault.released.wait()
                reply = reply or self._run(operation, handler, request)
            else:
                reply = Reply(fault.status, fault.body or {"message": "Injected"}, fault.headers)
        self.requests.append(
            Logged(operation, request.method, request.target, request.json, reply.status))
        return reply

    def _find_route(self, request):
        for method, pattern, operation, handler in self._routes:
            if method == request.method and (found := pattern.fullmatch(request.path)):
                request.args = {key: unquote(value) for key, value in found.groupdict().items()}
                return operation(self, request) if callable(operation) else operation, handler
        return "unknown", lambda _: refuse(404, "Not Found")

    def _run(self, operation, handler, request):
        try:
            if operation == "git":
                return handler(request)
            with self.lock:
                result = handler(request)
            return result if isinstance(result, Reply) else Reply(200, result)
        except Reply as reply:
            return reply
        except Exception:
            self.crashes.append(traceback.format_exc())
            return Reply(500, {"message": "The fake crashed"})


def serve_git(request, bare):
    """Answers a fetch from the repository at `bare` with git's own server."""
    done = subprocess.run(["git", "http-backend"], input=request.raw, capture_output=True, env={
        **GIT_ENVIRONMENT,
        "GIT_PROJECT_ROOT": str(bare),
        "GIT_HTTP_EXPORT_ALL": "1",
        "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
        "PATH_INFO": "/" + request.args["service"],
        "QUERY_STRING": request.query_text,
        "REQUEST_METHOD": request.method,
        "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        "CONTENT_LENGTH": str(len(request.raw)),
    })
    head, _, body = done.stdout.partition(b"\r\n\r\n")
    headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
    headers.pop("Content-Length", None)
    return Reply(int(headers.pop("Status", "200").split()[0]), body, headers)
