"""A certificate for the providers' host names, and a proxy that leads every one of them to a port on loopback."""

import select
import socket
import subprocess
import threading
from contextlib import suppress
from socketserver import StreamRequestHandler, ThreadingTCPServer

HOSTS = (
    "api.openai.com",
    "api.anthropic.com",
    "generativelanguage.googleapis.com",
    "openrouter.ai",
    "shop.openai.azure.com",
    "agent.test",
)


def self_signed(folder):
    """One file with the key and the certificate."""
    names = ",".join([*(f"DNS:{host}" for host in HOSTS), "IP:127.0.0.1"])
    command = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=stand-in -keyout key.pem -out cert.pem"
    subprocess.run(
        [*command.split(), "-addext", f"subjectAltName={names}"], cwd=folder, check=True, capture_output=True
    )
    both = folder / "both.pem"
    both.write_text((folder / "key.pem").read_text() + (folder / "cert.pem").read_text())
    return both


class Tunnel(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 256

    def __init__(self, port, status=200):
        super().__init__(("127.0.0.1", 0), _Connect)
        self.to_port = port
        self.status = status
        self.hosts = []
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Connect(StreamRequestHandler):
    def handle(self):
        self.server.hosts.append(self.rfile.readline().split()[1].decode())
        while self.rfile.readline().strip():
            pass
        self.wfile.write(f"HTTP/1.1 {self.server.status} Proxy says so\r\n\r\n".encode())
        if self.server.status != 200:
            return
        with socket.create_connection(("127.0.0.1", self.server.to_port)) as far, suppress(OSError):
            other = {far: self.connection, self.connection: far}
            while True:
                for side in select.select(list(other), [], [])[0]:
                    if not (data := side.recv(65536)):
                        return
                    other[side].sendall(data)
