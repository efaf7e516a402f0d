"""Replacing several files: all of them or none, even if the process is killed."""

import os
from collections.abc import Callable
from pathlib import Path

from ..base.errors import VecrunError, counted
from ..base.paths import label_of
from ..base.writing import naming_write_errors, real_path, write_like
from .journal import Change, Journal, Step, content_of, digest_of
from .kept import discard, keep

Contents = tuple[bytes | None, bytes | None]
"""A file's old and new content. None stands for a file that does not exist."""


class Replacement:
    def __init__(self) -> None:
        self.files: dict[Path, Contents] = {}
        self._to_keep: set[Path] = set()
        self._where_kept: list[str] = []

    def add(self, path: Path, old: bytes | None, new: bytes | None, keep_old: bool = False) -> None:
        """With `keep_old`, a copy of the old content is kept unless git could give it back."""
        if keep_old and old != new:
            self._to_keep.add(path)
        if old != new and self.files.setdefault(path, (old, new)) != (old, new):
            message = f"{label_of(path)}: two suites would write this file differently"
            raise VecrunError(message, "choose one with --suite")

    def carry_out(self, journal: Journal, check: Callable[[], None] = lambda: None) -> None:
        """`check` is called with the new files in place. If it raises, the old ones come back."""
        files, at_risk = self._by_real_path(), self._at_risk()
        if not at_risk:
            self._replace(files, journal, check)
            return
        folder = keep(at_risk, journal.folder)
        try:
            self._replace(files, journal, check)
        except BaseException:
            if all(content_of(path) == old for path, old in at_risk.items()):
                discard(folder)
            raise
        count = counted(len(at_risk), "file")
        self._where_kept = [f"kept in {label_of(folder)}: {count} that git could not give back"]

    def _at_risk(self) -> dict[Path, bytes]:
        """The old contents that are to be kept, and that git could not give back."""
        from .committed import uncommitted

        return uncommitted(
            {
                _changed_entry(path, new): old
                for path, (old, new) in self.files.items()
                if path in self._to_keep and old is not None
            }
        )

    def _replace(
        self, files: dict[Path, Contents], journal: Journal, check: Callable[[], None]
    ) -> None:
        steps = {
            path: Step(
                os.path.relpath(path, journal.folder),
                os.urandom(8).hex(),
                old is None,
                digest_of(new),
            )
            for path, (old, new) in files.items()
        }
        missing = {
            folder
            for parent in {p.parent for p in files}
            for folder in (parent, *parent.parents)
            if not folder.exists()
        }
        folders = [os.path.relpath(f, journal.folder) for f in sorted(missing, reverse=True)]
        with journal.changing(Change(list(steps.values()), folders)):
            for path, (old, new) in files.items():
                if new is not None:
                    with naming_write_errors(path):
                        write_like(path, journal.new_file(steps[path]), [new])
                        write_like(path, journal.old_file(steps[path]), [old or b""])
            for path, (old, _) in files.items():
                if content_of(path) != old:
                    message = f"{label_of(path)}: changed while vecrun ran, so nothing is written"
                    raise VecrunError(message, "run the command again")
            for path, step in steps.items():
                with naming_write_errors(path):
                    if step.new is None:
                        path.rename(journal.old_file(step))  # A link can then come back as a link.
                    else:
                        journal.new_file(step).replace(path)
            check()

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
        return self._where_kept + [
            f"{verbs[0 if old is None else 1 if new is None else 2]} {label_of(path)}"
            for path, (old, new) in self.files.items()
        ]


def _changed_entry(path: Path, new: bytes | None) -> Path:
    """New content goes to the file that a link leads to, but a removal takes only the link."""
    return real_path(path.parent) / path.name if new is None else real_path(path)
