"""Exporting a suite, with the proof that the file asks and expects what the suite does."""

import contextlib
from itertools import zip_longest
from pathlib import Path

from ...base.errors import VecrunError
from ...base.jsontext import dumps
from ...base.paths import absolute, label_of
from ...base.writing import write_file
from ...reconstruct.suite import FileSuite
from ...vectors.readers.native import NativeReader
from ...vectors.sources.selection import FileChoice
from ...vectors.spec import SuiteSpec
from ..copies import Opener, copy_of, empty_mirror, spec_in
from .plain_file import plain_file, plain_vector


class Export:
    """The content that `file` should have. Nothing is written to it here."""

    def __init__(self, suite: FileSuite, file: Path, open_suite: Opener) -> None:
        self.suite, self._open = suite, open_suite
        self.content = b"".join(plain_file(suite, file))
        suite.account.refuse_unread()
        with empty_mirror() as folder:
            write_file(copy := folder / f"exported{file.suffix}", self.content)
            self.loaded = self.open_as_exported(copy)
        self.loaded.files.snapshots[0].label = "the exported file"
        self.bases: dict[str, str] = {}
        """By id, the base of each derived vector, which the file does not name."""
        self.count = self._compare_with_another_load()

    def open_as_exported(self, file: Path) -> FileSuite:
        """A native file, under the name and the match rules of the suite."""
        opened = self._open(
            self.suite.name, SuiteSpec(path=[str(absolute(file))], reader=NativeReader())
        )
        opened.rules = self.suite.rules
        return opened

    def _compare_with_another_load(self) -> int:
        """Gives the number of vectors. A new load also finds a profile that uses chance."""
        count = 0
        again = self._open(self.suite.name, self.suite.spec)
        for case, written in zip_longest(again.cases(), self.loaded.cases()):
            one, other = (c and dumps(plain_vector(c, again)) for c in (case, written))
            if one != other:
                case = case or written
                raise VecrunError(
                    f'{case.place}: vector "{case.id}" differs from one load to the next, so no '
                    "file can stand for it",
                    "a profile or a plug-in must use no clock and no random numbers",
                )
            if case.based_on:
                self.bases[case.id] = case.based_on
            count += 1
        return count


def refuse_to_join(suite: FileSuite, file: Path, project: Path) -> None:
    """Refuse a new file that the suite would take for one of its own, and so hold each id twice.

    The suite's own rules are asked, in a mirror that has an empty file for each name.
    """
    file = absolute(file)
    if file.exists() or not file.is_relative_to(suite.files.root):
        return
    taken: list[Path] = []
    with empty_mirror() as mirror, contextlib.suppress(VecrunError):
        for path in (file, *(snapshot.path for snapshot in suite.files.all())):
            write_file(copy_of(path, mirror), b"")
        choice = FileChoice(spec_in(mirror, suite.spec, project), project, suite.limits)
        taken = [path for path in choice.files if path == copy_of(file, mirror)]
    if taken:
        message = f'{label_of(file)} would become a file of suite "{suite.name}" itself'
        raise VecrunError(message, "name a place outside the suite, or leave it out with `exclude`")
