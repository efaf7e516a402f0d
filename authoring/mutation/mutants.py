"""The mutants of a library: where each is, which vectors reach it, and what became of it."""

import bisect
import itertools
import pkgutil
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Final, Literal, NamedTuple, get_args

from msgspec import Meta, Struct

from ...adapters.kinds.python_mutants import Change, SourceFile, Survey
from ...adapters.pool import Pool
from ...base.errors import VecrunError, listing
from ...base.text import cut
from ...vectors.model import Expected
from ..search.found import id_of
from ..search.panel import Finding
from ..search.starting import Ground

SCHEMA: Final = "vecrun.mutants/1"
Status = Literal["caught", "missed", "unproven"]
STATUSES: tuple[Status, ...] = get_args(Status)
_CONTEXT, _LINES_SHOWN = 3, 4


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
        self.name, self.module = near.as_posix(), file.module
        self.lines: list[str] = re.findall(r".*\n|.+", file.text)
        self._starts = [0, *itertools.accumulate(map(len, self.lines))]
        with path.open("rb") as stream:
            self._mark = "\ufeff" * stream.read(3).startswith(b"\xef\xbb\xbf")

    @property
    def unreached(self) -> list[int]:
        return sorted({*self.file.lines} - self.file.always - self.file.reach.keys())

    def neighbours(self) -> Iterator[str]:
        """The modules of the package that this file opens, if it opens one."""
        if (path := Path(self.file.path)).name == "__init__.py":
            found = pkgutil.iter_modules([str(path.parent)], f"{self.module}.")
            yield from (each.name for each in found if not each.name.endswith(".__main__"))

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
        if not start:
            for some in [before] if before else [old, new]:
                some[0] = self._mark + some[0]
        was, now = (f"{start + 1},{len(before) + len(some) + len(after)}" for some in (old, new))
        head = f"--- a/{self.name}\n+++ b/{self.name}\n@@ -{was} +{now} @@\n"
        parts = zip(" -+ ", (before, old, new, after), strict=True)
        return head + "".join(
            sign + each + "\n\\ No newline at end of file\n" * (not each.endswith("\n"))
            for sign, some in parts
            for each in some
        )


class Proof(NamedTuple):
    """An input on which a mutant fails, if the original's answer is expected."""

    ground: Ground
    finding: Finding
    expected: Expected

    @property
    def vector(self) -> str:
        return id_of(self.finding.trial, "missing")


class Mutant:
    """`key` tells it from all others, and `hints` are values that may well show its fault."""

    def __init__(self, name: str, key: str, hints: Sequence[Any] = ()) -> None:
        self.name, self.key, self.hints = name, key, hints
        self.caught_by: str | None = None
        self.proof: Proof | None = None

    @property
    def status(self) -> Status:
        return "caught" if self.caught_by else "missed" if self.proof else "unproven"

    @property
    def vector(self) -> str | None:
        return self.proof.vector if self.proof else self.caught_by

    @property
    def place(self) -> str:
        return self.name

    def reported(self) -> Reported:
        return Reported(self.name, None, None, self.status, self.vector)

    def described(self) -> Iterator[str]:
        """A heading, and the lines that show the fault."""
        yield f'"{self.name}" passes every vector'


class BrokenCopy(Mutant):
    """An implementation with `mutant_of`."""

    def __init__(self, pool: Pool) -> None:
        super().__init__(pool.name, pool.name)
        self.pool = pool


class SourceMutant(Mutant):
    def __init__(self, source: Source, change: Change) -> None:
        super().__init__(source.name, source.diff(change), change.hints)
        self.source, self.change = source, change
        self._line, *self._sides = source.changed(change)

    @property
    def place(self) -> str:
        return f"{self.name}, line {self._line}"

    def reported(self) -> Reported:
        return Reported(self.name, self._line, self.key, self.status, self.vector)

    def described(self) -> Iterator[str]:
        yield f"{self.name}:{self._line}: {self.change.what}"
        for sign, lines in zip("-+", self._sides, strict=True):
            yield from (f"{sign} {cut(line.strip())}" for line in lines[:_LINES_SHOWN])


def sources_in(survey: Survey, modules: Sequence[str]) -> Iterator[Source]:
    for module in modules:
        if not any(f"{file.module}.".startswith(f"{module}.") for file in survey.files):
            if any(f"{name}.".startswith(f"{module}.") for name in survey.without_source):
                hint = "for other languages, build a broken copy and give it `mutant_of`"
                raise VecrunError(f'the module "{module}" has no .py file', hint)
            others = sorted({name.partition(".")[0] for name in survey.libraries})
            others = [name for name in others if not name.startswith("_")]
            hint = f"give its name as in an `import`, such as {listing(others)}" if others else None
            raise VecrunError(f'the adapter never imports a module "{module}"', hint)
    return map(Source, sorted(survey.files, key=lambda file: file.module))
