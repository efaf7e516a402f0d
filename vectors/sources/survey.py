"""The account of a suite's folders: each file is used, is left out on purpose, or is a doubt."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from ...base.account import Account
from ...base.errors import counted, listing
from ...base.paths import without_gz
from .paths import is_glob, split_glob
from .selection import FileChoice
from .walking import Walk, is_plainly_no_vector, nearly_matches


class Survey:
    """`other_use` says what else the config does with a file, if anything."""

    def __init__(
        self, choice: FileChoice, account: Account, other_use: Callable[[Path], str | None]
    ) -> None:
        self._choice, self._account, self._other_use = choice, account, other_use
        self._folders = [path for path in choice.paths if path.is_dir()]
        self._globs = [split_glob(path)[1] for path in choice.paths if is_glob(path)]

    def tell_of_unreadable(self) -> None:
        choice = self._choice
        for entry, fault in choice.walk.unreadable.items():
            if not choice.excludes(entry):
                place, why = choice.name_in_reports(entry), f"it cannot be read: {fault}"
                self._account.doubt_unreadable(choice.relative(entry), place, why)

    def tell_of_the_rest(self, named: Iterable[Path] = ()) -> None:
        """`named` are the files that the mapping asked for, whether they exist or not."""
        choice, account = self._choice, self._account
        looked_for = {*named, *choice.companion_of.values()}.difference(choice.files)
        used = {*choice.files, *looked_for, *([choice.list_file.path] if choice.list_file else [])}
        lost, hidden = dict[str, list[Path]](), list[str]()
        in_use = {
            folder for parent in {f.parent for f in used} for folder in (parent, *parent.parents)
        }
        for entry in dict.fromkeys(self._entries(looked_for)):
            if entry in used:
                continue
            why = self._why_left_out(entry)
            names = map(choice.relative, () if why else (entry, without_gz(entry)))
            if settled := next((name for name in names if account.settles(f"file:{name}")), None):
                self._doubt(settled, [entry])
            elif why := why or self._other_use(entry):
                account.leave_out(choice.name_in_reports(entry), why)
                hidden += [choice.name_in_reports(entry)] * (why == "it is hidden")
            else:
                lost.setdefault(self._group_of(entry, in_use), []).append(entry)
        for group, files in lost.items():
            self._doubt(group, files)
        self._doubt_outputs_read_as_inputs()
        if hidden:
            note = f"what is hidden is not read: {listing(hidden, 5)}; `include` can name it"
            account.note(f'suite "{account.suite}": {note}')
        if choice.spec.listed_in and not choice.list_file:
            note = f"there is no list {choice.spec.listed_in}, so every file is taken"
            account.note(f'suite "{account.suite}": {note}')

    def _doubt(self, subject: str, files: list[Path]) -> None:
        others = f", or {counted(len(files) - 1, 'other')} like it" * (len(files) > 1)
        why = f"no suite takes, loads or excludes this file{others}"
        self._account.doubt("file", subject, self._choice.name_in_reports(files[0]), why)

    def _entries(self, looked_for: set[Path]) -> Iterator[Path]:
        """The files to account for, and the folders that are left out whole."""
        choice = self._choice
        yield from choice.found
        inside = tuple(f"{folder}{os.sep}" for folder in self._folders)
        is_nearly_taken = self._near_misses(looked_for)
        for entry in choice.walk.passed_over:
            if str(entry).startswith(inside) or is_nearly_taken(entry):
                yield from self._expanded(entry)
        # The expected outputs can lie in a folder of their own, beside the suite's.
        beside = {file.parent for file in choice.companion_of.values()} - choice.walk.searched
        for folder in sorted(beside) if self._folders or self._globs else ():
            if not str(folder / "_").startswith(inside):
                holds_inputs = any(each.is_relative_to(folder) for each in choice.walk.searched)
                files = Walk().take(folder, ["*" if holds_inputs else "**"])
                yield from (file for file in files if self._folders or is_nearly_taken(file))

    def _near_misses(self, looked_for: set[Path]) -> Callable[[Path], bool]:
        """The folder of a glob holds other things too, so only what it nearly takes is a loss."""
        choice = self._choice
        suffixes = {choice.read_as(file).suffix for file in choice.files}
        passed_over = map(choice.read_as, choice.walk.passed_over)
        inputs = {entry.stem for entry in passed_over if entry.suffix in suffixes}
        outputs = {file.suffix or file.name for file in map(choice.read_as, looked_for)} - suffixes
        steps = {step for pattern in self._globs for step in pattern.split("/")}
        steps |= {f"*{ending}" if ending[0] == "." else ending for ending in outputs}

        def is_nearly_taken(entry: Path) -> bool:
            plain = choice.read_as(entry)
            return (
                entry in choice.walk.matched_folders
                or ((plain.suffix or plain.name) in outputs and plain.stem not in inputs)
                or any(nearly_matches(s, name) for s in steps for name in {entry.name, plain.name})
            )

        return is_nearly_taken

    def _expanded(self, entry: Path) -> Iterable[Path]:
        if not entry.is_dir() or self._why_left_out(entry):
            return [entry]
        walk = Walk()
        files = walk.take(entry, ["**"], skips=lambda folder: bool(self._why_left_out(folder)))
        return [*files, *walk.passed_over, *walk.unreadable]

    def _why_left_out(self, entry: Path) -> str | None:
        if why := self._choice.why_left_out(entry):
            return why
        root = self._choice.root
        above = (f for f in entry.parents if f != root and f.is_relative_to(root))
        if any(map(is_plainly_no_vector, (entry, *above))):
            return "it is no vector"
        return "it is hidden" if entry.name.startswith(".") else None

    def _group_of(self, file: Path, in_use: set[Path]) -> str:
        """A pattern for the outermost folder of which nothing is used, or for its extension."""
        if unused := [folder for folder in file.parents if folder not in in_use]:
            return f"{self._choice.relative(unused[-1])}/*"
        return f"*{file.suffix}" if file.suffix[1:2].isalpha() else self._choice.relative(file)

    def _doubt_outputs_read_as_inputs(self) -> None:
        """Where the globs take every file, an expected output whose input is gone is taken too."""
        choice, pairing = self._choice, self._choice.spec.reader.pairing
        if pairing and any(map(Path.is_file, choice.companion_of.values())):
            folders = {file.parent for file in choice.files}
            outputs = {file for folder in folders for file in pairing.companions_near(folder)}
            for file in sorted(outputs.intersection(choice.files)):
                why = "it is named as an expected output is, but has no input"
                self._account.doubt(
                    "file", choice.relative(file), choice.name_in_reports(file), why
                )
