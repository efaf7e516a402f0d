"""The mutants of a library: where each is, which vectors reach it, and what became of it."""

import bisect
import itertools
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Final, Literal

from msgspec import Meta, Struct

from ...adapters.kinds.python_mutants import Change, SourceFile, Survey
from ...adapters.pool import Pool
from ...base.errors import VecrunError, listing
from ..search.panel import Finding
from ..search.starting import Ground

SCHEMA: Final = "vecrun.mutants/1"
Status = Literal["caught", "missed", "unproven"]
STATUSES: tuple[Status, ...] = ("caught", "missed", "unproven")
_CONTEXT = 3


class Reported(Struct):
    file: Annotated[str, Meta(description="Or the name of an implementation with `mutant_of`")]
    line: int | None
    diff: Annotated[str | None, Meta(description="A unified diff, for `patch -p1`")]
    status: Status
    vector: Annotated[str | None, Meta(description="The id that caught it, or was written for it")]


class MutantsReport(Struct):
    schema: Literal["vecrun.mutants/1"]
    exit_code: Literal[0, 1]
    mutants: list[Reported]


class Source:
    """A file of the library. Its name starts in the current folder, or else at its package."""

    def __init__(self, file: SourceFile) -> None:
        self.file, path = file, Path(file.path)
        steps = file.module.count(".") + 1 + (path.name == "__init__.py")
        is_near = path.is_relative_to(Path.cwd())
        near = path.relative_to(Path.cwd()) if is_near else Path(*path.parts[-steps:])
        self.name = near.as_posix()
        self.lines: list[str] = re.findall(r".*\n|.+", file.text)
        self._starts = [0, *itertools.accumulate(map(len, self.lines))]
        with path.open("rb") as stream:
            self._mark = "\ufeff" * stream.read(3).startswith(b"\xef\xbb\xbf")

    @property
    def unreached(self) -> list[int]:
        return sorted({*self.file.lines} - self.file.always - self.file.reach.keys())

    def reaching(self, lines: tuple[int, int], vectors: int) -> Sequence[int]:
        """The numbers of the vectors that run any of the lines."""
        among = range(lines[0], lines[1] + 1)
        if not self.file.always.isdisjoint(among):
            return range(vectors)
        return sorted({number for line in among for number in self.file.reach.get(line, ())})

    def changed(self, change: Change) -> tuple[int, list[str], list[str]]:
        """The number of the first line that changes, and the lines before and after."""
        (start, end), text = change.span, self.file.text
        first, last = (bisect.bisect(self._starts, at) - 1 for at in (start, end - 1))
        new = text[self._starts[first] : start] + change.new + text[end : self._starts[last + 1]]
        return first + 1, self.lines[first : last + 1], re.findall(r".*\n|.+", new)

    def diff(self, change: Change) -> str:
        line, old, new = self.changed(change)
        start = max(line - 1 - _CONTEXT, 0)
        before, after = self.lines[start : line - 1], self.lines[line - 1 + len(old) :][:_CONTEXT]
        for some in () if start else [before] if before else [old, new]:
            some[0] = self._mark + some[0]
        sizes = (len(before) + len(some) + len(after) for some in (old, new))
        head = "--- a/{0}\n+++ b/{0}\n@@ -{1},{2} +{1},{3} @@\n".format(
            self.name, start + 1, *sizes
        )
        parts = zip(" -+ ", (before, old, new, after), strict=True)
        return head + "".join(
            sign + each + "\n\\ No newline at end of file\n" * (not each.endswith("\n"))
            for sign, some in parts
            for each in some
        )


class Mutant(Struct, eq=False):
    """A fault in a file of the library, or else a broken copy that the user has built."""

    fault: tuple[Source, Change] | Pool
    status: Status = "unproven"
    vector: str | None = None
    proof: tuple[Ground, Finding] | None = None

    @property
    def name(self) -> str:
        return self.fault.name if isinstance(self.fault, Pool) else self.fault[0].name

    @property
    def hints(self) -> list[Any]:
        return [] if isinstance(self.fault, Pool) else self.fault[1].hints

    def reported(self) -> Reported:
        if isinstance(self.fault, Pool):
            return Reported(self.name, None, None, self.status, self.vector)
        source, change = self.fault
        line = source.changed(change)[0]
        return Reported(self.name, line, source.diff(change), self.status, self.vector)


def sources_in(survey: Survey, modules: Sequence[str]) -> Iterator[Source]:
    for module in modules:
        if not any(f"{file.module}.".startswith(f"{module}.") for file in survey.files):
            if any(f"{name}.".startswith(f"{module}.") for name in survey.without_source):
                hint = "for other languages, build a broken copy and give it `mutant_of`"
                raise VecrunError(f'the module "{module}" has no .py file', hint)
            others = sorted({name.partition(".")[0] for name in survey.libraries})
            hint = f"give its name as in an `import`, such as {listing(others)}" if others else None
            raise VecrunError(f'the adapter never imports a module "{module}"', hint)
    return map(Source, sorted(survey.files, key=lambda file: file.module))
