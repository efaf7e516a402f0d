"""What the user's function prints, and where it asks for a debugger."""

from __future__ import annotations

import io
import os
import sys
from json.encoder import encode_basestring_ascii as quoted

from .encoding import member

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MOST_PRINTED = 4096
"""A reply carries about this many bytes of the end of what its call printed."""


class Console(io.BufferedWriter):
    """Standard error. It remembers what a call printed, and where it asked for a debugger."""

    def __init__(self) -> None:
        super().__init__(io.FileIO(2, "w", closefd=False))
        self.printed = bytearray()
        self.breakpoint: str | None = None
        self._encoding = sys.stderr.encoding
        self._text: Any = io.TextIOWrapper(
            self, self._encoding, "backslashreplace", line_buffering=True, write_through=True
        )
        self._text.mode = "w"  # Python's own streams have this, and some libraries read it.
        sys.stdout = sys.stderr = self._text
        if not os.environ.get("PYTHONBREAKPOINT"):
            sys.breakpointhook = self._note_breakpoint

    def write(self, data: Any, /) -> int:
        size = super().write(data)
        self.printed += data
        if len(self.printed) > 2 * MOST_PRINTED:
            del self.printed[:-MOST_PRINTED]
        return size

    def _note_breakpoint(self, *_: Any, **__: Any) -> None:
        """This raises nothing, because the library could catch it and then seem to reject."""
        frame = sys._getframe(1)  # pyright: ignore[reportPrivateUsage]
        if self.breakpoint is None:
            self.breakpoint = f"{frame.f_code.co_filename}:{frame.f_lineno}"

    def added_to(self, reply: str) -> str:
        """The reply with all that was remembered, which is then forgotten."""
        printed = quoted(self.printed.decode(self._encoding, "backslashreplace"))
        reply = member("breakpoint", self.breakpoint) if self.breakpoint else reply
        self.printed.clear()
        self.breakpoint = None
        return f'{reply[:-1]},"printed":{printed}}}'
