"""Replacing several files: all of them, or none."""

import contextlib
from pathlib import Path

from ..reporter.files import StagedFile
from ..vectors.errors import VecrunError
from ..vectors.sources import label_of


def content_of(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


class Replacement:
    """None stands for a file that does not exist, before or after."""

    def __init__(self) -> None:
        self.files: dict[Path, tuple[bytes | None, bytes | None]] = {}

    def add(self, path: Path, old: bytes | None, new: bytes | None) -> None:
        if old != new and self.files.setdefault(path, (old, new)) != (old, new):
            message = f"{label_of(path)}: two suites would write this file differently"
            raise VecrunError(message, "choose one with --suite")

    def carry_out(self) -> None:
        """The old contents are staged too, so that going back needs no room on the disk."""
        with contextlib.ExitStack() as cleanup:

            def staged(path: Path, data: bytes | None) -> StagedFile | None:
                if data is None:
                    return None
                file = StagedFile(path, [data])
                cleanup.callback(file.discard)
                return file

            steps = [(p, staged(p, old), staged(p, new)) for p, (old, new) in self.files.items()]
            for path, (old, _) in self.files.items():
                if content_of(path) != old:
                    message = f"{label_of(path)}: changed while vecrun ran, so nothing is written"
                    raise VecrunError(message, "run the command again")
            with contextlib.ExitStack() as undo:
                for path, old, new in steps:
                    undo.callback(_put, path, old)
                    _put(path, new)
                undo.pop_all()

    def lines(self, verbs: tuple[str, str, str] = ("created", "removed", "wrote")) -> list[str]:
        """A line a file, by whether it is new, gone or changed."""
        return [
            f"{verbs[0 if old is None else 1 if new is None else 2]} {label_of(path)}"
            for path, (old, new) in self.files.items()
        ]


def _put(path: Path, content: StagedFile | None) -> None:
    if content:
        content.publish()
    else:
        path.unlink(missing_ok=True)
