"""What regenerating suites would change. Nothing is replaced until `carry_out` is called."""

from collections.abc import Callable, Mapping
from pathlib import Path

from ...base.errors import Doubt, VecrunError, listing
from ...base.paths import label_of
from ...base.writing import write_file
from ...reconstruct.suite import FileSuite
from ...vectors.spec import SuiteSpec
from ..copies import Opener, uncounted
from ..diff.changes import SuiteDiff
from ..journal import Journal, content_of
from ..kept import rescue
from ..replacement import Replacement
from .generator import Generated, NothingWritten, generate
from .removal import RemovalCheck


class Regeneration:
    """`check` is for `--check`, which leaves alone whatever another command may have written."""

    def __init__(
        self,
        specs: Mapping[str, SuiteSpec],
        project: Path,
        open_suite: Opener,
        named_files: Callable[[], Mapping[Path, str]],
        check: bool,
    ) -> None:
        self._specs, self._project, self._open, self._check = specs, project, open_suite, check
        self._removals = RemovalCheck(specs, project, open_suite, named_files)
        self._broken: dict[str, Generated] = {}
        self.diffs: list[SuiteDiff] = []
        self.files = Replacement()
        self.notes: list[str] = []
        self.doubts: list[Doubt] = []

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
            fault = error.message
        if old:
            old.account.refuse_unread()
            self.notes += old.account.notes
            self.doubts += old.doubts
        try:
            made = self._generate_twice(name)
        except BaseException as error:
            # A generator that fails may have written in place. One that wrote no suite has.
            if isinstance(error, NothingWritten) or not self._check:
                _put_back(present, self._project)
            _require_unchanged(present, self._project)
            raise
        _require_unchanged(present, self._project)
        gone = [path for path in present if path not in made.files]
        if fault and gone:
            raise VecrunError(
                f"{fault}\nso these files, which the generator does not write, may not be the "
                f"suite's: {listing(map(label_of, gone))}",
                "delete them, or leave them out with `exclude`",
            )
        self._removals.require_unused(name, gone, made.files)
        if fault:
            if all(content_of(path) == content for path, content in made.files.items()):
                raise VecrunError(f"{fault}\nand the generator's files would not change that")
            self._broken[name] = made
            self.notes.append(f'suite "{name}" cannot be loaded, so all of it is new: {fault}')
        if made.strays:
            strays = listing(made.strays)
            self.notes.append(f'generated, but no part of suite "{name}", so not kept: {strays}')
        self.diffs.append(SuiteDiff(None if fault else old, made.suite))
        for path in present | made.files:
            before = present[path] if path in present else content_of(path)
            self.files.add(path, before, made.files.get(path), keep_old=True)

    def carry_out(self) -> None:
        self.files.carry_out(Journal(self._project), self._require_repaired)

    def _require_repaired(self) -> None:
        """Open each broken suite again, as it may have files that could not be listed before."""
        for name, made in self._broken.items():
            try:
                files = [s.path for s in self._open(name, self._specs[name]).files.all()]
            except VecrunError as error:
                raise error.at(f'suite "{name}" would still not load') from None
            if extra := [label_of(file) for file in files if file not in made.files]:
                message = f'suite "{name}" also holds what is not generated: {listing(extra)}'
                raise VecrunError(message, "delete that, or leave it out with `exclude`")

    def _generate_twice(self, name: str) -> Generated:
        arguments = name, self._specs[name], self._project, self._open
        first = generate(*arguments)
        try:
            _load(first.suite)
        except VecrunError as error:
            raise error.at("the generator wrote a broken suite") from None
        second = generate(*arguments)
        paths = first.files | second.files
        if differing := [p for p in paths if first.files.get(p) != second.files.get(p)]:
            changes = SuiteDiff(first.suite, second.suite).changes
            what = f"vectors {listing((c.new.id for c in changes), 3)}" if changes else "bytes only"
            raise VecrunError(
                "the generator is not deterministic: two runs gave different output in "
                f"{listing(map(label_of, differing), 3)} ({what})",
                "seed its random numbers, sort its sets, and leave out dates and paths",
            )
        return first


def _load(suite: FileSuite) -> None:
    suite.preload()
    for _ in suite.batches():
        pass


def _changed(present: dict[Path, bytes]) -> dict[Path, bytes | None]:
    return {path: now for path, data in present.items() if (now := content_of(path)) != data}


def _put_back(present: dict[Path, bytes], project: Path) -> None:
    """Undo a generator's changes to the suite. They are saved, in case a person made them."""
    if changed := _changed(present):
        kept = rescue(changed, project)
        for path in changed:
            write_file(path, present[path])
        raise VecrunError(
            f"{listing(map(label_of, changed))} changed while the generator ran, and has been put "
            f"back; what it had become is in {kept}",
            "a generator must write only below {out}",
        )


def _require_unchanged(present: dict[Path, bytes], project: Path) -> None:
    """Another command may have made the change, so it stays. The earlier content is kept too."""
    if changed := _changed(present):
        kept = rescue({path: present[path] for path in changed}, project)
        raise VecrunError(
            f"{listing(map(label_of, changed))} changed while the generator ran, and is left so; "
            f"what it was before is in {kept}",
            "run the command again; a generator must write only below {out}",
        )
