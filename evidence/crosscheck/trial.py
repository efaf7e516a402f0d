"""One producer of a cross-check: its document, cut into vectors and judged against another."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from msgspec import UNSET, Struct, field

from ...adapters.model import Answer, Observation
from ...base.errors import counted
from ...base.jsontext import show
from ...base.plugins import PluginError
from ...base.pointers import pointer_steps, value_at
from ...base.values import ABSENT, Steps, is_array, is_object, item
from ...reporter.gaps.book import GapBook
from ...reporter.judge.comparators.interface import Mismatch
from ...reporter.judge.judging import Rules, excuse, judge
from ...reporter.judge.matching import Matcher
from ...reporter.report import Report
from ...reporter.results import Result, Trace
from ...vectors.model import VALID, Case, Expected, Origin
from ...vectors.rules import Rule
from .policy import Policy, StoredCrosscheck
from .producers import Product

_FIELDS_IN_DETAIL = 4


class Fixture(NamedTuple):
    name: str
    at: Steps
    expected: Any
    observed: Any


def _id_of(value: Any) -> str | None:
    name = value_at(value, ["id"])
    return str(name) if type(name) in (str, int) else None


def nearest_id(place: str, *documents: Any) -> str | None:
    """The `id` of the innermost object around `place`. An earlier document's id is preferred."""
    nearest, values = None, list(documents)
    for step in pointer_steps(place):
        values = [value_at(value, [step]) for value in values]
        nearest = next((name for v in values if (name := _id_of(v)) is not None), nearest)
    return nearest


def fixtures(expected: Any, observed: Any, matcher: Matcher, place: str = "") -> Iterator[Fixture]:
    """Cut the documents, or their parts at `place`, into the fixtures that count as vectors.

    A fixture is a top-level member or, where that is a list of objects with ids, an item. A rule
    that compares the whole document, as a plug-in can, leaves it in one piece.
    """
    sections: list[Steps] = [tuple(pointer_steps(place))]
    top = matcher.place()
    if not place and (top.is_ignored or not top.comparator_for(expected, expected)):
        sections = [(name,) for name in {**expected, **(observed if is_object(observed) else {})}]
    for at in sections:
        want, got = value_at(expected, at), value_at(observed, at)
        parts = _items(Fixture("/".join(map(str, at)) or "whole", at, want, got), matcher)
        yield from (part for part in parts if not matcher.place(part.at).overlooks(part.expected))


def _items(section: Fixture, matcher: Matcher) -> Iterator[Fixture]:
    want, got = section.expected, section.observed
    has_ids = is_array(want) and want and all(_id_of(member) is not None for member in want)
    comparable = got is ABSENT or is_array(got)
    # A rule about the list itself, such as `unordered`, must see all of its items at once.
    if not has_ids or not comparable or matcher.place(section.at).comparator_for(want, want):
        yield section
        return
    for index in range(max(len(want), len(got or ()))):
        pair = item(want, index), value_at(got, [index])
        name = _id_of(pair[0]) or _id_of(pair[1]) or index
        yield Fixture(f"{section.name}/{name}", (*section.at, index), *pair)


class Checks(Struct):
    exact: int = 0
    numerical: int = 0


class ProducerFacts(Struct):
    implementation: Any
    """The member `implementation` of the producer's document."""
    raw: str
    checks: Checks = field(default_factory=Checks)


class Failure(Struct, omit_defaults=True):
    """One field that differs. A side that has nothing there is left out."""

    producer: str
    vector: str
    fixture: str | None
    field: str
    rule: str
    raw: str
    expected: Any = UNSET
    observed: Any = UNSET
    gap: str | None = None


class Trial:
    """One producer's vectors, classified as those of any run are."""

    def __init__(
        self,
        check: StoredCrosscheck,
        policy: Policy,
        name: str,
        product: Product,
    ) -> None:
        self.name, self.product = name, product
        self._suite, self._inputs = check.name, policy.inputs
        stated = value_at(product.document, "/implementation/version")
        self.version = stated if isinstance(stated, str) else None
        self.book = GapBook(check.settings.gaps, name, self.version, check.settings.platform)
        self._today = check.settings.today
        self.facts = ProducerFacts((product.document or {}).get("implementation"), product.raw)
        self.cases: list[Case] = []
        self.results: list[Result] = []
        self.failures: list[Failure] = []
        self._ids: set[str] = set()
        self._repeats = Counter[str]()

    def note(
        self,
        name: str,
        observation: Observation,
        expected: Any = UNSET,
        output: Any = UNSET,
        mismatch: Mismatch | PluginError | None = None,
    ) -> Result:
        """Judge one vector. Its `mismatch` was found already, within the whole document."""
        vector = f"{self._suite}/{name}"
        while vector in self._ids:
            self._repeats[name] += 1
            vector = f"{self._suite}/{name}#{self._repeats[name] + 1}"
        self._ids.add(vector)
        case = Case(
            id=vector, input=self._inputs, expected=Expected(VALID, expected), origin=Origin("", "")
        )

        def found_already(_outputs: list[Any], _observed: Any) -> Mismatch | None:
            if isinstance(mismatch, PluginError):
                raise mismatch
            return mismatch

        result = judge(case, observation, Rules(self._suite, self.name, found_already))
        excuse(result, self.book, self._today)
        result.file = None
        if result.status not in ("pass", "skip"):
            result.raw = self.product.raw
        self.cases.append(case)
        self.results.append(result)
        process, verdict = self.product.process, VALID if isinstance(observation, Answer) else None
        outputs = [] if output is UNSET else [output]
        result.trace = Trace(verdict, outputs, process.exit_status, process.timed_out)
        return result

    def match(self, expected: Any, rules: list[Rule], place: str = "", prefix: str = "") -> None:
        """Judge its document, or the part at `place`, against another."""
        matcher, fault, checks = Matcher(rules), self.product.fault, Counter[str]()
        for fixture in fixtures(expected, None if fault else self.product.document, matcher, place):
            name, at, wanted, printed = fixture
            if fault:
                self.note(prefix + name, fault)
                continue
            try:
                found = list(matcher.place(at, checks).mismatches(wanted, printed))
            except PluginError as error:
                self.note(prefix + name, Answer(0, VALID, {}), {}, printed, error)
            else:
                self._note_fixture(prefix + name, fixture, found, expected)
        self.facts.checks.exact += checks["exact"]
        self.facts.checks.numerical += checks["numerical"]

    def _note_fixture(self, name: str, fixture: Fixture, found: list[Mismatch], whole: Any) -> None:
        # Only the fields that differ are pinned, so noise within a tolerance does not matter.
        wanted = {m.path: m.expected for m in found if m.expected is not ABSENT}
        printed = {m.path: m.observed for m in found if m.observed is not ABSENT}
        result = self.note(
            name, Answer(0, VALID, printed), wanted, fixture.observed, next(iter(found), None)
        )
        failures = [
            Failure(
                self.name,
                result.id,
                nearest_id(m.path, whole, self.product.document),
                m.path,
                str(m.comparator),
                self.product.raw,
                m.expected,
                m.observed,
                result.gap,
            )
            for m in found
        ]
        self.failures += failures
        if failures:
            result.detail = _detail_of(failures, result.pin)
            if not result.gap and failures[0].fixture is not None:
                result.reason = f'fixture "{failures[0].fixture}": {result.reason}'


def _describe(failure: Failure) -> str:
    values = f"expected {show(failure.expected)}, observed {show(failure.observed)}"
    return f"at {failure.field} ({failure.rule}): {values}"


def overview(report: Report) -> list[str]:
    """A line for each failing field. With only a few, the log has them all and this is empty."""
    assert report.crosscheck
    failures: list[Failure] = [f for f in report.crosscheck["failures"] if not f.gap]
    lines = [f"{f.producer}: {f.vector}: {_describe(f)}" for f in failures]
    return lines if len(lines) > _FIELDS_IN_DETAIL else []


def _detail_of(failures: list[Failure], pin: str | None) -> str:
    first, *others = failures[:_FIELDS_IN_DETAIL]
    lines = [f"also {_describe(failure)}" for failure in others]
    if rest := len(failures[_FIELDS_IN_DETAIL:]):
        lines.append(f"and {counted(rest, 'more field')}, listed in summary.json")
    fixture = f'fixture "{first.fixture}", ' * (first.fixture is not None)
    return "\n".join([*lines, f"{fixture}{first.raw}, pin {pin}"])
