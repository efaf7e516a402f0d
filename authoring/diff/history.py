"""Files as a git commit has them. The work tree and the index are left alone.

`diff` runs only today's plug-ins, so it also checks that the files they depend on have not changed.
"""

import ast
import os
import re
import sys
import tempfile
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any

from ...base.errors import VecrunError
from ...base.git import GitError, git
from ...base.paths import absolute, label_of
from ...base.plugins import RUNNING
from ...base.values import is_array
from ...base.writing import real_path
from ...vectors.sources.paths import before_glob, is_glob, split_glob, suite_paths
from ...vectors.spec import SuiteSpec
from ..copies import copy_of

_LINK, _SUBMODULE = "120000", "160000"
_LOCATIONS = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_COMMON_DIR",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
)


class Commit:
    """A git commit, whose files can be extracted into the empty folder `mirror`."""

    def __init__(self, ref: str, inside: Path, mirror: Path, is_submodule: bool = False) -> None:
        # A hook's variables are those of the outer repository.
        self._mirror, self._located = mirror, {} if is_submodule else _location_of(inside)
        self.top = absolute(inside / self._git(inside, "rev-parse", "--show-cdup").strip())
        try:
            verify = "rev-parse", "--verify", "--end-of-options", f"{ref}^{{commit}}"
            self._id = self._git(inside, *verify).strip()
        except VecrunError:
            hint = "a shallow clone lacks earlier commits and other branches: fetch it first"
            raise VecrunError(f'git has no commit "{ref}" in {self.top}', hint) from None

    def extract_settings(self) -> None:
        """Extract every TOML file: the config, and the presets that it can name."""
        self._extract(lambda mode, path: path.suffix == ".toml" and mode != _SUBMODULE)

    def extract_suites(self, specs: Collection[SuiteSpec], project: Path) -> None:
        """Extract the files of all suites in one step, as each step reads the whole commit."""
        paths = [path for spec in specs for path in suite_paths(spec, project)]
        starts = [before_glob(path) for path in paths]
        for start in starts:
            if not start.is_relative_to(self.top):
                message = (
                    f"{label_of(start)} is outside the git repository, which has no version of it"
                )
                raise VecrunError(message, "choose the other suites with --suite")
        # A companion can lie anywhere, as with pair = "../output/{stem}.json".
        has_companions = any(spec.reader.pairing or spec.names_other_files for spec in specs)
        self._extract_below([self.top] if has_companions else starts, starts)

    def changed_among(self, files: Iterable[Path]) -> list[Path]:
        """Those of the files that lie in the repository, and were otherwise or absent in it."""
        top = real_path(self.top)
        reals = {real_path(file) for file in files}
        own = sorted(self.top / r.relative_to(top) for r in reals if r.is_relative_to(top))
        if own:
            self._extract_below(own, own)
        return [file for file in own if not _means_the_same(file, copy_of(file, self._mirror))]

    def refuse_unversioned(self, files: Iterable[Path]) -> None:
        """Raise if the commit lacks one of the files only because git does not keep that file."""
        inside = (file for file in files if file.is_relative_to(self.top))
        if not (new := [f for f in inside if not os.path.lexists(copy_of(f, self._mirror))]):
            return
        others = "ls-files", "-z", "--others", "--exclude-standard"
        ignored = self._git(self.top, *others, "--ignored", "--directory").split("\0")[:-1]
        nested = [name for name in self._git(self.top, *others).split("\0") if name.endswith("/")]
        for names, why in ((ignored, "is ignored by git"), (nested, "is of another repository")):
            places = {self.top / name for name in names}
            for file in (file for file in new if not places.isdisjoint([file, *file.parents])):
                raise VecrunError(
                    f"{label_of(file)} {why}, so no commit has a version of it",
                    "compare two copies as `vecrun diff OLD NEW`, give the suite a `source`, or "
                    "choose the other suites with --suite",
                )

    def has_suite(self, spec: SuiteSpec, project: Path) -> bool:
        """Whether anything of the suite was extracted."""
        return any(_exists(copy_of(path, self._mirror)) for path in suite_paths(spec, project))

    def _extract_below(self, starts: list[Path], submodules: list[Path]) -> None:
        is_needed, is_needed_submodule = _related_to(starts), _related_to(submodules)

        def wanted(mode: str, path: Path) -> bool:
            return is_needed_submodule(path) if mode == _SUBMODULE else is_needed(path)

        if _LINK in self._extract(wanted):  # A link can lead to any file, so extract them all.
            self._extract(lambda mode, _: mode != _SUBMODULE)

    def _extract(self, wanted: Callable[[str, Path], bool]) -> set[str]:
        """Extract the entries that are `wanted`, and return their git modes."""
        modes: set[str] = set()
        names: list[str] = []
        for entry in self._git(self.top, "ls-tree", "-r", "-z", self._id).split("\0")[:-1]:
            about, _, name = entry.partition("\t")
            mode, _, target = about.split()
            path = self.top / name
            if not wanted(mode, path):
                continue
            modes.add(mode)
            if mode != _SUBMODULE:
                names.append(name)
            elif (path / ".git").exists():
                Commit(target, path, self._mirror, is_submodule=True)._extract_below([path], [])
            else:
                message = f"the submodule {label_of(path)} is not checked out"
                raise VecrunError(message, "run `git submodule update --init`")
        # A checkout applies git's filters, as the work tree did. It uses a temporary index, so that
        # the user's is left alone.
        with tempfile.TemporaryDirectory(prefix="vecrun-") as folder:
            index = str(absolute(folder) / "index")
            self._git(self.top, "read-tree", self._id, GIT_INDEX_FILE=index)
            prefix = f"--prefix={copy_of(self.top, self._mirror).as_posix()}/"
            listed = "".join(f"{name}\0" for name in names)
            checkout = "checkout-index", "-f", "-z", prefix, "--stdin"
            self._git(self.top, *checkout, text=listed, GIT_INDEX_FILE=index)
        return modes

    def _git(self, folder: Path, *words: str, text: str = "", **variables: str) -> str:
        try:
            return git(folder, words, variables=self._located | variables, given=text)
        except GitError as error:
            raise error.at(str(folder)) from None


def _location_of(folder: Path) -> dict[str, str]:
    """The variables with which git finds the repository of `folder`, also from within a hook."""
    located = {n: str(absolute(os.environ[n])) for n in _LOCATIONS if os.environ.get(n)}
    if "GIT_WORK_TREE" not in located and any(
        (above / ".git").exists() for above in (folder, *folder.parents)
    ):
        # A hook gets GIT_DIR alone, with which git takes the current folder for the top.
        located.pop("GIT_DIR", None)
    return located


def _related_to(starts: Iterable[Path]) -> Callable[[Path], bool]:
    """A test of whether a path is one of `starts`, lies inside one, or holds one."""
    places = set(starts)
    holders = {folder for start in places for folder in start.parents}
    return lambda path: path in holders or not places.isdisjoint([path, *path.parents])


def _exists(path: Path) -> bool:
    if not is_glob(path):
        return path.exists()
    start, pattern = split_glob(path)
    return any(start.glob(pattern))


class Footprint:
    """From its making on, it notes each file that a plug-in imports, opens or names in a command.

    Python cannot take an audit hook away again, so only a command may make one.
    """

    def __init__(self) -> None:
        self._names: set[str] = set()
        sys.addaudithook(self._note)

    def _note(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event not in ("open", "exec", "os.system", "subprocess.Popen") or not RUNNING.get():
            return
        if event in ("open", "exec"):
            name = getattr(arguments[0], "co_filename", arguments[0])
            if isinstance(name, str | bytes | Path):
                self._names.add(os.fsdecode(name))
            return
        command, folder = arguments[1:3] if event == "subprocess.Popen" else (arguments[0], None)
        for argument in map(os.fsdecode, command if is_array(command) else [command]):
            words = {argument, *re.split(r"[\s;&|<>='\"]+", argument)}
            self._names.update(str(Path(os.fsdecode(folder or "."), word)) for word in words)

    def files(self) -> list[Path]:
        """Python's own files and those of installed packages are the same for both versions."""
        paths = sorted({absolute(name) for name in list(self._names)})
        pythons = {Path(sys.prefix, "lib"), Path(sys.base_prefix, "lib")}
        return [
            path
            for path in paths
            if not os.path.isdir(path)  # noqa: PTH112 - it never raises
            and {"site-packages", "__pycache__"}.isdisjoint(path.parts)
            and not any(map(path.is_relative_to, pythons))
        ]


def _means_the_same(file: Path, earlier: Path) -> bool:
    """In Python's source, comments and layout do not count."""
    if not (os.path.lexists(file) or os.path.lexists(earlier)):
        return True
    try:
        now, then = file.read_bytes(), earlier.read_bytes()
        return now == then or (file.suffix == ".py" and _tree(now) == _tree(then))
    except (OSError, SyntaxError, ValueError):
        return False


def _tree(source: bytes) -> str:
    return ast.dump(ast.parse(source))
