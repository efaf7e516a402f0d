"""Replacing several files: all of them, or none."""

import contextlib
import os
import tempfile
from collections.abc import Mapping
from pathlib import Path

from ..base.errors import VecrunError, listing
from ..base.paths import label_of
from ..base.writing import StagedFile, write_file


def content_of(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def set_aside(contents: Mapping[Path, bytes | None]) -> Path:
    """A new temporary folder that holds what would otherwise be lost."""
    folder = Path(tempfile.mkdtemp(prefix="vecrun-"))
    for number, (path, content) in enumerate(contents.items(), 1):
        if content is not None:
            write_file(folder / f"{number}-{path.name}", content)
    return folder


class _Step:
    """One file's change. The old content is staged too, so going back needs no room on the disk."""

    def __init__(
        self, path: Path, old: bytes | None, new: bytes | None, cleanup: contextlib.ExitStack
    ) -> None:
        self.path, self.old = path, old
        # A file is removed by renaming it, so that a link can come back as a link.
        self._hidden = path.with_name(f".vecrun-{os.urandom(6).hex()}.tmp")
        for folder in reversed([folder for folder in path.parents if not folder.exists()]):
            cleanup.callback(_remove_if_empty, folder)
        self._new = self._old = None
        if new is None:
            cleanup.callback(self._hidden.unlink, missing_ok=True)
            return
        self._new = StagedFile(path, [new])
        cleanup.callback(self._new.discard)
        if old is not None:
            self._old = StagedFile(path, [old])
            cleanup.callback(self._old.discard)

    def take(self) -> None:
        if self._new:
            self._new.publish()
            return
        try:
            self.path.rename(self._hidden)
        except OSError as error:
            message = f"{label_of(self.path)}: cannot be removed: {error.strerror}"
            raise VecrunError(message) from None

    def undo(self) -> bool:
        """Whether the file is as it was."""
        with contextlib.suppress(OSError, VecrunError):
            if content_of(self.path) == self.old:
                return True
            if self._old:
                self._old.publish()
            elif self._new:
                self.path.unlink()
            else:
                self._hidden.rename(self.path)
            return True
        return False


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()


class Replacement:
    """None stands for a file that does not exist, before or after."""

    def __init__(self) -> None:
        self.files: dict[Path, tuple[bytes | None, bytes | None]] = {}

    def add(self, path: Path, old: bytes | None, new: bytes | None) -> None:
        if old != new and self.files.setdefault(path, (old, new)) != (old, new):
            message = f"{label_of(path)}: two suites would write this file differently"
            raise VecrunError(message, "choose one with --suite")

    def carry_out(self) -> None:
        with contextlib.ExitStack() as cleanup:
            steps = [_Step(path, old, new, cleanup) for path, (old, new) in self.files.items()]
            for step in steps:
                if content_of(step.path) != step.old:
                    raise VecrunError(
                        f"{label_of(step.path)}: changed while vecrun ran, so nothing is written",
                        "run the command again",
                    )
            begun: list[_Step] = []
            try:
                for step in steps:
                    begun.append(step)
                    step.take()
            except BaseException as error:
                if stuck := {step.path: step.old for step in reversed(begun) if not step.undo()}:
                    raise VecrunError(
                        f"{error}\nand {listing(map(label_of, stuck))} could not be put back",
                        f"the earlier contents are in {set_aside(stuck)}",
                    ) from None
                raise

    def lines(self, verbs: tuple[str, str, str] = ("created", "removed", "wrote")) -> list[str]:
        """A line a file, by whether it is new, gone or changed."""
        return [
            f"{verbs[0 if old is None else 1 if new is None else 2]} {label_of(path)}"
            for path, (old, new) in self.files.items()
        ]
