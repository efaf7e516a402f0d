"""One connection that is kept alive between requests. It uses no proxy, and follows no redirect."""

import contextlib
import http.client
import io
import selectors
import socket
import time
from collections.abc import Mapping
from typing import Any

from .address import Address

_BLOCK_BYTES = 1 << 18
_QUICK_ACK: int | None = getattr(socket, "TCP_QUICKACK", None)


class _UntilDeadline(io.RawIOBase):
    """A socket that is read until a deadline.

    A socket's own time-out starts again at each byte, so a slow response would never end.
    """

    def __init__(self, sock: socket.socket, deadline: float) -> None:
        self._socket, self._deadline = sock, deadline
        self._file = sock.makefile("rb", 0)
        self.has_ended = False

    def makefile(self, _mode: str) -> "io.BufferedReader[Any]":
        return io.BufferedReader(self)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        if (left := self._deadline - time.monotonic()) <= 0:
            raise TimeoutError
        self._socket.settimeout(left)
        size = self._file.readinto(buffer)
        self.has_ended = size == 0
        return size

    def close(self) -> None:
        self._file.close()
        super().close()


class _Response(http.client.HTTPResponse):
    def __init__(self, source: Any, *more: Any, **named: Any) -> None:
        super().__init__(source, *more, **named)
        self._source: _UntilDeadline = source

    def begin(self) -> None:
        """http.client takes the end of the connection for the end of the headers."""
        super().begin()
        if self._source.has_ended:
            raise ConnectionResetError


class Connection:
    """Its methods raise OSError and http.client.HTTPException, after which it must be closed."""

    def __init__(self, address: Address, timeout: float) -> None:
        self.address, self._timeout, self._deadline = address, timeout, 0.0
        secure = address.scheme == "https"
        kind = http.client.HTTPSConnection if secure else http.client.HTTPConnection
        self._client: Any = kind(address.host, address.port, timeout=timeout)
        self._client.response_class = self._response
        self._client.connect()
        self._events = selectors.DefaultSelector()
        self._events.register(self._client.sock, selectors.EVENT_READ)

    def _response(self, sock: socket.socket, *more: Any, **named: Any) -> http.client.HTTPResponse:
        return _Response(_UntilDeadline(sock, self._deadline), *more, **named)

    @property
    def is_reusable(self) -> bool:
        """Not if the server has closed it, or has sent what would pass for the next response."""
        return self._client.sock is not None and not self._events.select(0)

    def post(
        self, target: str, headers: Mapping[str, str | bytes], body: bytes, most: int
    ) -> tuple[int, bytes]:
        """The status and the body. Reading stops once the body has more than `most` bytes."""
        client, sock = self._client, self._client.sock
        self._deadline = time.monotonic() + self._timeout
        sock.settimeout(self._timeout)
        # A server may answer and hang up before it has read all of a large body.
        with contextlib.suppress(ConnectionError):
            client.request("POST", target, body, headers)
        if _QUICK_ACK:
            # A server that writes its headers and its body apart would wait 40 ms between them.
            sock.setsockopt(socket.IPPROTO_TCP, _QUICK_ACK, 1)
        with client.getresponse() as response:
            received = bytearray()
            while len(received) <= most and (block := response.read(_BLOCK_BYTES)):
                received += block
            if len(received) > most or response.status < 200:
                client.close()  # More is to come, which must not pass for the next response.
            elif response.length:
                raise http.client.IncompleteRead(bytes(received), response.length)
            return response.status, bytes(received)

    def close(self) -> None:
        self._events.close()
        self._client.close()
