"""Git's smart HTTP for one repository, with TLS and faults, and a proxy; all on loopback."""
import base64
import contextlib
import http.server
import os
import select
import socket
import ssl
import subprocess
import threading

from support.repo import GIT_ENV

TOKEN = "token-for-tests"


class Quiet(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *args):
        pass

    def answer(self, status, body=b"", headers=()):
        self.send_response(status)
        for name, value in dict(headers).items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


class GitHandler(Quiet):
    def serve(self, kind, prefix, flags, stdin):
        self.server.requests.append(self.path)
        if self.server.fault and self.server.fault(self):
            return
        expected = "Basic " + base64.b64encode(f"bot:{TOKEN}".encode()).decode()
        if self.headers["Authorization"] != expected:
            return self.answer(401, headers={"WWW-Authenticate": "Basic"})
        if not self.path.startswith("/repo.git/"):
            return self.answer(404)
        done = subprocess.run(["git", "upload-pack", "--stateless-rpc", *flags, self.server.repo],
                              input=stdin, capture_output=True, env=os.environ | GIT_ENV)
        self.server.sent += len(done.stdout)
        self.answer(200, self.server.spoil(kind, prefix + done.stdout),
                    {"Content-Type": f"application/x-git-upload-pack-{kind}"})

    def do_GET(self):
        self.serve("advertisement", b"001e# service=git-upload-pack\n0000",
                   ["--advertise-refs"], b"")

    def do_POST(self):
        self.serve("result", b"", [], self.rfile.read(int(self.headers["Content-Length"])))


class ProxyHandler(Quiet):
    """Tunnels to its one upstream port, whatever name is asked for."""

    def do_CONNECT(self):
        self.server.requests.append((self.path, self.headers["Authorization"]))
        self.close_connection = True
        with socket.create_connection(("127.0.0.1", self.server.upstream)) as upstream:
            self.send_response(200)
            self.end_headers()
            peer = {upstream: self.connection, self.connection: upstream}
            while True:
                ready = select.select(list(peer), [], [])[0][0]
                data = ready.recv(65536)
                if not data:
                    return
                peer[ready].sendall(data)


@contextlib.contextmanager
def running(handler, context=None, **attributes):
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
    server.handle_error = lambda *args: None
    vars(server).update(attributes, requests=[])
    if context:
        server.socket = context.wrap_socket(server.socket, server_side=True)
    threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()


def git_server(repo, context=None):
    """Set `fault` to answer a request in its place, or `spoil` to alter an answer."""
    return running(GitHandler, context, repo=repo.path, sent=0, fault=None,
                   spoil=lambda kind, body: body)


def proxy_server(upstream_port):
    return running(ProxyHandler, upstream=upstream_port)


def tls13_only(folder):
    """A server's context, and the self-signed certificate for localhost that it shows."""
    key, certificate = folder / "key.pem", folder / "certificate.pem"
    subprocess.run(["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-keyout", key,
                    "-out", certificate, "-subj", "/CN=localhost",
                    "-addext", "subjectAltName=DNS:localhost"], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.load_cert_chain(certificate, key)
    return context, certificate
