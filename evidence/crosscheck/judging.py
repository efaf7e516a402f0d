"""Judging a cross-check: the reference by its anchors, and the candidates by the reference."""

import hashlib
from collections import Counter
from typing import Any

from msgspec import UNSET, Struct, field

from ...adapters.model import Answer, Fault, Observation, Unsupported
from ...base.errors import RunError, counted
from ...base.jsontext import canonical, show
from ...base.plugins import PluginError
from ...base.pointers import value_at
from ...base.table import Table
from ...base.values import ABSENT
from ...reporter.gaps.book import GapBook, MatchedEntries
from ...reporter.judge.classify import Terms, classify, result_of
from ...reporter.judge.comparators.interface import Mismatch
from ...reporter.judge.matching import Matcher
from ...reporter.ledger import Ledger, RuntimeContext
from ...reporter.report import Report, conclude
from ...reporter.results import Result, Row
from ...vectors.model import VALID, Case, Expected, Origin
from ...vectors.rules import Rule
from ..bundles.manifest import SETTINGS, Contradiction
from ..bundles.reading import Bundle
from ..bundles.seen import Listener, Seen
from .fixtures import Fixture, fixtures, nearest_id
from .policy import Policy, StoredCrosscheck
from .producers import Product, read_product
from .spec import REFERENCE

_WHOLE = "document"
_FIELDS_IN_DETAIL = 4
_NO_REFERENCE = Fault("not_run", "the reference gave no usable document")


class Checks(Struct):
    exact: int = 0
    numerical: int = 0


class ProducerFacts(Struct):
    implementation: Any
    """What its document says of it."""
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


class _Trial:
    """One producer's vectors, classified as those of any run are."""

    def __init__(
        self, check: StoredCrosscheck, policy: Policy, name: str, product: Product
    ) -> None:
        self.name, self.product = name, product
        self._suite, self._inputs = check.name, policy.inputs
        stated = value_at(product.document, "/implementation/version")
        self.version = stated if isinstance(stated, str) else None
        self.book = GapBook(check.settings.gaps, name, self.version)
        self._today = check.settings.today
        self.facts = ProducerFacts((product.document or {}).get("implementation"), product.raw)
        self.cases: list[Case] = []
        self.results: list[Result] = []
        self.failures: list[Failure] = []
        self.seen: list[Seen] = []
        self._ids: set[str] = set()

    def note(
        self,
        name: str,
        observation: Observation,
        expected: Any = UNSET,
        output: Any = UNSET,
        mismatch: Mismatch | PluginError | None = None,
    ) -> Result:
        """Judge one vector. Its `mismatch` was found already, within the whole document."""
        vector, number = f"{self._suite}/{name}", 1
        while vector in self._ids:
            vector = f"{self._suite}/{name}#{(number := number + 1)}"
        self._ids.add(vector)
        case = Case(
            id=vector, input=self._inputs, expected=Expected(VALID, expected), origin=Origin("", "")
        )

        def found_already(_outputs: list[Any], _observed: Any) -> Mismatch | None:
            if isinstance(mismatch, PluginError):
                raise mismatch
            return mismatch

        terms = Terms(self._suite, self.name, found_already, self.book, self._today)
        result = classify(case, observation, terms) or result_of(case, "pass", terms)
        result.file = None
        if result.status not in ("pass", "skip"):
            result.raw = self.product.raw
        self.cases.append(case)
        self.results.append(result)
        process, verdict = self.product.process, VALID if isinstance(observation, Answer) else None
        self.seen.append(Seen(vector, output, verdict, process.exit_status, process.timed_out))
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
            result.detail = _for_people(failures, result.pin)
            if not result.gap and failures[0].fixture is not None:
                result.reason = f'fixture "{failures[0].fixture}": {result.reason}'


def _describe(failure: Failure) -> str:
    values = f"expected {show(failure.expected)}, observed {show(failure.observed)}"
    return f"at {failure.field} ({failure.rule}): {values}"


def overview(report: Report) -> list[str]:
    """A line for each failing field, where there are more than the log is sure to explain."""
    assert report.crosscheck
    failures: list[Failure] = [f for f in report.crosscheck["failures"] if not f.gap]
    lines = [f"{f.producer}: {f.vector}: {_describe(f)}" for f in failures]
    return lines if len(lines) > _FIELDS_IN_DETAIL else []


def _for_people(failures: list[Failure], pin: str | None) -> str:
    first, *others = failures[:_FIELDS_IN_DETAIL]
    lines = [f"also {_describe(failure)}" for failure in others]
    if rest := len(failures[_FIELDS_IN_DETAIL:]):
        lines.append(f"and {counted(rest, 'more field')}, listed in summary.json")
    fixture = f'fixture "{first.fixture}", ' * (first.fixture is not None)
    return "\n".join([*lines, f"{fixture}{first.raw}, pin {pin}"])


def _has(document: Any, section: str) -> bool:
    return value_at(document, section) is not ABSENT


def _anchor(reference: _Trial, policy: Policy, optional: list[str]) -> None:
    printed = reference.product.document
    for anchor, document in policy.anchors:
        unchecked = [s for s in optional if not (_has(document, s) and _has(printed, s))]
        ignored = [Rule(section, "ignore") for section in unchecked]
        prefix = f"anchor/{anchor.file.rpartition('/')[2]}/"
        reference.match(document, policy.rules + ignored, anchor.at, prefix)


def _coverage(section: str, reference: Product, candidate: Product) -> str:
    if reference.fault or candidate.fault:
        return "not_run"
    in_reference = _has(reference.document, section)
    in_candidate = _has(candidate.document, section)
    if in_reference == in_candidate:
        return "compared" if in_reference else "unsupported"
    return "reference_only" if in_reference else "candidate_only"


def judge(bundle: Bundle, listener: Listener, comparators: Table[Any]) -> Report:
    check = bundle.document(SETTINGS, StoredCrosscheck)
    spec = check.spec
    if check.files.keys() != set(spec.files) or check.raw.keys() != spec.producers.keys():
        raise Contradiction(f"{SETTINGS} does not place each file and producer that it names")
    check.limits.make_room()
    policy = Policy(check, lambda file: bundle.read(check.files[file]), comparators)
    trials = [
        _Trial(check, policy, n, read_product(bundle, check, policy, n)) for n in spec.producers
    ]
    reference, *candidates = trials
    for trial in trials:
        unjudged = _NO_REFERENCE if reference.product.fault else None
        trial.note(_WHOLE, trial.product.fault or unjudged or Answer(0, VALID))
    _anchor(reference, policy, spec.optional)
    coverage: dict[str, dict[str, str]] = {section: {} for section in spec.optional}
    for trial in candidates:
        if not reference.product.fault:
            trial.match(reference.product.document, policy.rules)
        for section, covered in coverage.items():
            covered[trial.name] = _coverage(section, reference.product, trial.product)
            if covered[trial.name] == "unsupported":
                trial.note(section[1:], Unsupported(f"unsupported: neither side prints {section}"))
    report = conclude(_ledger(check, policy, trials))
    checks = Checks(
        sum(trial.facts.checks.exact for trial in trials),
        sum(trial.facts.checks.numerical for trial in trials),
    )
    report.notes += _notes(check, trials, coverage)
    for trial in trials:
        listener.saw(trial.name, trial.seen)
    report.crosscheck = {
        "name": check.name,
        "checks": checks,
        "policy": {
            "match": spec.match,
            "tolerances": policy.tolerances,
            "optional": spec.optional,
            "anchors": [{"file": check.files[a.file], "at": a.at} for a in spec.anchors],
            "identity": spec.identity,
        },
        "producers": {trial.name: trial.facts for trial in trials},
        "coverage": coverage,
        "failures": [failure for trial in trials for failure in trial.failures],
    }
    return report


def _task_id(check: StoredCrosscheck, policy: Policy) -> str:
    anchors = [[anchor.at, document] for anchor, document in policy.anchors]
    task = [
        check.name,
        policy.inputs,
        anchors,
        [rule.meaning() for rule in policy.rules],
        sorted(check.spec.optional),
    ]
    return hashlib.sha256(canonical(task)).hexdigest()


def _ledger(check: StoredCrosscheck, policy: Policy, trials: list[_Trial]) -> Ledger:
    ledger = Ledger.under(check.settings.settings())
    ledger.task_id = _task_id(check, policy)
    started = [trial for trial in trials if not trial.product.process.start_fault]
    ledger.runtime_context = RuntimeContext(
        verifiers_available=[trial.name for trial in started],
        verifier_versions={trial.name: trial.version for trial in started},
    )
    matched, reference = MatchedEntries(ledger.gaps), trials[0].product
    matched.see(check.name, [case for trial in trials for case in trial.cases])
    for trial in trials:
        ledger.rows.append(row := Row(check.name, trial.name, selected=len(trial.results)))
        ledger.enter(row, trial.results)
        ledger.stale_gaps += [s for r in trial.results for s in trial.book.stale(r.id, r)]
        if not reference.fault:  # Without its document, it is not known which vectors there are.
            unread = set(check.settings.all_suites) - {check.name}
            ledger.stale_gaps += matched.unmatched(trial.book, {check.name}, unread)
        fault = trial.product.fault
        if fault and fault.kind == "not_run":
            ledger.run_errors.append(RunError(f'producer "{trial.name}": {fault.message}'))
        usable = not fault and not reference.fault
        if usable and trial.name != REFERENCE and row.counts.total - row.counts.skip == 1:
            message = f'producer "{trial.name}": nothing in its document was compared'
            hint = "the documents are empty, or `match` ignores all of them"
            ledger.run_errors.append(RunError(message, hint))
    if reference.fault and not ledger.run_errors:
        ledger.run_errors.append(RunError(f"{_NO_REFERENCE.message}, so no candidate was judged"))
    return ledger


def _notes(
    check: StoredCrosscheck, trials: list[_Trial], coverage: dict[str, dict[str, str]]
) -> list[str]:
    notes = [
        f"{trial.name}: {trial.facts.checks.exact} exact and "
        f"{trial.facts.checks.numerical} numerical checks against "
        + ("its anchors" if trial.name == REFERENCE else "the reference")
        for trial in trials
    ]
    if not check.spec.anchors:
        notes[0] = "the reference has no anchors, so producers that drift alike go unnoticed"
    for section, covered in coverage.items():
        notes += [f"{name}: optional section {section}: {how}" for name, how in covered.items()]
    return notes
