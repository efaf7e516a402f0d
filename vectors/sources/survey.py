"""Accounting for every entry of a suite's folders that is not read."""

from collections.abc import Callable
from pathlib import Path

from ...base.account import UNREADABLE, Account
from ...base.errors import listing
from ...base.slips import NearNames
from .selection import FileChoice
from .walking import is_plainly_no_vector


def account_for_files(
    choice: FileChoice, account: Account, is_shared: Callable[[Path], bool]
) -> None:
    """`is_shared` says whether another suite of the config takes a file, so that it is not lost."""
    _Survey(choice, account, is_shared).tell()


class _Survey:
    def __init__(
        self, choice: FileChoice, account: Account, is_shared: Callable[[Path], bool]
    ) -> None:
        self._choice, self._account, self._is_shared = choice, account, is_shared
        self._used = {*choice.files, *choice.companion_of.values()}
        self._used |= {choice.list_file.path} if choice.list_file else set()
        self._doubted: set[Path] = set()

    def tell(self) -> None:
        choice = self._choice
        for entry, fault in choice.walk.unreadable.items():
            if not choice.excludes(entry):
                self._doubt(UNREADABLE, entry, f"it cannot be read: {fault}")
        self._near_misses()
        self._listed_but_not_taken()
        if choice.companion_of:
            self._companions_without_input()
            self._misnamed_companions()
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

    def _near_misses(self) -> None:
        choice, hidden, found = self._choice, dict[str, None](), set(self._choice.found)
        for file, (kind, entry, pattern) in choice.walk.missed.items():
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
        serving = {spec.reader.companion_of(file) for file in choice.listed}
        for file in sorted(choice.listed.difference(choice.found, serving)):
            is_chosen = is_narrowed and file.suffix.lower() in suffixes
            if self._may_be_lost(file) and not is_chosen and not self._is_shared(file):
                self._doubt(
                    "listed", file, f"{choice.list_file.relative} lists it, but no glob takes it"
                )

    def _companions_without_input(self) -> None:
        choice, reader = self._choice, self._choice.spec.reader
        suffixes = {file.suffix for file in choice.companion_of}
        seen = (folder / name for folder, names in choice.walk.listings.items() for name in names)
        inputs = {*choice.found, *(file for file in seen if file.suffix in suffixes)}
        if (
            len({file.name for file in choice.companion_of.values()})
            == 1
            < len(choice.companion_of)
        ):
            inputs = set(choice.found)  # A companion with a fixed name would serve any neighbour.
        served = {reader.companion_of(file) for file in inputs}
        any_exists = any(companion.is_file() for companion in choice.companion_of.values())
        for folder in choice.walk.listings:
            for file in reader.companions_near(folder):
                # Such a file can pass for an input, if the suite's globs take every file.
                is_record = file in self._used and any_exists
                is_lost = is_record or self._may_be_lost(file)
                if file not in served and is_lost and (is_record or not self._is_shared(file)):
                    self._doubt("unpaired", file, "it is an expected file whose input is gone")

    def _misnamed_companions(self) -> None:
        """An input may need no companion, but not while one lies there under a slip of the name."""
        near_names = NearNames()
        for companion in self._choice.companion_of.values():
            near = near_names.slip_of(companion)
            if near and near not in self._used and not self._choice.excludes(near):
                wanted = self._choice.relative(companion)
                self._doubt("unpaired", near, f"it is one slip from {wanted}, which is looked for")
