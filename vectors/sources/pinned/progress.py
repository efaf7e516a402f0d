"""Signs of life on standard error while a source is fetched."""

import contextlib
import sys
import threading
from pathlib import Path
from typing import Self

from ....base.limits import MIB
from ....base.text import for_log, one_line

_FIRST_AFTER = 1  # seconds
_LINE_EVERY, _REDRAW_EVERY = 5, 0.25


def tell(text: str, end: str = "\n") -> None:
    with contextlib.suppress(OSError, ValueError):  # A closed pipe must not cost the download.
        if sys.stderr:
            print(for_log(one_line(text)), end=end, file=sys.stderr, flush=True)


class Progress:
    """It measures the folder that is being filled, so it serves git and HTTP alike."""

    def __init__(self, label: str, folder: Path) -> None:
        self._label, self._folder = label, folder
        self._over = threading.Event()
        self._thread = threading.Thread(target=self._watch, daemon=True)

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._over.set()
        self._thread.join(2)

    def _watch(self) -> None:
        on_terminal = sys.stderr and sys.stderr.isatty()
        pause, text = _FIRST_AFTER, ""
        while not self._over.wait(pause):
            with contextlib.suppress(OSError):  # git renames its files as it goes.
                size = sum(entry.lstat().st_size for entry in self._folder.rglob("*"))
                text = f"  {size / MIB:.1f} MiB so far"
                tell(text, "\r" if on_terminal else "\n")
            pause = _REDRAW_EVERY if on_terminal else _LINE_EVERY
        if on_terminal and text:
            tell(" " * len(text), "\r")
