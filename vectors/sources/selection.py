"""Which files a suite's keys take: `path`, `include`, `listed_in`, `exclude` and its companions."""

import os
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ...base.errors import VecrunError, listing, suggest
from ...base.limits import Limits
from ...base.paths import absolute, fill, label_of, without_gz
from ...base.patterns import Patterns
from ...base.snapshot import Gzipped, Snapshot
from ...base.values import as_list
from ..readers import mapping_hint, needs_a_mapping
from ..spec import SuiteSpec
from .paths import (
    as_stored,
    before_glob,
    copy_of_source,
    is_glob,
    split_glob,
    suite_paths,
    suite_root,
)
from .pinned.source import Source
from .walking import Walk, is_plainly_no_vector, matches_whole_name, start_of_walk

if TYPE_CHECKING:
    from .pinned.cache import Cached

_SETTINGS = ("vecrun.toml", "known-gaps.toml", "pyproject.toml")
_LFS_POINTER = re.compile(
    rb"version https://git-lfs\S+\s+(ext-.*\s+)*oid sha256:[0-9a-f]+\s+size \d+\s*\Z"
)


class FileChoice:
    """`found` is what the globs take, and `files` are those of them that are read for records.

    Making one lists folders, but reads no file other than the suite's list of files.
    """

    def __init__(self, spec: SuiteSpec, project: Path, limits: Limits) -> None:
        self.spec, self._project, self._limits = spec, project, limits
        self._cached = _opened(spec.source, project, limits) if spec.source else None
        self.paths = suite_paths(spec, project)
        self.root = suite_root(self.paths)
        whole = self._cached.top if self._cached else copy_of_source(spec, project)
        self.boundary = whole or self.root
        """The folder that a file which the mapping names must lie in."""
        self.walk = self.new_walk()
        self._excluded = Patterns(_exclusions(as_list(spec.exclude)))
        self._passes_over_readmes = False
        self.found = list({file: None for path in self.paths for file in self._files_at(path)})
        self.list_file: Snapshot | None = None
        self.listed = self._listed()
        companion_of = {file: self._companion_of(file) for file in self.found}
        on_list = [file for file in self.found if self.listed is None or file in self.listed]
        serving = {companion_of[file] for file in on_list}
        self.files = [file for file in on_list if file not in serving and not self.excludes(file)]
        if self._passes_over_readmes:
            self.files = [file for file in self.files if not is_plainly_no_vector(file)]
        self.companion_of = {file: other for file in self.files if (other := companion_of[file])}
        """The file that each would be read with, whether that exists or not."""
        for file in self.companion_of.values() if self._cached else ():
            self.reach(file)

    def read_as(self, file: Path) -> Path:
        """A `.gz` file stands for its content, unless the suite sends its very bytes."""
        if (inner := without_gz(file)) == file or not self.spec.reads_whole_files:
            return inner
        globs = [path.name for path in self.paths if is_glob(path)] or as_list(self.spec.include)
        return file if any(matches_whole_name(glob, file) for glob in globs or ["*"]) else inner

    def companion_name(self, file: Path) -> Path | None:
        pairing = self.spec.reader.pairing
        return pairing and pairing.companion_of(self.read_as(file))

    def _companion_of(self, file: Path) -> Path | None:
        name = self.companion_name(file)
        return name and as_stored(name, beside=file)

    def new_walk(self) -> Walk:
        return Walk(self._cached.unfetched_below if self._cached else None)

    def reach(self, path: Path, may_be_a_part: bool = False) -> None:
        """Raise if a source's path was not fetched, so that it never counts as absent."""
        if self._cached:
            self._cached.reach(path, may_be_a_part)

    def take(self, walk: Walk, start: Path, patterns: Sequence[str]) -> list[Path]:
        """The files that the globs match. It is an error if they match one that was not fetched."""
        for pattern in patterns if self._cached else ():
            self.reach(start_of_walk(start, pattern)[0], may_be_a_part=True)
        files = walk.take(start, patterns)
        for path in (*walk.unfetched, *walk.unreadable):
            if not self.excludes(path):
                self.reach(path)
        return files

    def excludes(self, path: Path) -> bool:
        forms = (self.relative(form) for form in {path, self.read_as(path)})
        return bool(self._excluded) and any(map(self._excluded.match, forms))

    def why_left_out(self, entry: Path) -> str | None:
        """The key by which the config leaves out a file or a folder, if it does."""
        if self.excludes(entry):
            return "`exclude` names it"
        if self.list_file and entry in self._unlisted:
            return f"{self.list_file.relative} does not list it"
        companions, stems = self._with_dropped_inputs
        if entry in companions or (entry.parent, entry.name.partition(".")[0]) in stems:
            return "its input is left out"
        return None

    @cached_property
    def _unlisted(self) -> set[Path]:
        return set() if self.listed is None else set(self.found) - self.listed

    @cached_property
    def _with_dropped_inputs(self) -> tuple[set[Path | None], set[tuple[Path, str]]]:
        """The companions of the inputs that are left out, and the stems of those for `load`."""
        dropped = [file for file in self.found if file in self._unlisted or self.excludes(file)]
        loads = self.spec.loads_files
        stems = {(file.parent, file.name.partition(".")[0]) for file in dropped if loads}
        stems -= {(file.parent, file.name.partition(".")[0]) for file in self.files if loads}
        return set(map(self._companion_of, dropped)), stems

    def relative(self, path: Path) -> str:
        inside = str(path).removeprefix(f"{self.root}{os.sep}")  # This is faster than relpath.
        relative = os.path.relpath(path, self.root) if inside == str(path) else inside
        return relative.replace(os.sep, "/")

    def name_in_reports(self, path: Path) -> str:
        """Its path within the project or, if it lies outside that, within the suite."""
        inside = str(path).removeprefix(f"{self._project}{os.sep}")
        # An installed suite can lie in the project's virtual environment, which is no part of it.
        outside = inside == str(path) or "site-packages" in inside or self._cached
        return self.relative(path) if outside else inside.replace(os.sep, "/")

    def snapshot(self, file: Path, read_as: Path) -> Snapshot:
        """`read_as` is the name by which the file was asked for, which may lack its `.gz`."""
        self.reach(file)
        kind = Snapshot if without_gz(file) == file else Gzipped
        snapshot = kind(file, self._limits, self.relative(file), self.name_in_reports(file))
        if snapshot.size < 1024 and _LFS_POINTER.match(snapshot.read()):
            message = f"{snapshot.label}: is a Git LFS pointer, not the file that it stands for"
            raise VecrunError(message, "run `git lfs pull`; in CI, check out with LFS turned on")
        if isinstance(snapshot, Gzipped) and read_as != file:
            snapshot.stand_for_content()
        return snapshot

    def _files_at(self, path: Path) -> list[Path]:
        self.reach(before_glob(path), may_be_a_part=True)
        if is_glob(path):
            start, pattern = split_glob(path)
            patterns = [pattern]
        elif self._cached and (file := self._cached.lone_download(path)) and not self.spec.include:
            return [file]  # As with a `path` to one file, its name's ending does not matter.
        elif path.is_dir():
            start, suffixes = path, self.spec.reader.suffixes
            patterns = as_list(self.spec.include) or [f"**/*{suffix}" for suffix in suffixes]
            takes_any = self.spec.include or self.spec.reader.takes_any_file or any(suffixes)
            self._passes_over_readmes |= not takes_any
        elif path.exists():
            return [path]
        else:
            near = path.parent.is_dir() and [entry.name for entry in path.parent.iterdir()]
            hint = suggest(path.name, sorted(near)) if near else None
            raise VecrunError(
                f"{self._label_of(path)}: no such file or folder{self._in_source}", hint
            )
        if files := self.take(self.walk, start, patterns):
            return files
        for entry, fault in self.walk.unreadable.items():
            raise VecrunError(f"{label_of(entry)}: cannot be read: {fault}")
        message = f"{self._label_of(start)}: no file matches {listing(patterns)}{self._in_source}"
        raise VecrunError(message, _what_is_there(start, patterns, self._label_of))

    @property
    def _in_source(self) -> str:
        """Without these words, a path of a source reads as one of the project."""
        return f" in the source {self.spec.source.label}" if self.spec.source else ""

    def _label_of(self, path: Path) -> str:
        """As the suite's `path` would name it."""
        if not self._cached:
            return label_of(path)
        return Path(os.path.relpath(path, self._cached.top)).as_posix()

    def _listed(self) -> set[Path] | None:
        """The files that the suite's own list names. A suite with no list is taken whole."""
        if not self.spec.listed_in:
            return None
        file = as_stored(absolute(self.root / fill(self.spec.listed_in, self.spec.options)))
        self.reach(file)
        if not os.path.lexists(file):
            others = Walk().take(self.root, [re.sub(r"\{\w+\}", "*", self.spec.listed_in)])
            if others:
                hint = suggest(file.name, [other.name for other in others])
                raise VecrunError(f"{label_of(file)}: no such list of files", hint)
            return None
        self.list_file = self.snapshot(file, file)
        lines = filter(None, map(str.strip, self.list_file.text().splitlines()))
        listed = {as_stored(absolute(self.root / line)) for line in lines}
        if missing := sorted(self.relative(file) for file in listed if not file.is_file()):
            self.reach(absolute(self.root / missing[0]))
            message = f"{self.list_file.label}: lists files that are missing: {listing(missing)}"
            raise VecrunError(message)
        return listed


def _opened(source: Source, project: Path, limits: Limits) -> "Cached":
    from .pinned.cache import open_source

    return open_source(source, project, limits)


def _what_is_there(folder: Path, patterns: list[str], label: Callable[[Path], str]) -> str:
    names = sorted(entry.name for entry in folder.glob("[!.]*"))
    anchored = [pattern for pattern in patterns if not pattern.startswith("*")]
    for near in (*(folder / name for name in names), folder.parent):
        if near.is_dir() and Walk().take(near, anchored):
            return f'did you mean "{label(near)}"?'
    if foreign := next(
        (name for name in names if needs_a_mapping(name) and name not in _SETTINGS), None
    ):
        return mapping_hint(foreign)
    return f"it holds {listing(names) or 'nothing'}; `format` and `include` say which files count"


def _exclusions(patterns: list[str]) -> list[str]:
    """A pattern also excludes what is below it, and `**/` can stand for no folder at all."""
    forms = {
        form.removeprefix("./").strip("/") for p in patterns for form in (p, p.replace("**/", ""))
    }
    return [text for form in forms for text in (form, f"{form}/*")]
