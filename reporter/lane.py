"""One suite under one implementation: which cases are sent, and on what terms they are judged."""

import operator
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

from msgspec import UNSET, UnsetType, structs

from ..adapters.model import Answer, Answers, Attempt, Fault, JsonText, Observation, Request
from ..adapters.subject import Subject
from ..base.errors import listing
from ..base.secrets import SECRETS
from ..base.slips import slip_among
from ..reconstruct.suite import Suite
from ..vectors.model import INVALID, VALID, Case, Expected
from ..vectors.rules import rules_for
from .blanking import blanked
from .gaps.book import GapBook
from .judge.carrying import OutputAllowance
from .judge.classify import Skip, Terms, classify, plain_passes
from .judge.double_star import rules_of
from .judge.matching import Matcher
from .judge.steadiness import over_rounds
from .judge.vocabulary import Vocabulary
from .ledger import Tried
from .operations import Operations
from .results import Result, Row
from .settings import Settings
from .strictness import NO_ACCEPT

_PASSED = operator.attrgetter("passed")


def _as_expected(expected: Expected) -> Answer:
    if VALID in expected.verdicts:
        return Answer(0, VALID, *expected.outputs[:1])
    return Answer(0, expected.verdicts[0])


class Lane:
    def __init__(
        self,
        suite: Suite,
        subject: Subject,
        book: GapBook,
        settings: Settings,
        earlier: Sequence[Mapping[tuple[str, str], Result]] = (),
    ) -> None:
        """`earlier` has what did not pass in each earlier round, by implementation and id."""
        self._earlier = earlier
        self.suite, self.subject, self._settings = suite, subject, settings
        self.row = Row(suite.name, subject.name, source=suite.source or UNSET)
        spec = self._spec = subject.spec.with_reject_codes(suite.reject_codes)
        self._greeting = subject.greeting
        declared = [*spec.declared_codes, *(self._greeting.verdicts or ())]
        vocabulary = Vocabulary(suite, declared)
        rules = rules_of(suite)
        self.terms = Terms(
            suite.name,
            subject.name,
            Matcher(rules_for(UNSET, rules)).mismatch,
            book,
            settings.today,
            vocabulary.accepts,
            vocabulary.rejects,
            spec.codes == "ignore",
            spec.as_observed,
            settings.host.scrub,
        )
        self._own_terms: dict[object, Terms] = {
            name: structs.replace(self.terms, mismatch=Matcher(rules_for(name, rules)).mismatch)
            for name in {rule.operation for rule in rules if rule.operation}
        }
        """Those of the operations that have match rules of their own."""
        self.operations = Operations(suite, subject)
        self._looked_at: set[tuple[str, str]] = set()
        self.undeclared: dict[str, list[str]] = {}
        """The keys of the config that would allow its skips, as in `Ledger.undeclared`."""
        self._accepted: dict[str | UnsetType, bool] = {}
        """For each operation that it was asked, whether it has accepted an input."""
        self._ran_all, self._allowance = True, OutputAllowance()

    def requests_for(self, cases: Iterable[tuple[int, Case]]) -> list[Request]:
        """Bare text among JSON would be broken JSON, whose rejection shows nothing."""
        requests = Request.for_each(cases, self.suite.name)
        for index, request in enumerate(requests) if self.subject.spec.takes_bare_text else ():
            if isinstance(request.input, str) and request.operation in self._operations_in_json:
                requests[index] = structs.replace(request, input=JsonText(request.input))
        return requests

    @cached_property
    def _operations_in_json(self) -> set[str | UnsetType]:
        """Those with an input that is neither text nor bytes, whatever the filters leave."""
        return {c.operation for c in self.suite.cases() if not isinstance(c.input, str | bytes)}

    def observe(self, answers: Answers, requests: list[Request], cases: list[Case]) -> None:
        """Blank the secrets in the answers, and read them by the suite's own protocol."""
        if not (
            SECRETS or self._spec is not self.subject.spec or any(map(_PASSED, answers.attempts))
        ):
            return
        places = {request.id: place for place, request in enumerate(requests)}
        deciding: dict[int, Attempt | None] = {}
        for number, attempt in enumerate(answers.attempts):
            place = places[attempt.request]
            after = answers.attempts[number] = blanked(
                attempt, cases[place], self._decode, self._passes
            )
            is_as_read = after is attempt and self._spec is self.subject.spec and not after.passed
            deciding[place] = None if is_as_read or attempt.fault else after
        for place, attempt in deciding.items():
            if attempt:
                is_right = attempt.passed and cases[place].expected
                answers.observations[place] = (
                    _as_expected(is_right) if is_right else self._decode(attempt)
                )

    def _decode(self, attempt: Attempt) -> Observation:
        return attempt.fault or self._spec.decode(attempt, self.subject.limits)

    def _passes(self, case: Case, seen: Observation) -> bool:
        result = classify(case, seen, self.terms_for(case))
        return result is None or result.status == "pass"

    def watch_for_accepts(self, cases: list[Case], seen: Sequence[Observation | Skip]) -> None:
        accepted = self._accepted
        if all(map(accepted.get, {case.operation for case in cases})):
            return
        for case, each in zip(cases, seen, strict=True):
            if isinstance(each, Fault) and each.kind == "not_run":
                self._ran_all = False
            elif isinstance(each, Answer | Fault) and not accepted.get(case.operation):
                accepts = isinstance(each, Answer) and self.terms.accepts(each.verdict)
                accepted[case.operation] = accepts

    def tried(self) -> list[Tried]:
        suite, name = self.suite.name, self.subject.name
        if not self._ran_all:
            return [Tried(suite, name, "", None)]
        is_settled = self.suite.account.settles(f"{NO_ACCEPT}:{name}")
        return [
            Tried(suite, name, operation or "", accepted)
            for operation, accepted in self._accepted.items()
            if accepted or not is_settled
        ]

    def terms_for(self, case: Case) -> Terms:
        return self._own_terms.get(case.operation, self.terms)

    def skips(self, cases: list[Case]) -> dict[int, Skip]:
        """By index, the cases that are not to be sent. Each has one of the reasons that hold."""
        spec, greeting = self.subject.spec, self._greeting
        found: dict[int, Skip] = {}
        for declared in (greeting.verdicts, spec.verdicts):
            undeclared = None if declared is spec.verdicts else ("verdicts", declared or [])
            known = {VALID, INVALID, *(declared or ())}
            for index, case in enumerate(cases) if declared is not None else ():
                verdicts = case.expected.verdicts if case.expected else (VALID,)
                # Only a rejection code can be lacking. Skipping the vectors that expect a word such
                # as "success" would let an implementation pass by rejecting everything.
                if known.isdisjoint(verdicts) and not any(map(self.terms.accepts, verdicts)):
                    self._doubt_slips(case, "verdict", verdicts, known)
                    why = f"the implementation does not declare the verdict {listing(verdicts)}"
                    found[index] = Skip(why, undeclared)
        features = {*(spec.features or ()), *(greeting.features or ())}
        undeclared = ("features", sorted(features)) if spec.features is None else None
        is_absent = self.subject.presence == "absent"
        for index, case in enumerate(cases):
            if case.skip or is_absent:
                found[index] = Skip(case.skip or "the optional implementation is not installed")
                continue
            if case.requires and (lacking := [f for f in case.requires if f not in features]):
                self._doubt_slips(case, "feature", lacking, features)
                why = f"requires {listing(lacking)}, which the implementation does not declare"
                found[index] = Skip(why, undeclared)
            if case.operation and (skip := self.operations.skip(case)):
                found[index] = max(
                    skip, found.get(index, skip), key=lambda each: not each.undeclared
                )
        return found

    def _doubt_slips(
        self, case: Case, noun: str, wanted: Iterable[str], declared: set[str]
    ) -> None:
        """Raise a doubt where a vector skips for a word that is one slip from a declared one."""
        for word in (word for word in wanted if (noun, word) not in self._looked_at):
            self._looked_at.add((noun, word))
            if near := slip_among(word, sorted(declared)):
                why = f'it skips, as {self.subject.name} has the {noun} "{near}" and not "{word}"'
                self.suite.account.doubt(
                    "value", word, case.origin.place_in_reports(case.anchor), why
                )

    def classify(
        self, cases: list[Case], seen: Sequence[Observation | Skip]
    ) -> list[Result | None]:
        """Each case's result, ready for the ledger. None stands for a plain pass."""
        results: list[Result | None] = [None] * len(cases)
        for index in [n for n, passes in enumerate(plain_passes(cases, seen)) if not passes]:
            case, each = cases[index], seen[index]
            results[index] = result = classify(case, each, self.terms_for(case))
            if result:
                self._complete(case, each, result)
                self._allowance.charge(result)
        return list(map(self._with_earlier_rounds, cases, results)) if self._earlier else results

    def _with_earlier_rounds(self, case: Case, last: Result | None) -> Result | None:
        earlier = [results.get((self.subject.name, case.id)) for results in self._earlier]
        return over_rounds(case, [*earlier, last], self.terms)

    def _complete(self, case: Case, seen: Observation | Skip, result: Result) -> None:
        """Add the line and the `may_skip` finding to a result, and remove this machine's paths."""
        if result.status == "skip":
            may_skip = "may_skip", self.subject.spec.may_skip or []
            declaration = seen.undeclared if isinstance(seen, Skip) else may_skip
            if declaration and not self.subject.may_skip.match(result.id):
                result.unannounced = True
                self.undeclared.setdefault(*declaration)
        elif result.expected and not isinstance(seen, Skip):
            result.line, result.printed = case.line, seen.printed or None
        if result.observed and not result.mismatch:
            scrub = self._settings.host.scrub
            texts = result.observed.keys() & {"message", "unsupported"}
            result.observed |= {name: scrub(result.observed[name]) for name in texts}
            if texts or not result.pin:
                result.reason = result.reason if result.gap else scrub(result.reason or "")
