"""Accounting for every entry of a suite's folders that is not read."""

import contextlib
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from ...base.account import UNREADABLE, Account
from ...base.errors import listing
from ...base.slips import NearNames
from .pairing import Pairing
from .selection import FileChoice
from .walking import Walk, is_plainly_no_vector

_SET_ASIDE = re.compile(
    r"^[.#]|(~|\.(bak|orig|rej|old|tmp|off|disabled|in|j2|jinja|tmpl|template))$"
)
_NATIVE_START = re.compile(rb"""[\s{"-]*format"?\s*:\s*["']?vecrun/1""")


class Survey:
    """`is_shared` says whether another suite of the config takes a file, so that it is not lost."""

    def __init__(
        self, choice: FileChoice, account: Account, is_shared: Callable[[Path], bool]
    ) -> None:
        self._choice, self._account, self._is_shared = choice, account, is_shared
        self._used = {*choice.files, *choice.companion_of.values()}
        self._used |= {choice.list_file.path} if choice.list_file else set()
        self._doubted: set[Path] = set()
        self._found = set(choice.found)
        self._near_names = NearNames()

    def tell_of_unreadable(self) -> None:
        choice = self._choice
        for entry, fault in choice.walk.unreadable.items():
            if not choice.excludes(entry):
                self._doubt(UNREADABLE, entry, f"it cannot be read: {fault}")

    def tell_of_the_rest(
        self,
        loaded: Iterable[Path] = (),
        pairings: Iterable[Pairing] = (),
        absent: Iterable[Path] = (),
        walks: Iterable[Walk] = (),
    ) -> None:
        """The arguments say which files the mapping named, how, and which of them it missed."""
        choice = self._choice
        self._used.update(loaded)
        for walk in (choice.walk, *walks):
            self._near_misses(walk)
        self._listed_but_not_taken()
        for pairing in filter(None, (choice.spec.reader.pairing, *pairings)):
            self._companions_without_input(pairing)
        for companion in (*choice.companion_of.values(), *absent):
            self._misnamed(companion)
        self._native_files_by_other_names()
        for entry in (*choice.found, *choice.walk.passed_over):
            if entry not in self._used and entry not in self._doubted:
                self._account.leave_out(choice.name_in_reports(entry), self._why_left_out(entry))

    def _why_left_out(self, entry: Path) -> str:
        choice = self._choice
        if choice.excludes(entry):
            return "`exclude` names it"
        if is_plainly_no_vector(entry.name):
            return "it is no vector"
        if entry.name.startswith("."):
            return "it is hidden"
        if choice.list_file and entry not in (choice.listed or ()) and entry.is_file():
            return f"{choice.list_file.relative} does not list it"
        return "no glob of the suite takes it"

    def _doubt(self, kind: str, entry: Path, why: str) -> None:
        self._doubted.add(entry)
        place = self._choice.name_in_reports(entry)
        self._account.doubt(kind, self._choice.relative(entry), place, why)

    def _may_be_lost(self, file: Path) -> bool:
        is_meant = self._choice.excludes(file) or is_plainly_no_vector(file.name)
        return not (file in self._used or file in self._doubted or is_meant)

    def _near_misses(self, walk: Walk) -> None:
        choice, hidden, found = self._choice, dict[str, None](), self._found
        for file, (kind, entry, pattern) in walk.missed.items():
            if file in found or not self._may_be_lost(file) or self._is_shared(file):
                continue
            name = choice.relative(file)
            if kind == "hidden":
                hidden[choice.name_in_reports(entry)] = None
            elif kind == "folder":
                why = f'"{pattern}" matches this folder, but takes no file in it, such as {name}'
                self._doubt("folder", entry, f"{why}; ** goes into folders")
            else:
                why = f'"{pattern}" is one slip from taking {name}, which nothing else takes'
                self._doubt("glob", entry, why)
        if hidden:
            self._account.note(
                f'suite "{self._account.suite}": what is hidden is not read: {listing(hidden, 5)}; '
                "`include` can name it"
            )

    def _native_files_by_other_names(self) -> None:
        choice, spec = self._choice, self._choice.spec
        if spec.reader.is_mapped or spec.include or not all(path.is_dir() for path in choice.paths):
            return
        for file in (f for f in choice.walk.passed_over if not _SET_ASIDE.search(f.name)):
            if self._may_be_lost(file) and _starts_as_native(file) and not self._is_shared(file):
                self._doubt("glob", file, "it is a native suite, but its name has another ending")

    def _listed_but_not_taken(self) -> None:
        choice, spec = self._choice, self._choice.spec
        if not choice.list_file or not choice.listed:
            if spec.listed_in and not choice.list_file:
                why = f"there is no list {spec.listed_in}, so every file is taken"
                self._account.note(f'suite "{self._account.suite}": {why}')
            return
        # Where the user chose a part of the folder, the rest of the list is left out by that word.
        is_narrowed = "include" in spec.own_keys or not all(path.is_dir() for path in choice.paths)
        suffixes = {file.suffix.lower() for file in self._used}
        pairing = spec.reader.pairing
        serving = {pairing and pairing.companion_of(file) for file in choice.listed}
        for file in sorted(choice.listed.difference(choice.found, serving)):
            is_chosen = is_narrowed and file.suffix.lower() in suffixes
            if self._may_be_lost(file) and not is_chosen and not self._is_shared(file):
                self._doubt(
                    "listed", file, f"{choice.list_file.relative} lists it, but no glob takes it"
                )

    def _companions_without_input(self, pairing: Pairing) -> None:
        choice = self._choice
        inputs = set(choice.found)
        if not pairing.has_a_fixed_name:  # One with a fixed name would serve any file beside it.
            suffixes = {file.suffix for file in choice.files}
            for folder, names in choice.walk.listings.items():
                inputs.update(folder / name for name in names if Path(name).suffix in suffixes)
        served = {pairing.companion_of(file) for file in inputs}
        any_exists, records = any(file and file.is_file() for file in served), set(choice.files)
        for folder in choice.walk.listings:
            for file in (file for file in pairing.companions_near(folder) if file not in served):
                # Such a file passes for an input where the suite's globs take every file.
                is_record = file in records and any_exists and choice.spec.reader.pairing
                if is_record or (self._may_be_lost(file) and not self._is_shared(file)):
                    self._doubt("unpaired", file, "it is an expected file whose input is gone")

    def _misnamed(self, wanted: Path) -> None:
        """A file that is looked for may well be absent, but not while one lies a slip away."""
        near = self._near_names.slip_of(wanted)
        if near and near not in self._used and not self._choice.excludes(near):
            name = self._choice.relative(wanted)
            self._doubt("unpaired", near, f"it is one slip from {name}, which is looked for")


def _starts_as_native(file: Path) -> bool:
    with contextlib.suppress(OSError):
        if file.is_file():
            with file.open("rb") as stream:
                return bool(_NATIVE_START.match(stream.read(100)))
    return False
