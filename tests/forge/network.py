"""What stands between Bulkhead and a company's forge: a private CA and a proxy."""

import base64
import ipaddress
import select
import socket
import socketserver
import ssl
import threading
from datetime import datetime, timedelta, timezone

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import NameOID


def _certificate(name, key, issuer, issuer_key, extension):
    def named(text):
        return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, text)])
    now = datetime.now(timezone.utc)
    builder = x509.CertificateBuilder(named(issuer), named(name), key.public_key(),
                                      x509.random_serial_number(), now - timedelta(days=1),
                                      now + timedelta(days=1))
    signed = builder.add_extension(extension, critical=True).sign(issuer_key, hashes.SHA256())
    return signed.public_bytes(serialization.Encoding.PEM)


def private_tls(folder, address="127.0.0.1"):
    """A context for a server that speaks only TLS 1.3, and the file of the CA that signed it."""
    ca_key, key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    ca_file, chain = folder / "ca.pem", folder / "server.pem"
    ca_file.write_bytes(_certificate("CA", ca_key, "CA", ca_key, x509.BasicConstraints(True, 0)))
    names = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address(address))])
    chain.write_bytes(_certificate("forge", key, "CA", ca_key, names) + key.private_bytes(
        serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8,
        serialization.NoEncryption()))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.minimum_version = ssl.TLSVersion.TLSv1_3
    context.load_cert_chain(chain)
    return context, str(ca_file)


class Proxy(socketserver.ThreadingTCPServer):
    """Tunnels to one port on loopback, for a client that knows the password."""

    daemon_threads = True
    login = "bulkhead:proxy-password"

    class Handler(socketserver.StreamRequestHandler):
        rbufsize = 0

        def handle(self):
            head = list(iter(lambda: self.rfile.readline().decode().strip(), ""))
            login = base64.b64encode(Proxy.login.encode()).decode()
            if f"Proxy-Authorization: Basic {login}" not in head:
                self.wfile.write(b"HTTP/1.1 407 Who\r\nProxy-Authenticate: Basic realm=x\r\n"
                                 b"Content-Length: 0\r\nConnection: close\r\n\r\n")
            elif head[0].startswith(f"CONNECT 127.0.0.1:{self.server.target} "):
                self.tunnel()

        def tunnel(self):
            with socket.create_connection(("127.0.0.1", self.server.target)) as far:
                self.server.ports.add(far.getsockname()[1])
                self.wfile.write(b"HTTP/1.1 200 Connected\r\n\r\n")
                peers = {far: self.request, self.request: far}
                while True:
                    source = select.select(peers, [], [])[0][0]
                    if not (data := source.recv(65536)):
                        return
                    peers[source].sendall(data)

    def __init__(self, target):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.target = target
        self.ports = set()  # that the forge saw its connections come from
        self.url = f"http://{self.login}@127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()

    def handle_error(self, *_):
        """Either end may hang up abruptly."""

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
