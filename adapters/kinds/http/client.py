"""Posting to one address, over a connection that is kept alive. It uses no proxy or redirect.

h11 speaks the protocol, and leaves the socket to this module. Clients that own their socket, such
as urllib3, start their time-out again at each byte, so a slow response would never end.
"""

import contextlib
import gzip
import io
import re
import socket
import ssl
import time
import zlib
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote, urlsplit

import h11

_USUAL_PORTS = {"http": 80, "https": 443}
_KEPT_IN_A_PATH = "/?:@!$&'()*+,;=%[]{}"
_BLOCK_BYTES = 1 << 16
_MOST_HEADER_BYTES = 1 << 20
_QUICK_ACK: int | None = getattr(socket, "TCP_QUICKACK", None)
_CHARSET = re.compile(rb""";\s*charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_NOT_HTTP = "its response is not HTTP"


class Address(NamedTuple):
    scheme: str
    host: str
    port: int
    target: str
    """The path and the query, in which `{operation}` is yet to be filled in."""

    @staticmethod
    def of(url: str) -> "Address":
        """Raises ValueError where the URL is of no use."""
        parts = urlsplit(url)
        if parts.scheme not in _USUAL_PORTS or not parts.hostname:
            raise ValueError("it must start with http:// or https://, and a host")
        if parts.username is not None:
            raise ValueError("a user and a password belong in an Authorization header")
        if any(character in parts.hostname for character in " {}"):
            raise ValueError("its host holds a space or a brace")
        target = (parts.path or "/") + f"?{parts.query}" * bool(parts.query)
        return Address(
            parts.scheme,
            parts.hostname.encode("idna").decode(),
            _USUAL_PORTS[parts.scheme] if parts.port is None else parts.port,
            quote(target, _KEPT_IN_A_PATH),
        )

    @property
    def host_header(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return host if self.port == _USUAL_PORTS[self.scheme] else f"{host}:{self.port}"


class Response(NamedTuple):
    status: int
    body: bytes
    """It has been decompressed."""
    charset: str | None


class BadResponse(Exception):
    """Its text says what is wrong. It never quotes the response, which may hold a secret."""


class TooLarge(Exception):
    """The body has more bytes than are allowed."""


class Connection:
    """Making one raises OSError if nothing listens. Close it once `post` has raised."""

    def __init__(self, address: Address, timeout: float) -> None:
        self._address, self._timeout = address, timeout
        self._tls = ssl.create_default_context() if address.scheme == "https" else None
        self._deadline = time.monotonic() + timeout
        self._connect()

    def _connect(self) -> None:
        host, port = self._address.host, self._address.port
        self._socket = socket.create_connection((host, port), self._seconds_left())
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if self._tls:
            self._socket = self._tls.wrap_socket(self._socket, server_hostname=host)
        self._protocol = h11.Connection(h11.CLIENT, _MOST_HEADER_BYTES)

    def _seconds_left(self) -> float:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        return left

    @property
    def is_reusable(self) -> bool:
        """Not if the server has closed it, or has sent what would pass for the next response."""
        protocol = self._protocol
        if {protocol.our_state, protocol.their_state} != {h11.DONE} or protocol.trailing_data[0]:
            return False
        try:
            self._socket.settimeout(0)
            self._socket.recv(1)
        except OSError as error:
            return isinstance(error, BlockingIOError | ssl.SSLWantReadError)
        return False

    def post(self, target: str, headers: Mapping[str, bytes], body: bytes, most: int) -> Response:
        """Raises TimeoutError, BadResponse, or TooLarge for a body of more than `most` bytes."""
        self._deadline = time.monotonic() + self._timeout
        fields = [(name.encode(), value) for name, value in headers.items()]
        fields.append((b"Content-Length", b"%d" % len(body)))
        if "host" not in map(str.lower, headers):
            fields.append((b"Host", self._address.host_header.encode()))
        request = h11.Request(method="POST", target=target, headers=fields)
        if is_reused := self._protocol.our_state is h11.DONE:
            self._protocol.start_next_cycle()
        try:
            start = self._send(request, body)
            if is_reused and not start:
                # A server may close a connection after any answer, just as a request sets out.
                self.close()
                self._connect()
                start = self._send(request, body)
            return self._read_response(start, most)
        except TimeoutError:
            raise
        except OSError:
            message = "the connection was closed or reset before a whole response"
            raise BadResponse(message) from None

    def _send(self, request: h11.Request, body: bytes) -> bytes:
        """Returns the first bytes of the answer, or none if the connection ends before any."""
        events = request, h11.Data(body), h11.EndOfMessage()
        unsent = memoryview(b"".join(self._protocol.send(event) or b"" for event in events))
        # A server may answer and hang up before it has read all of a large body.
        with contextlib.suppress(ConnectionError, ssl.SSLEOFError, ssl.SSLZeroReturnError):
            while unsent:
                self._socket.settimeout(self._seconds_left())
                unsent = unsent[self._socket.send(unsent) :]
        if _QUICK_ACK:
            # A server that writes its headers and its body apart would wait 40 ms between them.
            self._socket.setsockopt(socket.IPPROTO_TCP, _QUICK_ACK, 1)
        try:
            return self._receive()
        except ConnectionError:
            return b""

    def _receive(self) -> bytes:
        self._socket.settimeout(self._seconds_left())
        return self._socket.recv(_BLOCK_BYTES)

    def _read_response(self, block: bytes, most: int) -> Response:
        """`block` is its start. Interim responses, such as 103, are passed over."""
        if not b"HTTP/".startswith(block[:5]):
            raise BadResponse(_NOT_HTTP)
        head: h11.Response | None = None
        body = bytearray()
        self._protocol.receive_data(block)
        try:
            while not isinstance(event := self._protocol.next_event(), h11.EndOfMessage):
                if event is h11.NEED_DATA:
                    self._protocol.receive_data(block := self._receive())
                elif event is h11.PAUSED:  # It has switched to another protocol.
                    raise BadResponse(_NOT_HTTP)
                elif isinstance(event, h11.Response):
                    head = event
                elif isinstance(event, h11.Data):
                    body += event.data
                    # Compression makes some bodies a little larger.
                    if len(body) > most + most // 8 + _BLOCK_BYTES:
                        raise TooLarge
        except h11.RemoteProtocolError:
            if block:
                raise BadResponse(_NOT_HTTP) from None
            if head:
                raise BadResponse("the body of its response is cut short") from None
            raise ConnectionResetError from None
        assert head
        return _decoded(head, bytes(body), most)

    def close(self) -> None:
        self._socket.close()


def _decoded(head: h11.Response, body: bytes, most: int) -> Response:
    headers = list(head.headers)
    codings = b",".join(value for name, value in headers if name == b"content-encoding")
    for coding in reversed(codings.lower().replace(b",", b" ").split()) if body else ():
        try:
            body = _decompressed(body, coding, most + 1)
        except (OSError, EOFError, zlib.error):
            raise BadResponse("the body of its response cannot be decompressed") from None
        if len(body) > most:
            break
    if len(body) > most:
        raise TooLarge
    charset = _CHARSET.search(dict(headers).get(b"content-type", b""))
    return Response(head.status_code, body, charset and charset[1].decode())


def _decompressed(body: bytes, coding: bytes, most: int) -> bytes:
    """At most `most` bytes are made, however much the body would grow."""
    if coding == b"identity":
        return body
    if coding in (b"gzip", b"x-gzip"):
        return gzip.GzipFile(fileobj=io.BytesIO(body)).read(most)
    if coding != b"deflate":
        raise BadResponse("its response has a Content-Encoding other than gzip or deflate")
    # Some servers leave out the zlib header that HTTP asks for.
    for window_bits in (zlib.MAX_WBITS, -zlib.MAX_WBITS):
        stream = zlib.decompressobj(window_bits)
        with contextlib.suppress(zlib.error):
            plain = stream.decompress(body, most)
            if len(plain) == most or (stream.eof and not stream.unused_data):
                return plain
    raise EOFError
