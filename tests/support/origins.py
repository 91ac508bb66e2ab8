"""Servers on loopback that stand for what a guest may reach: an HTTPS origin and a proxy."""
import contextlib
import http.server
import select
import socket
import ssl
import subprocess
import threading
from types import SimpleNamespace


def make_certificate(folder, *names):
    certificate, key = folder / "origin.crt", folder / "origin.key"
    subprocess.run(
        ["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
         "-nodes", "-days", "2", "-subj", "/CN=origin", "-keyout", key, "-out", certificate,
         "-addext", "subjectAltName=" + ",".join(f"DNS:{name}" for name in names)],
        check=True, capture_output=True)
    return SimpleNamespace(path=certificate, key=key)


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def serve(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(SimpleNamespace(
            method=self.command, path=self.path, headers=self.headers, body=self.body))
        self.server.routes.get(self.path.split("?")[0], lambda _: self.reply(b"", 404))(self)

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = serve

    def reply(self, body, status=200, headers=()):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def do_CONNECT(self):
        self.server.requests.append(SimpleNamespace(path=self.path, headers=self.headers))
        host, port = self.path.split(":")
        if host != "127.0.0.1":
            return self.reply(b"", 403)
        self.close_connection = True
        with socket.create_connection((host, int(port))) as far:
            self.send_response(200)
            self.end_headers()
            other = {far: self.connection, self.connection: far}
            while data := (near := select.select(list(other), [], [])[0][0]).recv(65536):
                other[near].sendall(data)

    def log_message(self, *_):
        pass


class Origin(http.server.ThreadingHTTPServer):
    """Serves `routes`, from paths to functions of a Handler. It is also a proxy."""

    def __init__(self, certificate=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.port = self.server_address[1]
        self.routes = {"/": lambda request: request.reply(b"hello")}
        self.requests, self.connections, self.tls = [], 0, None
        if certificate:
            self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self.tls.load_cert_chain(certificate.path, certificate.key)
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def serve_file(self, path, body, content_type="application/octet-stream"):
        self.routes[path] = lambda request: request.reply(
            body, headers={"Content-Type": content_type})

    def finish_request(self, connection, address):
        self.connections += 1
        with contextlib.suppress(OSError):
            with self.tls.wrap_socket(connection, True) if self.tls else connection as stream:
                super().finish_request(stream, address)

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
