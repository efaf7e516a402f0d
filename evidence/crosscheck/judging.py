"""Judging a cross-check: the reference by its anchors, and the candidates by the reference."""

import hashlib
from typing import Any, Literal, TypedDict

from ...adapters.model import Answer, Fault, Unsupported
from ...base.errors import Doubt, RunError
from ...base.jsontext import canonical
from ...base.pointers import pointer_steps, value_at
from ...base.table import Table
from ...base.values import ABSENT
from ...reporter.conclusion import conclude
from ...reporter.gaps.book import MatchedEntries
from ...reporter.judge.matching import Matcher
from ...reporter.report import Report, RuntimeContext
from ...reporter.results import Row
from ...vectors.model import VALID
from ...vectors.rules import Rule, RuleSpec, Tolerance
from ..bundles.manifest import SETTINGS, Contradiction
from ..bundles.reading import Bundle
from .policy import Policy, StoredCrosscheck, is_within
from .producers import Product, read_product
from .spec import REFERENCE, Part
from .trial import Checks, Failure, ProducerFacts, Trial

_WHOLE = "document"
_NO_REFERENCE = Fault("not_run", "the reference gave no usable document")
Coverage = Literal["compared", "reference_only", "candidate_only", "unsupported", "not_run"]


class Anchor(TypedDict):
    file: str
    at: str


class AppliedPolicy(TypedDict):
    match: list[RuleSpec]
    tolerances: dict[str, Tolerance]
    optional: list[str]
    anchors: list[Anchor]
    identity: bool


class Findings(TypedDict):
    """What a cross-check says beside its results."""

    name: str
    checks: Checks
    policy: AppliedPolicy
    producers: dict[str, ProducerFacts]
    coverage: dict[str, dict[str, Coverage]]
    failures: list[Failure]


_IDLE_ANCHOR = Fault("not_run", "the anchor can check nothing")


def _has(document: Any, section: str) -> bool:
    return value_at(document, section) is not ABSENT


def _match_anchor(
    reference: Trial, policy: Policy, anchor: Part, document: Any, remarks: Report
) -> None:
    """Judge the reference by one anchor. If that checks nothing, `remarks` is told why."""
    printed, prefix = reference.product.document, f"anchor/{anchor.file.rpartition('/')[2]}/"
    if why := policy.why_idle(anchor, document):
        reference.note(prefix + (anchor.at[1:] or "whole"), _IDLE_ANCHOR)
        remarks.run_errors.append(
            RunError(why, "correct the anchor or its `at`, or remove it", kind="idle_comparison")
        )
        return
    unchecked = [s for s in policy.optional if not (_has(document, s) and _has(printed, s))]
    rules = policy.rules + [Rule(section, "ignore", is_literal=True) for section in unchecked]
    reference.match(document, rules, anchor.at, prefix)
    place = Matcher(rules).place(pointer_steps(anchor.at))
    if reference.product.fault or place.checks_anything(value_at(document, anchor.at)):
        return
    idle = f"the anchor {anchor.file} checked nothing"
    lacking = [s for s in unchecked if is_within(anchor.at, s) and _has(printed, s)]
    if lacking:
        remarks.doubts.append(Doubt(f"{idle}: it lacks {lacking[0]}, which the reference prints"))
    else:
        remarks.notes.append(f"{idle}: the reference does not print its optional section")


def _coverage(section: str, reference: Product, candidate: Product) -> Coverage:
    if reference.fault or candidate.fault:
        return "not_run"
    in_reference = _has(reference.document, section)
    in_candidate = _has(candidate.document, section)
    if in_reference == in_candidate:
        return "compared" if in_reference else "unsupported"
    return "reference_only" if in_reference else "candidate_only"


def judge(bundle: Bundle, check: StoredCrosscheck, comparators: Table[Any]) -> Report:
    spec = check.spec
    if check.files.keys() != set(spec.files) or check.raw.keys() != spec.producers.keys():
        raise Contradiction(f"{SETTINGS} does not place each file and producer that it names")
    check.limits.make_room()
    policy = Policy(check, lambda file: bundle.read(check.files[file]), comparators, True)
    trials = [
        Trial(check, policy, n, read_product(bundle, check, policy, n)) for n in spec.producers
    ]
    reference, *candidates = trials
    policy.expect(reference.product.document)
    for trial in trials:
        unjudged = _NO_REFERENCE if reference.product.fault else None
        trial.note(_WHOLE, trial.product.fault or unjudged or Answer(0, VALID))
    anchored = Report()
    for anchor, document in policy.anchors:
        _match_anchor(reference, policy, anchor, document, anchored)
    coverage: dict[str, dict[str, Coverage]] = {section: {} for section in spec.optional}
    for trial in candidates:
        if not reference.product.fault:
            trial.match(reference.product.document, policy.rules)
        for section, covered in coverage.items():
            covered[trial.name] = _coverage(section, reference.product, trial.product)
            if covered[trial.name] == "unsupported":
                trial.note(section[1:], Unsupported(f"unsupported: neither side prints {section}"))
    report = _report_of(check, policy, trials)
    report.run_errors += anchored.run_errors
    report.doubts += anchored.doubts
    report = conclude(report)
    checks = Checks(
        sum(trial.facts.checks.exact for trial in trials),
        sum(trial.facts.checks.numerical for trial in trials),
    )
    report.notes += _notes(check, trials, coverage) + anchored.notes
    findings: Findings = {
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
    report.crosscheck = dict(findings)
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


def _report_of(check: StoredCrosscheck, policy: Policy, trials: list[Trial]) -> Report:
    report = Report.under(check.settings)
    report.task_id = _task_id(check, policy)
    started = [trial for trial in trials if not trial.product.process.start_fault]
    report.runtime_context = RuntimeContext(
        verifiers_available=[trial.name for trial in started],
        verifier_versions={trial.name: trial.version for trial in started},
    )
    matched, reference = MatchedEntries(report.gaps), trials[0].product
    matched.see(check.name, [case for trial in trials for case in trial.cases])
    checks_anything = Matcher(policy.rules).place().checks_anything(reference.document)
    for trial in trials:
        report.rows.append(row := Row(check.name, trial.name, selected=len(trial.results)))
        report.enter(row, trial.results)
        report.stale_gaps += [s for r in trial.results for s in trial.book.stale(r.id, r)]
        if not reference.fault:  # Without the reference's document, the vectors are not known.
            unread = set(check.settings.all_suites) - {check.name}
            report.stale_gaps += matched.unmatched(trial.book, {check.name}, unread)
        fault = trial.product.fault
        if fault and fault.kind == "not_run":
            report.run_errors.append(
                RunError(
                    f'producer "{trial.name}": {fault.message}',
                    "correct its `exec` in the config",
                    kind="cannot_start",
                )
            )
        usable = not fault and not reference.fault
        is_idle = row.counts.total - row.counts.skip == 1 or not (
            checks_anything or row.counts.fail
        )
        if usable and trial.name != REFERENCE and is_idle:
            message = f'producer "{trial.name}": nothing in its document was compared'
            hint = "the documents are empty, or `match` ignores all of them"
            report.run_errors.append(RunError(message, hint, kind="idle_comparison"))
    if reference.fault and not report.run_errors:
        report.run_errors.append(
            RunError(f"{_NO_REFERENCE.message}, so no candidate was judged", kind="nothing_judged")
        )
    return report


def _notes(
    check: StoredCrosscheck, trials: list[Trial], coverage: dict[str, dict[str, Coverage]]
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
