"""`service.py PORT`: a service that echoes, or misbehaves as the text of a request says."""

import gzip
import os
import socket
import struct
import sys
import threading
import time
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MEETING = threading.Barrier(3, timeout=20)
CODINGS = {
    "gzip": ("gzip", gzip.compress),
    "members": ("GZIP", lambda body: gzip.compress(body[:1]) + gzip.compress(body[1:])),
    "deflate": ("deflate", zlib.compress),
    "raw": ("deflate", lambda body: zlib.compress(body, wbits=-15)),
    "both": ("deflate, gzip", lambda body: gzip.compress(zlib.compress(body))),
    "cut-gzip": ("gzip", lambda body: gzip.compress(body)[:-4]),
    "cut-deflate": ("deflate", lambda body: zlib.compress(body)[:-4]),
    "unpacked": ("gzip", bytes),
    "unknown": ("br", bytes),
}


def note(file, text):
    with open(file, "a") as stream:  # noqa: PTH123
        stream.write(f"{text}\n")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def send(self, status, body=b"", **headers):
        self.send_response(status)
        for name, value in ({"Content-Length": len(body)} | headers).items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        word, _, rest = body.decode(errors="replace").partition(" ")
        note("requests", f"{self.client_address[1]} {self.path} {word!a}")
        getattr(self, f"on_{word}", lambda _: self.send(200, body))(rest)

    def on_status(self, status):
        self.send(int(status), b"because", Location="/elsewhere")

    def on_type(self, _):
        self.send(200, self.headers["Content-Type"].encode())

    def on_path(self, _):
        self.send(200, self.path.encode())

    def on_repeat(self, status):
        said = f"{self.headers['Authorization'].split()[1]} {self.headers['X-Tenant']}"
        print(said, flush=True)
        self.send(int(status), said.encode())

    def on_tenant(self, _):
        self.send(200, self.headers["X-Tenant"].encode())

    def on_authorized(self, _):
        self.send(200 if self.headers["Authorization"] == "Bearer t0ken-of-mine" else 401)

    def on_reset(self, _):
        self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        socket.close(self.connection.detach())
        self.close_connection = True

    def on_short(self, _):
        self.send(400, b"part", **{"Content-Length": 100})
        self.close_connection = True

    def on_headless(self, _):
        self.wfile.write(b"HTTP/1.1 400 Bad Request\r\n")
        self.close_connection = True

    def on_regret(self, _):
        self.send(400, Connection="close")
        time.sleep(0.05)
        os._exit(3)

    def on_garbage(self, _):
        self.wfile.write(b"400 is not HTTP\r\n\r\n")

    def on_endless(self, _):
        self.send(400, **{"Content-Length": None})
        while True:
            self.wfile.write(b"x" * 65536)

    def on_drip(self, _):
        self.wfile.write(b"HTTP/1.1 400 Bad Request\r\nSlow: ")
        while True:
            self.wfile.write(b"x")
            time.sleep(0.05)

    def on_hang(self, _):
        time.sleep(600)

    def on_slow(self, _):
        time.sleep(0.8)
        self.send(200, b"slow")

    def on_die(self, _):
        print("RuntimeError: last words", file=sys.stderr, flush=True)
        os._exit(3)

    def on_leave(self, _):
        self.server.socket.shutdown(socket.SHUT_RDWR)
        self.send(200, b"leave", Connection="close")
        os._exit(0)

    def on_close(self, _):
        self.send(200, b"close", Connection="close")

    def on_packed(self, text):
        name, count = text.split()
        coding, pack = CODINGS[name]
        self.send(200, pack(b"x" * int(count)), **{"Content-Encoding": coding})

    def on_charset(self, text):
        declared, used = text.split()
        self.send(200, "é".encode(used), **{"Content-Type": f"text/plain; charset={declared}"})

    def on_interim(self, statuses):
        for status in statuses.split():
            self.wfile.write(f"HTTP/1.1 {status} Wait\r\nLink: </a.css>\r\n\r\n".encode())
        self.send(200, b"final")

    def on_hints(self, _):
        while True:
            self.wfile.write(b"HTTP/1.1 103 Early Hints\r\n\r\n")
            time.sleep(0.05)

    def on_hinted(self, _):
        self.wfile.write(b"HTTP/1.1 103 Early Hints\r\n\r\n")
        self.close_connection = True

    def on_trickle(self, _):
        self.send(400, **{"Content-Length": 10_000})
        while True:
            self.wfile.write(b"x")
            time.sleep(0.05)

    def on_twice(self, _):
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 5\r\n\r\ntwice" * 2)

    def on_quiet(self, text):
        self.send(200, f"quiet {text}".encode())
        self.rfile.peek(1)  # It hangs up once the next request is on its way.
        self.close_connection = True

    def on_meet(self, _):
        MEETING.wait()
        self.send(200, b"meet")


ThreadingHTTPServer.request_queue_size = 32
server = ThreadingHTTPServer(
    ("127.0.0.1", int(sys.argv[1] if sys.argv[1:] else os.environ["PORT"])), Handler
)
if os.path.exists("key.pem"):  # noqa: PTH110
    import ssl

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("certificate.pem", "key.pem")
    server.socket = context.wrap_socket(server.socket, server_side=True)
note("starts", os.getpid())
print(server.server_port, flush=True)
server.serve_forever()
