"""Which files make up a suite."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ...base.errors import VecrunError, listing, suggest
from ...base.limits import Limits
from ...base.paths import absolute, expand_variables, fill, label_of
from ...base.patterns import matches_any
from ...base.snapshot import Snapshot
from ...base.values import as_list
from ..readers import mapping_hint, needs_a_mapping
from ..spec import SuiteSpec


def is_glob(path: Path) -> bool:
    return bool(re.search(r"[*?\[]", str(path))) and not path.exists()


def split_glob(path: Path) -> tuple[Path, str]:
    """The folder that a glob starts from, and the rest of it."""
    start = next(folder for folder in path.parents if not is_glob(folder))
    return start, path.relative_to(start).as_posix()


def suite_paths(spec: SuiteSpec, project: Path) -> list[Path]:
    return [absolute(project / expand_variables(path)) for path in as_list(spec.path)]


def suite_root(paths: list[Path]) -> Path:
    """The folder that ids, `exclude` and a generator's `{out}` are relative to."""
    starts = [split_glob(p)[0] if is_glob(p) else p if p.is_dir() else p.parent for p in paths]
    return Path(os.path.commonpath(starts))


class SuiteFiles:
    """A snapshot of a suite's files, and of the files that they pair with or are listed in."""

    def __init__(self, spec: SuiteSpec, project: Path, limits: Limits) -> None:
        paths = suite_paths(spec, project)
        self.root = suite_root(paths)
        self._project, self._limits = project, limits
        self.companions: dict[Path, Snapshot] = {}
        found = {file: None for path in paths for file in self._files_at(path, spec)}
        files = self._listed(list(found), spec) if spec.listed_in else list(found)
        excluded = _exclusions(as_list(spec.exclude))
        kept = [file for file in files if not matches_any(excluded, self._relative(file))]
        companion_of = {file: spec.reader.companion_of(file) for file in files}
        companions = set(companion_of.values())
        kept = [file for file in kept if file not in companions]
        for companion in (companion_of[file] for file in kept):
            if companion and companion.is_file():
                self.companions[companion] = self._read(companion)
        if not kept:
            raise VecrunError(f"every file of {listing(map(label_of, paths))} is left out")
        self.snapshots = [self._read(file) for file in kept]

    def all(self) -> list[Snapshot]:
        return [*self.snapshots, *self.companions.values()]

    def _relative(self, file: Path) -> str:
        inside = str(file).removeprefix(f"{self.root}{os.sep}")  # This is faster than relpath.
        relative = os.path.relpath(file, self.root) if inside == str(file) else inside
        return relative.replace(os.sep, "/")

    def _read(self, file: Path) -> Snapshot:
        relative = self._relative(file)
        inside = str(file).removeprefix(f"{self._project}{os.sep}")
        # An installed suite can lie in the project's virtual environment, which is no part of it.
        outside = inside == str(file) or "site-packages" in inside
        name = relative if outside else inside.replace(os.sep, "/")
        return Snapshot(file, self._limits, relative, name)

    def _files_at(self, path: Path, spec: SuiteSpec) -> list[Path]:
        if is_glob(path):
            start, pattern = split_glob(path)
            patterns = [pattern]
        elif path.is_dir():
            start, suffixes = path, spec.reader.suffixes
            patterns = as_list(spec.include) or [f"**/*{suffix}" for suffix in suffixes]
        elif path.exists():
            return [path]
        else:
            near = path.parent.is_dir() and [entry.name for entry in path.parent.iterdir()]
            hint = suggest(path.name, sorted(near)) if near else None
            raise VecrunError(f"{label_of(path)}: no such file or folder", hint)
        files = sorted({file for pattern in patterns for file in _glob(start, pattern)})
        if not files:
            message = f"{label_of(start)}: no file matches {listing(patterns)}"
            raise VecrunError(message, _what_is_there(start, patterns))
        return files

    def _listed(self, files: list[Path], spec: SuiteSpec) -> list[Path]:
        """The files that the suite's own list names. A suite with no list is taken whole."""
        assert spec.listed_in
        name = fill(spec.listed_in, spec.options)
        if not (self.root / name).is_file():
            if others := sorted(self.root.glob(re.sub(r"\{\w+\}", "*", spec.listed_in))):
                message = f"{label_of(self.root / name)}: no such list of files"
                raise VecrunError(message, suggest(name, [other.name for other in others]))
            return files
        index = self.companions[self.root / name] = self._read(self.root / name)
        listed = {self.root / line.strip() for line in index.text().splitlines() if line.strip()}
        if missing := sorted(self._relative(file) for file in listed if not file.is_file()):
            raise VecrunError(f"{index.label}: lists files that are missing: {listing(missing)}")
        return [file for file in files if file in listed]


def _glob(start: Path, pattern: str) -> Iterator[Path]:
    import glob

    # `*.rsp` also takes `X.RSP`. Unlike Path.glob, this passes over hidden files and follows links.
    stem, dot, suffix = pattern.rpartition(".")
    if dot and suffix.isalnum():
        pattern = stem + dot + "".join(f"[{c.lower()}{c.upper()}]" for c in suffix)
    for name in glob.iglob(pattern, root_dir=start, recursive=True):  # noqa: PTH207
        if not (start / name).is_dir():
            yield start / name


def _what_is_there(folder: Path, patterns: list[str]) -> str:
    names = sorted(entry.name for entry in folder.glob("[!.]*"))
    anchored = [pattern for pattern in patterns if not pattern.startswith("*")]
    for near in (*(folder / name for name in names), folder.parent):
        if any(any(_glob(near, pattern)) for pattern in anchored):
            return f'did you mean "{label_of(near)}"?'
    if foreign := next(filter(needs_a_mapping, names), None):
        return mapping_hint(foreign)
    return f"it holds {listing(names) or 'nothing'}; `format` and `include` say which files count"


def _exclusions(patterns: list[str]) -> list[str]:
    """A pattern also excludes what is below it, and `**/` can stand for no folder at all."""
    forms = {
        form.removeprefix("./").strip("/") for p in patterns for form in (p, p.replace("**/", ""))
    }
    return [text for form in forms for text in (form, f"{form}/*")]
