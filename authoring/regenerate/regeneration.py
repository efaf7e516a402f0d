"""What regenerating suites would change. Nothing is replaced until `files` is carried out."""

import contextlib
from collections.abc import Mapping
from pathlib import Path

from ...base.errors import VecrunError, listing
from ...base.paths import absolute, label_of
from ...base.writing import write_file
from ...reconstruct.suite import FileSuite
from ...vectors.spec import SuiteSpec
from ..copies import Opener, uncounted
from ..diff.changes import SuiteDiff
from ..replacement import Replacement, content_of, set_aside
from .generator import Generated, generate


class Regeneration:
    def __init__(self, specs: Mapping[str, SuiteSpec], project: Path, open_suite: Opener) -> None:
        self._specs, self._project, self._open = specs, project, open_suite
        self.diffs: list[SuiteDiff] = []
        self.files = Replacement()
        self.notes: list[str] = []

    def add(self, name: str) -> None:
        try:
            self._add(name)
        except VecrunError as error:
            raise error.at(f'suite "{name}"') from None

    def _add(self, name: str) -> None:
        old, present, fault = None, dict[Path, bytes](), None
        try:
            old = self._open(name, uncounted(self._specs[name]))
            present = {snapshot.path: snapshot.read() for snapshot in old.files.all()}
            _load(old)
        except VecrunError as error:
            old, fault = None, error.message
        try:
            made = self._generate_twice(name)
        finally:
            _restore(present)
        gone = [path for path in present if path not in made.files]
        if fault and gone:
            raise VecrunError(
                f"{fault}\nso these files, which the generator does not write, may not be the "
                f"suite's: {listing(map(label_of, gone))}",
                "delete them, or leave them out with `exclude`",
            )
        self._check_removal(name, gone)
        if fault:
            self.notes.append(f'suite "{name}" cannot be loaded, so all of it is new: {fault}')
        if made.strays:
            strays = listing(made.strays)
            self.notes.append(f'generated, but no part of suite "{name}", so not kept: {strays}')
        self.diffs.append(SuiteDiff(old, made.suite))
        for path in present | made.files:
            before = present[path] if path in present else content_of(path)
            self.files.add(path, before, made.files.get(path))

    def _generate_twice(self, name: str) -> Generated:
        arguments = name, self._specs[name], self._project, self._open
        first = generate(*arguments)
        try:
            _load(first.suite)
        except VecrunError as error:
            raise error.at("the generator wrote a broken suite") from None
        second = generate(*arguments)
        paths = first.files | second.files
        if unsteady := [p for p in paths if first.files.get(p) != second.files.get(p)]:
            changes = SuiteDiff(first.suite, second.suite).changes
            what = f"vectors {listing((c.new.id for c in changes), 3)}" if changes else "bytes only"
            raise VecrunError(
                "the generator is not deterministic: two runs gave different output in "
                f"{listing(map(label_of, unsteady), 3)} ({what})",
                "seed its random numbers, sort its sets, and leave out dates and paths",
            )
        return first

    def _check_removal(self, name: str, gone: list[Path]) -> None:
        words = [*(self._specs[name].generate or ()), "vecrun.toml", "pyproject.toml"]
        tools = {absolute(self._project / word) for word in words}
        if own := [label_of(path) for path in gone if path in tools]:
            message = f"its `path` takes in {listing(own)}, which regenerating would remove"
            raise VecrunError(message, "leave that out with `exclude`")
        for other, spec in self._specs.items() if gone else ():
            theirs = set[Path]()
            if spec.generate != self._specs[name].generate:
                with contextlib.suppress(VecrunError):
                    theirs = {snapshot.path for snapshot in self._open(other, spec).files.all()}
            if shared := [label_of(path) for path in gone if path in theirs]:
                raise VecrunError(
                    f'it would lose files that suite "{other}" also holds: {listing(shared)}',
                    "leave them out of one suite with `exclude`",
                )


def _load(suite: FileSuite) -> None:
    suite.preload()
    for _ in suite.batches():
        pass


def _restore(present: dict[Path, bytes]) -> None:
    """Undo what a generator did to the suite in place. It may have been a person, so keep both."""
    changed = {p: now for p, data in present.items() if (now := content_of(p)) != data}
    if not changed:
        return
    kept = set_aside(changed)
    for path in changed:
        write_file(path, present[path])
    raise VecrunError(
        f"{listing(map(label_of, changed))} changed while the generator ran, and has been put "
        f"back; what it had become is in {kept}",
        "a generator must write only below {out}",
    )
