"""Replacing several files: all of them or none, even if the process is killed.

A journal of the change is written before any other file, so that a later run can undo it. Each new
and each earlier content then waits in a hidden file beside its target, so that both the change and
its undoing are only renames.
"""

import contextlib
import hashlib
import json
import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from ..base.errors import VecrunError, counted, listing
from ..base.paths import absolute, label_of
from ..base.writing import locked, naming_write_errors, real_path, write_like
from .kept import discard, keep, rescue, uncommitted

_NAME = ".vecrun-journal"
_COMPLETE = "complete\n"
Contents = tuple[bytes | None, bytes | None]
"""A file's old and new content. None stands for a file that does not exist."""


def content_of(path: Path) -> bytes | None:
    return path.read_bytes() if path.is_file() else None


def _digest_of(content: bytes | None) -> str | None:
    return None if content is None else hashlib.sha256(content).hexdigest()


class _Step(Struct, frozen=True):
    """The change to one file."""

    path: str
    """Relative to the journal's folder, so that a copy of the project can be repaired too."""
    mark: Annotated[str, Meta(pattern="^[0-9a-f]+$")]
    """What tells its hidden files from those of other steps."""
    creates: bool
    new: str | None
    """The digest of the new content. None means that the file is removed."""


class _Change(Struct, frozen=True):
    steps: list[_Step]
    new_folders: list[str]


class Journal:
    """The journal of one folder, which is the project's. It exists only during a change."""

    def __init__(self, folder: Path) -> None:
        self.folder = real_path(folder)
        self._file = self.folder / _NAME

    def exists(self) -> bool:
        return os.path.lexists(self._file)

    def _target(self, step: _Step) -> Path:
        return absolute(self.folder / step.path)

    def _new_file(self, step: _Step) -> Path:
        return self._target(step).with_name(f".vecrun-{step.mark}.new")

    def _old_file(self, step: _Step) -> Path:
        """The earlier content. For a file that the step creates, this is an empty file."""
        return self._target(step).with_name(f".vecrun-{step.mark}.old")

    def replace(self, files: dict[Path, Contents], check: Callable[[], None]) -> None:
        """Make the change, and call `check`. If that fails or is killed, the change is undone."""
        steps = [
            _Step(
                os.path.relpath(path, self.folder),
                os.urandom(8).hex(),
                old is None,
                _digest_of(new),
            )
            for path, (old, new) in files.items()
        ]
        holders = {
            folder for parent in {p.parent for p in files} for folder in (parent, *parent.parents)
        }
        missing = sorted((folder for folder in holders if not folder.exists()), reverse=True)
        change = _Change(steps, [os.path.relpath(folder, self.folder) for folder in missing])
        with locked(self._file):
            self._recover()
            try:
                self._append(json.dumps(msgspec.to_builtins(change)) + "\n")
                self._take(dict(zip(files, steps, strict=True)), files)
                check()
                self._append(_COMPLETE)
            except BaseException as error:
                self._undo(change, str(error))
                raise
            self._remove_hidden_files(change)

    def _take(self, steps: dict[Path, _Step], files: dict[Path, Contents]) -> None:
        for path, (old, new) in files.items():
            if new is not None:
                with naming_write_errors(path):
                    write_like(path, self._new_file(steps[path]), [new])
                    write_like(path, self._old_file(steps[path]), [old or b""])
        for path, (old, _) in files.items():
            if content_of(path) != old:
                message = f"{label_of(path)}: changed while vecrun ran, so nothing is written"
                raise VecrunError(message, "run the command again")
        for path, step in steps.items():
            with naming_write_errors(path):
                if step.new is None:
                    path.rename(self._old_file(step))  # A link can then come back as a link.
                else:
                    self._new_file(step).replace(path)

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
            change = msgspec.convert(json.loads(first), _Change) if newline else _Change([], [])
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

    def _undo(self, change: _Change, cause: str) -> None:
        stuck = {
            self._target(step): None if step.creates else content_of(self._old_file(step))
            for step in reversed(change.steps)
            if not self._put_back(step)
        }
        kept = rescue(stuck, self.folder) if stuck else None
        self._remove_hidden_files(change)
        if stuck:
            message = f"{cause}\nand {listing(map(label_of, stuck))} could not be put back"
            raise VecrunError(message, f"the earlier contents are in {kept}") from None

    def _put_back(self, step: _Step) -> bool:
        """Whether it succeeded. A file that someone has changed since then is left as it is."""
        target, old = self._target(step), self._old_file(step)
        was_taken = os.path.lexists(old) and not os.path.lexists(self._new_file(step))
        try:
            if was_taken and _digest_of(content_of(target)) == step.new:
                if step.creates:
                    target.unlink()
                else:
                    old.replace(target)
        except OSError:
            return False
        return True

    def _remove_hidden_files(self, change: _Change) -> None:
        for step in change.steps:
            for file in (self._old_file(step), self._new_file(step)):
                with contextlib.suppress(OSError):
                    file.unlink()
        for folder in change.new_folders:
            with contextlib.suppress(OSError):
                absolute(self.folder / folder).rmdir()  # This removes only an empty folder.
        with naming_write_errors(self._file):
            self._file.unlink(missing_ok=True)


class Replacement:
    """The files that a command is going to change. Nothing is written until `carry_out`."""

    def __init__(self) -> None:
        self.files: dict[Path, Contents] = {}
        self._to_keep: set[Path] = set()
        self.where_kept: list[str] = []

    def add(self, path: Path, old: bytes | None, new: bytes | None, keep_old: bool = False) -> None:
        """With `keep_old`, a copy of the old content is kept unless git could give it back."""
        if keep_old and old != new:
            self._to_keep.add(path)
        if old != new and self.files.setdefault(path, (old, new)) != (old, new):
            message = f"{label_of(path)}: two suites would write this file differently"
            raise VecrunError(message, "choose one with --suite")

    def carry_out(self, journal: Journal, check: Callable[[], None] = lambda: None) -> None:
        """`check` is called with the new files in place. If it raises, the old ones come back."""
        files = self._by_real_path()
        at_risk = uncommitted(
            {
                _changed_entry(path, new): old
                for path, (old, new) in self.files.items()
                if path in self._to_keep and old is not None
            }
        )
        folder = keep(at_risk, journal.folder) if at_risk else None
        try:
            journal.replace(files, check)
        except BaseException:
            if folder and all(content_of(path) == old for path, old in at_risk.items()):
                discard(folder)
            raise
        if folder:
            count = counted(len(at_risk), "file")
            self.where_kept = [f"kept in {label_of(folder)}: {count} that git could not give back"]

    def _by_real_path(self) -> dict[Path, Contents]:
        files: dict[Path, Contents] = {}
        for path, contents in self.files.items():
            real = _changed_entry(path, contents[1])
            if files.setdefault(real, contents) != contents:
                message = f"{label_of(real)}: through a link, it would be changed in two ways"
                raise VecrunError(message, "remove the link, or leave it out with `exclude`")
        return files

    def lines(self, verbs: tuple[str, str, str] = ("created", "removed", "wrote")) -> list[str]:
        """One line for each file. `verbs` are for a new, a removed and a changed one.

        The place of any copies comes first, because a long list is cut short.
        """
        return self.where_kept + [
            f"{verbs[0 if old is None else 1 if new is None else 2]} {label_of(path)}"
            for path, (old, new) in self.files.items()
        ]


def _changed_entry(path: Path, new: bytes | None) -> Path:
    """New content goes to the file that a link leads to, but a removal takes only the link."""
    return real_path(path.parent) / path.name if new is None else real_path(path)
