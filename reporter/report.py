"""What a run found. Every report is rendered from these types."""

import itertools
from collections.abc import Iterable, Iterator
from typing import Any, Literal

import msgspec
from msgspec import UNSET, Struct, UnsetType, field

from ..base import jsontext
from ..base.limits import MIB, Limits
from ..base.values import item
from .gaps.book import Gap, StaleGap
from .selection import Selection
from .settings import Wiring

Status = Literal["pass", "fail", "skip", "known_interop_gap"]
STATUSES: tuple[Status, ...] = ("pass", "fail", "skip", "known_interop_gap")
SCHEMA = "vecrun.report/1"
WIDEST = Limits(file_bytes=1 << 40, nesting=5010)
"""For reading back what vecrun wrote, whatever the limits of that run were."""


class Mismatch(Struct, frozen=True, omit_defaults=True):
    """Where an output differs. A side that is UNSET has nothing at `path`."""

    path: str
    rule: str
    expected: Any = UNSET
    observed: Any = UNSET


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
    mismatch: Mismatch | None = None
    canonical_hex: dict[str, str] | None = None
    """`expected` and `observed`, where both sides gave one and the two differ."""
    pin: str | None = None
    """The digest by which a gap can excuse exactly this divergence."""
    unannounced: bool = False
    """A skip that only the implementation asked for, and that `may_skip` does not cover."""
    position: int | None = None
    """In a shard: its place among the suite's selected vectors."""
    raw: str | None = None
    """In a bundle: the file that holds the raw answer."""
    # For people only. They can differ from run to run, so the JSON report leaves them out.
    stderr: str | None = None
    detail: Any = UNSET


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

    def of(self, status: Status) -> int:
        return getattr(self, "passed" if status == "pass" else status)


class Row(Struct):
    """One suite under one implementation: a line of the summary table."""

    suite: str
    implementation: str
    counts: Counts = field(default_factory=Counts)
    selected: int = 0
    """Before sharding."""


class RuntimeContext(Struct):
    wiring: Wiring = "registry"
    registry_version: str | None = "1"
    verifiers_available: list[str] = field(default_factory=list[str])
    verifier_versions: dict[str, str | None] = field(default_factory=dict[str, str | None])
    verifiers_absent: list[str] = field(default_factory=list[str])
    codes_ignored: list[str] = field(default_factory=list[str])


class Results:
    """Results in order. Past a few thousand they spool to disk; each pass reads them back."""

    def __init__(self, results: Iterable[Result] = ()) -> None:
        self._held: list[Result] = []
        self._spool: Any = None
        self._ends = [0]
        self.extend(results)

    def extend(self, results: Iterable[Result]) -> None:
        remaining = iter(results)
        while chunk := list(itertools.islice(remaining, 1024)):
            self._held += chunk
            if len(self._held) >= 4096:
                self._spill()

    def _spill(self) -> None:
        if self._spool is None:
            import tempfile
            import weakref

            self._spool = tempfile.SpooledTemporaryFile(8 * MIB)  # noqa: SIM115
            weakref.finalize(self, self._spool.close)
        asides = [
            (n, r.stderr, [] if r.detail is UNSET else [r.detail])
            for n, r in enumerate(self._held)
            if r.observed
        ]
        self._spool.seek(self._ends[-1])
        size = self._spool.write(jsontext.dumps(asides) + b"\n" + _stable_lines(self._held))
        self._ends.append(self._ends[-1] + size)
        self._held = []

    def _spooled(self) -> Iterator[list[bytes]]:
        """For each chunk: a line with what is for people only, and the lines of the JSON report."""
        for start, end in itertools.pairwise(self._ends):
            self._spool.seek(start)
            yield self._spool.read(end - start).split(b"\n", 1)

    def json_lines(self) -> Iterator[bytes]:
        """Some lines at a time, without what can differ between two runs of one task."""
        yield from (lines for _, lines in self._spooled())
        if self._held:
            yield _stable_lines(self._held)

    def chunks(self) -> Iterator[list[Result]]:
        for asides, lines in self._spooled():
            written = jsontext.loads(b"[%s]" % lines[:-1].replace(b"\n", b","), WIDEST)
            results = msgspec.convert(written, list[Result])
            for index, stderr, detail in jsontext.loads(asides, WIDEST):
                results[index].stderr, results[index].detail = stderr, item(detail, 0)
            yield results
        if self._held:
            yield self._held

    def __iter__(self) -> Iterator[Result]:
        return itertools.chain.from_iterable(self.chunks())


def _stable_lines(results: list[Result]) -> bytes:
    replace = msgspec.structs.replace
    return jsontext.dump_lines(
        [replace(r, stderr=None, detail=UNSET) if r.observed else r for r in results]
    )


class Report(Struct):
    """A whole run. `results` holds the passes too only if the run was asked to keep them."""

    results: Results = field(default_factory=Results)
    rows: list[Row] = field(default_factory=list[Row])
    errors: list[str] = field(default_factory=list[str])
    """Faults of the run. One may end in a line that starts with `hint:`."""
    stale_gaps: list[StaleGap] = field(default_factory=list[StaleGap])
    runtime_context: RuntimeContext = field(default_factory=RuntimeContext)
    task_id: str | None = None
    selection: Selection = field(default_factory=Selection)
    gaps: list[Gap] = field(default_factory=list[Gap])
    strict: bool = False
    allow_gaps: bool = False
    interrupted_by: int | None = None
    """The number of the signal that ended the run."""
    crosscheck: dict[str, Any] | UnsetType = UNSET
    """What a cross-check says beside its results."""
    # For people only.
    notes: list[str] = field(default_factory=list[str])
    error_stderr: dict[str, str] = field(default_factory=dict[str, str])
    """The implementation's standard error, for those of `errors` that have any."""

    @property
    def summary(self) -> Counts:
        summary = Counts()
        for row, status in itertools.product(self.rows, STATUSES):
            summary.add(status, row.counts.of(status))
        return summary

    @property
    def exit_code(self) -> int:
        if self.interrupted_by:
            return 128 + self.interrupted_by
        summary = self.summary
        if self.errors or summary.fail:
            return 1
        return 2 if summary.known_interop_gap and not self.allow_gaps else 0
