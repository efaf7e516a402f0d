"""The journal of a change to several files, by which a later run undoes it if it was cut short.

The journal is written before any other file. Each new and each earlier content then waits in a
hidden file beside its target, so that both the change and its undoing are only renames.
"""

import contextlib
import hashlib
import json
import os
from collections.abc import Generator
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from ..base.errors import VecrunError, listing
from ..base.paths import absolute, label_of
from ..base.writing import locked, naming_write_errors, real_path
from .kept import rescue

_NAME = ".vecrun-journal"
_COMPLETE = "complete\n"


def content_of(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def digest_of(content: bytes | None) -> str | None:
    return None if content is None else hashlib.sha256(content).hexdigest()


class Step(Struct, frozen=True):
    """The change to one file."""

    path: str
    """Relative to the journal's folder, so that a copy of the project can be repaired too."""
    mark: Annotated[str, Meta(pattern="^[0-9a-f]+$")]
    """What tells its hidden files from those of other steps."""
    creates: bool
    new: str | None
    """The digest of the new content. None means that the file is removed."""


class Change(Struct, frozen=True):
    steps: list[Step]
    new_folders: list[str]


class Journal:
    """The journal of one folder, which is the project's. It exists only during a change."""

    def __init__(self, folder: Path) -> None:
        self.folder = real_path(folder)
        self._file = self.folder / _NAME

    def exists(self) -> bool:
        return os.path.lexists(self._file)

    def target(self, step: Step) -> Path:
        return absolute(self.folder / step.path)

    def new_file(self, step: Step) -> Path:
        return self.target(step).with_name(f".vecrun-{step.mark}.new")

    def old_file(self, step: Step) -> Path:
        """The earlier content. For a file that the step creates, this is an empty file."""
        return self.target(step).with_name(f".vecrun-{step.mark}.old")

    @contextlib.contextmanager
    def changing(self, change: Change) -> Generator[None]:
        """The `with` block makes the change. If it fails or is killed, the change is undone."""
        with locked(self._file):
            self._recover()
            try:
                self._append(json.dumps(msgspec.to_builtins(change)) + "\n")
                yield
                self._append(_COMPLETE)
            except BaseException as error:
                self._undo(change, str(error))
                raise
            self._remove_hidden_files(change)

    def _append(self, line: str) -> None:
        with naming_write_errors(self._file), self._file.open("a", encoding="ascii") as stream:
            stream.write(line)

    def recover(self) -> None:
        """Wait for a change that is under way, and undo one whose process has died."""
        if self.exists():
            with locked(self._file):
                self._recover()

    def _recover(self) -> None:
        if not self.exists():
            return
        first, newline, rest = self._file.read_text("ascii", "replace").partition("\n")
        try:
            # Without its first line the journal was still being written, and nothing else was.
            change = msgspec.convert(json.loads(first), Change) if newline else Change([], [])
        except ValueError:
            hint = "check the suites' files, and then remove it"
            raise VecrunError(f"{label_of(self._file)}: is damaged", hint) from None
        if rest == _COMPLETE:
            self._remove_hidden_files(change)
            return
        import logging

        message = "an earlier command was stopped while it replaced files"
        self._undo(change, message)
        logging.getLogger("vecrun").warning("note: %s; they are now as they were before", message)

    def _undo(self, change: Change, cause: str) -> None:
        stuck = {
            self.target(step): None if step.creates else content_of(self.old_file(step))
            for step in reversed(change.steps)
            if not self._put_back(step)
        }
        kept = rescue(stuck, self.folder) if stuck else None
        self._remove_hidden_files(change)
        if stuck:
            message = f"{cause}\nand {listing(map(label_of, stuck))} could not be put back"
            raise VecrunError(message, f"the earlier contents are in {kept}") from None

    def _put_back(self, step: Step) -> bool:
        """Whether it succeeded. A file that someone has changed since then is left as it is."""
        target, old = self.target(step), self.old_file(step)
        was_taken = os.path.lexists(old) and not os.path.lexists(self.new_file(step))
        try:
            if was_taken and digest_of(content_of(target)) == step.new:
                if step.creates:
                    target.unlink()
                else:
                    old.replace(target)
        except OSError:
            return False
        return True

    def _remove_hidden_files(self, change: Change) -> None:
        for step in change.steps:
            for file in (self.old_file(step), self.new_file(step)):
                with contextlib.suppress(OSError):
                    file.unlink()
        for folder in change.new_folders:
            with contextlib.suppress(OSError):
                absolute(self.folder / folder).rmdir()  # This removes only an empty folder.
        with naming_write_errors(self._file):
            self._file.unlink(missing_ok=True)
