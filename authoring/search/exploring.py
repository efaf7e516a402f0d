"""`explore`: many hits become a few kinds, each with some small inputs that happen again."""

import contextlib
import itertools
from collections.abc import Callable, Generator, Iterator

from ...adapters.pool import Pool
from ...base.errors import VecrunError, counted
from ...base.jsontext import dumps
from .panel import Finding, Kind, Panel
from .starting import Ground
from .trials import Seed
from .varying import Varier

_MOST_KINDS = 60
"""Further kinds share one heap."""
_MOST_SAMPLES, _MOST_REPEATS, _MOST_RESULTS = 24, 8, 6
_FIRST_ROUND, _LARGEST_ROUND = 1000, 16_000
_LEAST_STEPS = 3000
_RECORDS_KEPT = 64


class Heap:
    """The hits of one kind. It holds only a few of them, however many there are."""

    def __init__(self) -> None:
        self.hits = self._repeats = 0
        self.samples: dict[str, Finding] = {}
        """By the vector that it came from, the hit that is most worth shrinking."""
        self.results: dict[bytes, tuple[Finding, Finding]] = {}
        """Each shrunk finding, with the hit that it was shrunk from."""
        self._signs: list[set[str]] = []

    def add(self, hit: Finding) -> None:
        self.hits += 1
        other = self.samples.setdefault(hit.trial.seed.case.id, hit)
        if other is not hit and self._rank(hit) < self._rank(other):
            self.samples[hit.trial.seed.case.id] = hit
        if len(self.samples) > 2 * _MOST_SAMPLES:
            self.samples = {f.trial.seed.case.id: f for f in self.best()[:_MOST_SAMPLES]}

    def best(self) -> list[Finding]:
        return sorted(self.samples.values(), key=self._rank)

    def _rank(self, hit: Finding) -> tuple[bool, int]:
        """Bare rejections are all one kind, so a hit that lacks a result's signs comes first."""
        signs = _signs_in(hit) if self._signs else set[str]()
        return any(known <= signs for known in self._signs), hit.trial.size

    @property
    def has_a_novelty(self) -> bool:
        return self.wants_more and not self._rank(self.best()[0])[0]

    @property
    def wants_more(self) -> bool:
        if not self.samples or self._repeats >= _MOST_REPEATS:
            return False
        is_costly = next(iter(self.samples.values())).is_costly
        return len(self.results) + self._repeats * is_costly < (2 if is_costly else _MOST_SAMPLES)

    def shrink_one(self, panel: Panel, ground: Ground) -> None:
        hit = self.best()[0]
        shrunk = panel.again(hit) and panel.shrunk(ground.trials, hit)
        del self.samples[hit.trial.seed.case.id]
        if shrunk and key_of(shrunk) not in self.results:
            self.results[key_of(shrunk)], self._repeats = (shrunk, hit), 0
            self._signs.append(_signs_in(shrunk))
        else:
            self._repeats += 1


def key_of(finding: Finding) -> bytes:
    return dumps(finding.trial.case.question())


def _signs_in(finding: Finding) -> set[str]:
    value = finding.trial.value
    written = value if isinstance(value, str | bytes) else dumps(value)
    text = written.decode("latin-1") if isinstance(written, bytes) else written
    return {character for character in set(text) if not character.isalnum()}


class Exploration:
    """The search on one ground. `show` is told what is being done, and how many runs are over."""

    def __init__(self, ground: Ground, show: Callable[[str, int], None]) -> None:
        self.ground, self._show, self.runs, self.unrepeated = ground, show, 0, 0
        self._known: dict[Kind, Heap] = {}
        self._new: dict[Kind, Heap] = {}
        self._confirmed: dict[bytes, Finding] | None = None
        self.errors: dict[str, None] = {}
        """The faults of its processes that no input accounts for."""

    def search(self, runs: int, seed: str) -> None:
        with self._panel(self.ground.hasty) as panel:
            sound: list[Seed] = []
            for trial, seen in self.ground.asked:
                if kind := panel.kind_of(trial.case, seen):
                    _heap_for(kind, self._known).add(Finding(trial, seen, kind))
                else:
                    sound.append(trial.seed)
            # Most variations of a vector that shows a bug would only show it again.
            varied = self.ground.trials.varied(sound or self.ground.seeds, Varier(seed))
            size, left = _FIRST_ROUND, runs
            while left:
                self._round(panel, panel.findings(itertools.islice(varied, min(size, left))))
                size, left = min(2 * size, _LARGEST_ROUND), max(left - size, 0)
            for heaps in (self._known, self._new):
                self._shrink(panel, [*heaps.values()], max(2 * runs, _LEAST_STEPS))
        self._confirm()

    def _round(self, panel: Panel, findings: Iterator[Finding | None]) -> None:
        for found in findings:
            self.runs += 1
            if found:
                _heap_for(found.kind, self._new).add(found)
            if not self.runs % 16:
                self._show(counted(len(self._new), "kind") + " so far", self.runs)
                self._forget_processes(panel, _RECORDS_KEPT)
        for heap in (heap for heap in self._new.values() if heap.has_a_novelty):
            self._show("shrinking", self.runs)
            heap.shrink_one(panel, self.ground)

    def _shrink(self, panel: Panel, heaps: list[Heap], steps: int) -> None:
        """Each kind gets one turn, and then more while the steps last."""
        self._show("shrinking", self.runs)
        for heap in heaps:
            while heap.wants_more and not heap.results:
                heap.shrink_one(panel, self.ground)
        limit = panel.steps + steps
        while heaps := [heap for heap in heaps if heap.wants_more and panel.steps < limit]:
            for heap in (heap for heap in heaps if panel.steps < limit):
                heap.shrink_one(panel, self.ground)
                self._forget_processes(panel, _RECORDS_KEPT)

    def _confirm(self) -> None:
        """Ask again in new processes, with time to spare. A slow answer is no hang."""
        confirmed: dict[bytes, Finding] = {}
        heaps = [*self._known.values(), *self._new.values()]
        self.unrepeated += sum(not heap.results for heap in heaps)
        results = {key: pair for heap in reversed(heaps) for key, pair in heap.results.items()}
        if results:
            with self._panel(self.ground.patient) as panel:
                for shrunk, hit in results.values():
                    if found := panel.again(shrunk) or panel.again(hit):
                        confirmed[key_of(found)] = found
                    self.unrepeated += not found
                self._require_life(panel)
        self._confirmed = confirmed

    def _require_life(self, panel: Panel) -> None:
        """A service that has died fails on every input, each time that it is asked."""
        sound = (t for t, seen in self.ground.asked if not panel.kind_of(t.case, seen))
        for found in filter(None, panel.findings(itertools.islice(sound, 1))):
            if found.is_costly:
                name = found.trial.seed.case.id
                raise VecrunError(f'an implementation no longer answers even "{name}"')

    @contextlib.contextmanager
    def _panel(self, timeout: float) -> Generator[Panel]:
        with contextlib.ExitStack() as stack:
            own = (lane.connection for lane in self.ground.lanes)
            pools = [each.with_timeout(timeout) for each in own if isinstance(each, Pool)]
            for pool in pools:
                stack.callback(pool.stop)
                pool.launch()
            yield (panel := Panel(self.ground.lanes, pools))
            for pool in pools:
                pool.close()
        self._forget_processes(panel, 0)

    def _forget_processes(self, panel: Panel, most: int) -> None:
        """A command has a record for each input, so they are looked at and then dropped."""
        for connection in (c for c in panel.connections if len(c.processes) > most):
            for record in connection.processes:
                self.unrepeated += len(record.incidents)
                record.incidents.clear()
            self.errors |= {str(error): None for error in connection.errors()[:3]}
            del connection.processes[1 : -_RECORDS_KEPT // 2]

    def kinds(self) -> Iterator[tuple[int, list[tuple[Finding, bool]]]]:
        """For each kind: its hits, and some findings, each with whether it is a known one.

        If the search was cut short, a kind that has not been shrunk gives its smallest hit.
        """
        known = {
            key_of(finding)
            for heap in self._known.values()
            for finding in (*heap.samples.values(), *itertools.chain(*heap.results.values()))
        }
        hits: dict[Kind, int] = {}
        findings = dict(self._confirmed or {})
        for kind, heap in (*self._known.items(), *self._new.items()):
            hits[kind] = hits.get(kind, 0) + heap.hits
            so_far = [shrunk for shrunk, _ in heap.results.values()] or heap.best()[:1]
            findings |= {key_of(f): f for f in so_far if self._confirmed is None}
        by_kind: dict[Kind, list[tuple[Finding, bool]]] = {}
        for key, finding in sorted(findings.items(), key=lambda p: (p[1].trial.size, p[0])):
            by_kind.setdefault(finding.kind, []).append((finding, key in known))
        for kind, some in by_kind.items():
            new, old = ([pair for pair in some if pair[1] is side] for side in (False, True))
            yield hits.get(kind, len(some)), new[:_MOST_RESULTS] + old[:_MOST_RESULTS]


def _heap_for(kind: Kind, heaps: dict[Kind, Heap]) -> Heap:
    key = kind if kind in heaps or len(heaps) < _MOST_KINDS else ()
    return heaps.get(key) or heaps.setdefault(key, Heap())
