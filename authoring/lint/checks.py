"""Checks of a suite that need no implementation."""

from collections.abc import Callable, Mapping

from ...adapters.kinds.interface import ImplementationSpec
from ...base.errors import counted, listing
from ...base.text import cut
from ...reconstruct.suite import Suite
from ...vectors.model import INVALID, VALID, Case
from ..content import question_keys
from ..expectations import Expectations, checked_outputs
from .equal_inputs import judge_equal_inputs
from .findings import NAMED, Finding, Lint
from .histories import rejected_givens
from .unused import RuleUse, unused_keys
from .weakness import Weakness


def lint_suite(
    suite: Suite, reopen: Callable[[], Suite], implementations: Mapping[str, ImplementationSpec]
) -> Lint:
    suite.account.refuse_unread()
    expectations, weakness = Expectations(suite), Weakness(suite)
    lint, rules = Lint(suite.name), RuleUse(expectations.rules)
    first: dict[bytes, Case] = {}
    equal_inputs: dict[bytes, list[Case]] = {}
    unexpected: list[str] = []
    untested = dict.fromkeys(suite.requirements, "no vector has")
    for key, case in (p for b in suite.batches() for p in zip(question_keys(b), b, strict=True)):
        lint.vectors += 1
        for tag in untested.keys() & case.tags if untested else ():
            if case.skip:
                untested[tag] = "only skipped vectors have"
            else:
                del untested[tag]
        if case.skip:
            continue
        if first.setdefault(key, case) is not case:
            equal_inputs.setdefault(key, [first[key]]).append(case)
        if not case.expected:
            unexpected.append(case.id)
            continue
        lint.judged += 1
        weakness.add(case, case.expected, matcher := expectations.matcher(case))
        for output in checked_outputs(case.expected) if rules.unused else ():
            rules.see(output, case, matcher)
    found = [judge_equal_inputs(cases, expectations) for cases in equal_inputs.values()]
    lint.findings = sorted(found, key=lambda finding: finding.kind)
    for tag, why in untested.items():
        sentence = cut(" ".join(suite.requirements[tag].split()), 400)
        lint.findings.append(Finding("untested-requirement", f'{why} the tag "{tag}": {sentence}'))
    lint.findings += rejected_givens(suite)
    lint.findings += (Finding("doubt", str(doubt._replace(suite=None))) for doubt in suite.doubts)
    for idle in suite.account.idle_among(suite.settled):
        if not idle.startswith(("no-accept:", "value:then.input")):  # Only a run raises these.
            lint.findings.append(
                Finding("unused-settled", f'"{idle}" in `settled` settles nothing')
            )
    if unexpected:
        message = f"nothing is expected of {counted(len(unexpected), 'vector')}"
        message += f": {listing(unexpected, NAMED)}"
        lint.findings.append(Finding("no-expectation", message, unexpected))
    for name in unused_keys(suite, reopen):
        lint.findings.append(Finding("unused-key", f'no vector uses the key "{name}"'))
    # A few found vectors go with a whole suite, and cannot use all its rules or be as strong.
    stands_alone = not suite.found_in
    lint.findings += rules.findings() if lint.judged and stands_alone else ()
    lint.accept_all_passes, lint.reject_all_passes = map(weakness.passes, (VALID, INVALID))
    takers = {name: spec for name, spec in implementations.items() if spec.takes(suite.name)}
    lint.findings += weakness.findings(takers) if stands_alone else ()
    return lint
