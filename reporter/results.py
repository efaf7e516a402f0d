"""The result of one vector, and the store that holds a run's results."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, Literal

import msgspec
from msgspec import UNSET, Struct, UnsetType, field, structs

from ..base import jsontext
from ..base.limits import MIB, Limits, restoring_host_limits
from ..base.values import item
from ..vectors.model import Case

Status = Literal["pass", "fail", "skip", "known_interop_gap"]
STATUSES: tuple[Status, ...] = ("pass", "fail", "skip", "known_interop_gap")
Standing = Literal["met", "fail", "known_interop_gap", "skip", "part", "not_run", "no_vector"]
NOT_RUN = "not run"
"""The cause of each vector that was never put to the implementation."""
WIDEST = Limits(file_bytes=1 << 40, nesting=5010)
"""For reading back what vecrun wrote, whatever the limits of that run were."""
ARROW = " -> "


def pair_name(producer: str, consumer: str) -> str:
    return f"{producer}{ARROW}{consumer}"


def members_of(name: str) -> list[str]:
    """A pair's producer and consumer, or else the one implementation."""
    return name.split(ARROW, 1)


def renamed(name: str, member: str | None) -> str:
    """The name in a run whose one implementation is shown as `member`, if that is given."""
    return ARROW.join(member for _ in members_of(name)) if member else name


def pair_version(producers: str | None, consumers: str | None) -> str | None:
    return pair_name(producers or "?", consumers or "?") if producers or consumers else None


class ReportedMismatch(Struct, frozen=True, omit_defaults=True):
    """Where an output differs. A side that is UNSET has nothing at `path`."""

    path: str
    rule: str
    expected: Any = UNSET
    observed: Any = UNSET


class Round(Struct, frozen=True, omit_defaults=True):
    """What came of an unstable vector in one round of `--repeat`."""

    status: Status
    observed: dict[str, Any] | None = None
    pin: str | None = None


class Referred(Struct, frozen=True, omit_defaults=True):
    """The reference implementation, where a vector's expectation was to come from it."""

    name: str
    message: str | None = None
    """Why it rejected the input, or its fault if it gave no answer."""


class Trace(Struct, frozen=True, array_like=True):
    """What `compare` needs of an answer, even of one that passed."""

    verdict: str | None = None
    outputs: list[Any] = []
    """It holds the output if there was one, whether or not that was checked."""
    exit_status: int | None = None
    timed_out: bool = False
    meaning: str = ""
    """A digest of what the vector asks and expects."""


class Result(Struct, omit_defaults=True, gc=False):
    """One vector under one implementation."""

    id: str
    implementation: str
    status: Status
    suite: str
    file: str | None = None
    """Relative to the config's folder or, outside it, to the suite's root."""
    tags: tuple[str, ...] = ()
    line: int | None = None
    gap: str | None = None
    reason: str | None = None
    expected: dict[str, Any] | None = None
    observed: dict[str, Any] | None = None
    mismatch: ReportedMismatch | None = None
    canonical_hex: dict[str, str] | None = None
    """The `expected` and `observed` hex of the case's clue, where the two differ."""
    pin: str | None = None
    """The digest by which a gap can excuse exactly this divergence."""
    unannounced: bool = False
    """A skip that only the implementation asked for, and that `may_skip` does not cover."""
    position: int | None = None
    """In a shard: its place among the suite's selected vectors."""
    raw: str | None = None
    """In a bundle: the file that holds the raw answer."""
    cause: str | None = None
    """What it has in common with other results that are no pass. Reports group by it."""
    description: str | None = None
    operation: str | None = None
    input: Any = UNSET
    input_hex: str | None = None
    input_excerpt: str | None = None
    """In place of an input that is too large to carry."""
    given: list[Any] | None = None
    given_excerpt: str | None = None
    output_excerpt: str | None = None
    """In place of a large output, in a run that has many."""
    rounds: list[Round] | None = None
    based_on: str | None = None
    change: dict[str, Any] | None = None
    """The `inputs`, `edit` and `patch` that a derived vector states, unless they are large."""
    reference: Referred | None = None
    was: str | None = None
    """Of a failure that a gap lists but no longer describes, the answer that the gap knew."""
    produced: Any = UNSET
    """In a pair, the producer's output. `observed` is what the consumer made of it."""
    produced_excerpt: str | None = None
    skipped_by: str | None = None
    """Which of a pair's two implementations skipped it."""
    message: str | None = None
    """The line in which the implementation said why it rejected the input."""
    # The rest is for people only. It can differ from run to run, so the JSON report leaves it out.
    stderr: str | None = None
    printed: str | None = None
    """What the implementation printed while it worked on this vector."""
    detail: Any = UNSET
    remark: str | None = None
    """Why a gap that lists this vector does not excuse it."""
    hint: str | None = None
    """How to state a rejection, where the failure may have been meant as one."""
    trace: Trace | None = None


class Counts(Struct):
    total: int = 0
    passed: int = field(default=0, name="pass")
    fail: int = 0
    skip: int = 0
    known_interop_gap: int = 0

    def add(self, status: Status, number: int = 1) -> None:
        name = "passed" if status == "pass" else status
        setattr(self, name, getattr(self, name) + number)
        self.total += number

    def include(self, other: "Counts") -> None:
        for status in STATUSES:
            self.add(status, other.of(status))

    def of(self, status: Status) -> int:
        return getattr(self, "passed" if status == "pass" else status)


class Requirement(Struct):
    """One requirement under one implementation."""

    sentence: str
    counts: Counts = field(default_factory=Counts)
    """Of those vectors with its tag that the run reached."""
    of: int | None = None
    """How many vectors of the whole suite have its tag. None where that is not known."""
    status: Standing = "not_run"
    """It always follows from the other members."""

    def __post_init__(self) -> None:
        counts = self.counts
        if not counts.total:
            self.status = "no_vector" if self.of == 0 else "not_run"
        elif counts.passed < counts.total:
            gap_or_skip = "known_interop_gap" if counts.known_interop_gap else "skip"
            self.status = "fail" if counts.fail else gap_or_skip
        else:
            self.status = "met" if counts.total == self.of else "part"


class Row(Struct):
    """One suite under one implementation: a line of the summary table."""

    suite: str
    implementation: str
    counts: Counts = field(default_factory=Counts)
    selected: int = 0
    """Before sharding."""
    source: dict[str, str] | UnsetType = UNSET
    """The address and the commit or digest of the suite's source, if it has one."""
    suite_digest: str | UnsetType = UNSET
    """Of all the suite's vectors and rules, selected or not. Only a complete session finds it."""
    suite_version: str | UnsetType = UNSET
    suite_description: str | UnsetType = UNSET
    requirements: dict[str, Requirement] | UnsetType = UNSET
    """By tag."""

    def emptied(self) -> "Row":
        """The same row, with nothing counted."""
        blank = {
            tag: Requirement(r.sentence, of=r.of) for tag, r in (self.requirements or {}).items()
        }
        return structs.replace(self, counts=Counts(), requirements=blank or UNSET)

    def include(self, other: "Row") -> None:
        """Add the counts of another shard of this row."""
        self.counts.include(other.counts)
        self._include_by_tag({tag: r.counts for tag, r in (other.requirements or {}).items()})

    def count_by_requirement(self, cases: Iterable[Case | Result], results: list[Result]) -> None:
        """A case without a result has passed. One that was never asked shows nothing."""
        if not self.requirements:
            return
        found, by_tag = {result.id: result for result in results}, defaultdict[str, Counts](Counts)
        for case in cases:
            if (result := found.get(case.id)) is None or result.cause != NOT_RUN:
                for tag in set(case.tags):
                    by_tag[tag].add(result.status if result else "pass")
        self._include_by_tag(by_tag)

    def _include_by_tag(self, counts: Mapping[str, Counts]) -> None:
        known = self.requirements or {}
        for tag in counts.keys() & known.keys():
            (earlier := known[tag]).counts.include(counts[tag])
            known[tag] = Requirement(earlier.sentence, earlier.counts, earlier.of)


class Results:
    """Results in order. Past a few thousand they spool to disk; each pass reads them back."""

    def __init__(self, results: Iterable[Result] = ()) -> None:
        self._held: list[Result] = []
        self._spool: Any = None
        self._ends = [0]
        self._changes: tuple[Callable[[Result], Result], ...] = ()
        self.extend(results)

    def __reduce__(self) -> tuple[Any, ...]:
        return Results, (list(self),)

    def extend(self, results: Iterable[Result]) -> None:
        remaining = iter(results)
        while chunk := list(itertools.islice(remaining, 1024)):
            self._held += chunk
            if len(self._held) >= 4096 or chunk[0].trace:  # A trace may have any size.
                self._spill()

    def _spill(self) -> None:
        if self._spool is None:
            import tempfile
            import weakref

            self._spool = tempfile.SpooledTemporaryFile(8 * MIB)  # noqa: SIM115
            weakref.finalize(self, self._spool.close)
        asides = [
            (
                n,
                r.remark,
                r.hint,
                r.stderr,
                r.printed,
                r.trace,
                [] if r.detail is UNSET else [r.detail],
            )
            for n, r in enumerate(self._held)
            if r.observed or r.trace
        ]
        self._spool.seek(self._ends[-1])
        size = self._spool.write(jsontext.dumps(asides) + b"\n" + _stable_lines(self._held))
        self._ends.append(self._ends[-1] + size)
        self._held = []

    def _spooled(self) -> Iterator[list[bytes]]:
        """For each chunk, a line with what the JSON report leaves out, and the report's lines."""
        for start, end in itertools.pairwise(self._ends):
            self._spool.seek(start)
            yield self._spool.read(end - start).split(b"\n", 1)

    def json_lines(self) -> Iterator[bytes]:
        """The lines of the JSON report, some at a time."""
        yield from (lines for _, lines in self._spooled())
        if self._held:
            yield _stable_lines(self._held)

    def seen_through(self, change: Callable[[Result], Result]) -> "Results":
        """The same results, with what the JSON report leaves out changed as they are read."""
        view, earlier = Results(), self._changes
        vars(view).update(vars(self), _original=self)  # That one closes the spool when it goes.
        view._changes = (*earlier, change)
        return view

    def chunks(self) -> Iterator[list[Result]]:
        for chunk in self._chunks():
            for change in self._changes:
                chunk = [change(result) if result.observed else result for result in chunk]
            yield chunk

    def _chunks(self) -> Iterator[list[Result]]:
        for asides, lines in self._spooled():
            with restoring_host_limits:  # A caller of the API reads results after the run.
                WIDEST.make_room()
                written = jsontext.loads(b"[%s]" % lines[:-1].replace(b"\n", b","), WIDEST)
                results, kept_aside = (
                    msgspec.convert(written, list[Result]),
                    jsontext.loads(asides, WIDEST),
                )
            for index, *texts, trace, detail in kept_aside:
                result = results[int(index)]
                result.remark, result.hint, result.stderr, result.printed = texts
                result.detail, result.trace = item(detail, 0), trace and Trace(*trace)
            yield results
        if self._held:
            yield self._held

    def __iter__(self) -> Iterator[Result]:
        return itertools.chain.from_iterable(self.chunks())


def _stable_lines(results: list[Result]) -> bytes:
    def stable(result: Result) -> Result:
        return structs.replace(
            result, remark=None, hint=None, stderr=None, printed=None, detail=UNSET, trace=None
        )

    return jsontext.dump_lines([stable(r) if r.observed or r.trace else r for r in results])
