"""`vecrun regenerate`: replacing a suite with its generator's output."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from ..adapters.process.interpreter import find_python
from ..adapters.process.launcher import Launcher, Program, expand_words
from ..adapters.process.record import describe_exit
from ..base.errors import Doubt, VecrunError, listing
from ..base.paths import absolute, fill, label_of
from ..base.text import tail
from ..base.writing import real_path, write_file
from ..reconstruct.suite import FileSuite
from ..vectors.sources.paths import before_glob, is_glob, suite_paths, suite_root
from ..vectors.spec import SuiteSpec
from .copies import Opener, copy_of, empty_mirror, spec_in, uncounted
from .diff.changes import SuiteDiff
from .kept import rescue
from .replacement import Journal, Replacement, content_of

_OUT = "{out}"
_LINES_SHOWN = 15
_Uses = Iterator[tuple[str, list[Path]]]
"""Each reason to keep files, with the files for which it holds."""


class _NothingWritten(VecrunError):
    """The generator succeeded, but the suite is not in the folder that it was given."""


class _Generated(NamedTuple):
    suite: FileSuite
    files: dict[Path, bytes]
    """The suite's files, by their paths in the project."""
    strays: list[str]
    """The files that the generator wrote but the suite does not take."""


class Regeneration:
    """What regenerating suites would change. Nothing is replaced until `carry_out` is called.

    `named_files` gives the files that the config names, by their real paths, with their uses.
    `check` is for `--check`, which leaves alone whatever another command may have written.
    """

    def __init__(
        self,
        specs: Mapping[str, SuiteSpec],
        project: Path,
        open_suite: Opener,
        named_files: Callable[[], Mapping[Path, str]],
        check: bool,
    ) -> None:
        self._specs, self._project, self._open, self._check = specs, project, open_suite, check
        self._named_files = named_files
        self._broken: dict[str, _Generated] = {}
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
            if isinstance(error, _NothingWritten) or not self._check:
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
        for why, files in self._other_uses(name, gone, made.files) if gone else ():
            if files:
                raise VecrunError(
                    f"regenerating would remove {listing(map(label_of, files))}, {why}",
                    "leave that out of the suite with `exclude` or, if it is stale, delete it",
                )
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

    def _generate_twice(self, name: str) -> _Generated:
        arguments = name, self._specs[name], self._project, self._open
        first = _generate(*arguments)
        try:
            _load(first.suite)
        except VecrunError as error:
            raise error.at("the generator wrote a broken suite") from None
        second = _generate(*arguments)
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

    def _other_uses(self, name: str, gone: list[Path], written: Collection[Path]) -> _Uses:
        """Those of the files `gone` whose removal would break the project, even with a copy."""
        spec, named = self._specs[name], self._named_files()
        root = self._root_of(spec)
        # Links in the suite's own `path` do not count, because the config chose them.
        folders = {folder for f in gone for folder in f.parents if not root.is_relative_to(folder)}
        links = set(filter(Path.is_symlink, folders))
        yield "which is reached through a link", [f for f in gone if links & {*f.parents}]
        targets = {real_path(file) for file in written if file.is_symlink()}
        led_to = [file for file in gone if real_path(file.parent) / file.name in targets]
        yield "which a link of the suite leads to", led_to
        if spec.listed_in:
            index = absolute(root / fill(spec.listed_in, spec.options))
            yield "which is the suite's `listed_in`", [file for file in gone if file == index]
        yield from ((f"which {named[real_path(f)]}", [f]) for f in gone if real_path(f) in named)
        yield from self._of_other_suites(name, gone)

    def _of_other_suites(self, name: str, gone: list[Path]) -> _Uses:
        own = self._specs[name]
        for other, spec in self._specs.items():
            if spec.source:
                continue
            try:
                # Such a suite is made by the same run of the generator, so it loses them too.
                if spec.generate == own.generate and self._root_of(spec) == self._root_of(own):
                    continue
                suite = self._open(other, spec)
                if spec.names_other_files:
                    suite.preload()  # Only a mapping that works says which files it loads.
                theirs = {real_path(snapshot.path) for snapshot in suite.files.all()}
            except VecrunError as error:
                why = f'which may belong to suite "{other}", as that does not load: {error.message}'
                yield why, [file for file in gone if self._may_hold(spec, file)]
            else:
                held = [file for file in gone if real_path(file) in theirs]
                yield f'which suite "{other}" also holds', held

    def _root_of(self, spec: SuiteSpec) -> Path:
        return suite_root(suite_paths(spec, self._project))

    def _may_hold(self, spec: SuiteSpec, file: Path) -> bool:
        try:
            paths = suite_paths(spec, self._project)
        except VecrunError:
            return True  # Its path needs a variable that is not set, so it could be anywhere.
        starts = [before_glob(path) for path in paths]
        starts += [suite_root(paths)] * spec.names_other_files
        pairing = spec.reader.pairing
        places = [*starts, *filter(None, map(pairing.companion_of, starts) if pairing else ())]
        return any(real_path(file).is_relative_to(real_path(place)) for place in places)


def _generate(name: str, spec: SuiteSpec, project: Path, open_suite: Opener) -> _Generated:
    command = spec.generate or []
    if not any(_OUT in word for word in command):
        hint = 'pass the folder to write to, as in generate = ["python", "gen.py", "{out}"]'
        raise VecrunError(f"`generate` has no {_OUT}", hint)
    with empty_mirror() as mirror:
        root = _folder_of(spec, project)
        out = copy_of(root, mirror)
        out.mkdir(parents=True, exist_ok=True)
        places: dict[str, object] = {"out": out, "python": find_python(project)}
        _run([fill(word, places) for word in command], spec, project)
        try:
            suite = open_suite(name, spec_in(mirror, spec, project))
        except VecrunError as error:
            message = error.message.replace(label_of(out), _OUT)
            hint = f"{_OUT} stands for the folder {label_of(root)}"
            raise _NothingWritten(
                f"the generator did not write the suite: {message}", hint
            ) from None
        snapshots = {snapshot.path: snapshot for snapshot in suite.files.all()}
        for path, snapshot in snapshots.items():
            snapshot.label = os.path.join(_OUT, os.path.relpath(path, out))  # noqa: PTH118
        strays = [f for f in sorted(out.rglob("*")) if f not in snapshots and not f.is_dir()]
        return _Generated(
            suite,
            {
                root.anchor / p.relative_to(mirror): snapshot.read()
                for p, snapshot in snapshots.items()
            },
            [file.relative_to(out).as_posix() for file in strays],
        )


def _folder_of(spec: SuiteSpec, project: Path) -> Path:
    """The folder that `{out}` stands for. A missing path is a folder unless it has a suffix."""
    return suite_root(
        [
            path if path.exists() or is_glob(path) or path.suffix[1:].isalpha() else path / "*"
            for path in suite_paths(spec, project)
        ]
    )


def _run(command: list[str], spec: SuiteSpec, project: Path) -> None:
    seconds = spec.generate_timeout
    # Unlike an implementation, a generator is the project's own build step: it sees every variable.
    with Launcher(Program(expand_words(command), project, seconds, inherits_all=True)) as launcher:
        record, child = launcher.start()
        if not child:
            raise VecrunError(f"the generator cannot start: {record.start_fault}")
        printed = child.read_last(4096)
    said = record.stderr or printed.decode(errors="backslashreplace")
    quoted = "".join(f"\n  {line}" for line in tail(said, _LINES_SHOWN))
    if record.timed_out:
        message = f"the generator timed out after {seconds:g} s{quoted}"
        raise VecrunError(message, "`generate_timeout` allows more")
    if record.exit_status:
        raise VecrunError(f"the generator {describe_exit(record.exit_status)}{quoted}")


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
