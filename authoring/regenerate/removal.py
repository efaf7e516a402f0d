"""The files that `regenerate` must not remove, although they are no longer generated."""

import contextlib
import os
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path

from ...base.errors import VecrunError, listing
from ...base.limits import MIB
from ...base.paths import absolute, fill, label_of
from ...base.writing import real_path
from ...vectors.sources.paths import is_glob, split_glob, suite_paths, suite_root
from ...vectors.spec import SuiteSpec
from ..copies import Opener

_PROGRAM_SUFFIXES = frozenset(
    ".c .cc .cjs .cpp .cs .go .h .java .js .mjs .php .pl .py .rb .rs .sh .toml .ts".split()  # noqa: SIM905
)
Kept = Iterator[tuple[str, list[Path]]]
"""Each reason to keep files, with the files for which it holds."""


class RemovalCheck:
    """`named_files` gives the files that the config names, by their real paths, with their uses."""

    def __init__(
        self,
        specs: Mapping[str, SuiteSpec],
        project: Path,
        open_suite: Opener,
        named_files: Callable[[], Mapping[Path, str]],
    ) -> None:
        self._specs, self._project, self._open = specs, project, open_suite
        self._named_files = named_files

    def require_unused(self, name: str, gone: list[Path], written: Collection[Path]) -> None:
        """Raise VecrunError unless each file of `gone` is only a vector that is no longer made."""
        if not gone:
            return
        reasons = (
            *self._own(name, gone, written),
            *self._tools(gone, written),
            *self._of_other_suites(name, gone),
        )
        for why, files in reasons:
            if files:
                raise VecrunError(
                    f"regenerating would remove {listing(map(label_of, files))}, {why}",
                    "leave that out of the suite with `exclude` or, if it is stale, delete it",
                )

    def _own(self, name: str, gone: list[Path], written: Collection[Path]) -> Kept:
        spec = self._specs[name]
        root = self._root_of(spec)
        yield "which is reached through a link", [f for f in gone if _is_beyond_a_link(f, root)]
        targets = {real_path(file) for file in written if file.is_symlink()}
        yield "which a link of the suite leads to", [f for f in gone if _entry(f) in targets]
        if spec.listed_in:
            index = absolute(root / fill(spec.listed_in, spec.options))
            yield "which is the suite's `listed_in`", [file for file in gone if file == index]

    def _tools(self, gone: list[Path], written: Collection[Path]) -> Kept:
        named = self._named_files()
        yield from ((f"which {named[real_path(f)]}", [f]) for f in gone if real_path(f) in named)
        # A file of a type that the generator writes is a vector, even if a program mentions it.
        suffixes = {file.suffix for file in written}
        unusual = [file for file in gone if file.suffix not in suffixes]
        programs = [f for f in unusual if f.suffix in _PROGRAM_SUFFIXES or _start(f, 2) == b"#!"]
        yield "which looks like a program or its settings", programs
        for tool in named if unusual else ():
            text = _start(tool, MIB)
            mentioned = [file for file in unusual if os.fsencode(file.name) in text]
            yield f"which {label_of(tool)} mentions", mentioned

    def _of_other_suites(self, name: str, gone: list[Path]) -> Kept:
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
                yield (
                    f'which suite "{other}" also holds',
                    [f for f in gone if real_path(f) in theirs],
                )

    def _root_of(self, spec: SuiteSpec) -> Path:
        return suite_root(suite_paths(spec, self._project))

    def _may_hold(self, spec: SuiteSpec, file: Path) -> bool:
        try:
            paths = suite_paths(spec, self._project)
        except VecrunError:
            return True  # Its path needs a variable that is not set, so it could be anywhere.
        starts = [split_glob(path)[0] if is_glob(path) else path for path in paths]
        starts += [suite_root(paths)] * spec.names_other_files
        pairing = spec.reader.pairing
        places = [*starts, *filter(None, map(pairing.companion_of, starts) if pairing else ())]
        return any(real_path(file).is_relative_to(real_path(place)) for place in places)


def _entry(file: Path) -> Path:
    """The real place of a file's own entry in its folder. The file may itself be a link."""
    return real_path(file.parent) / file.name


def _is_beyond_a_link(file: Path, root: Path) -> bool:
    """Links in the suite's own `path` do not count, because the config chose them."""
    return any(folder.is_symlink() for folder in file.parents if not root.is_relative_to(folder))


def _start(file: Path, size: int) -> bytes:
    with contextlib.suppress(OSError), file.open("rb") as stream:
        return stream.read(size)
    return b""
