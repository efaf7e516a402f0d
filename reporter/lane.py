"""One suite under one implementation: which cases are sent, and on what terms they are judged."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec import UNSET, structs

from ..adapters.model import Observation
from ..adapters.subject import Subject
from ..base.errors import listing
from ..base.slips import slip_among
from ..reconstruct.suite import Suite
from ..vectors.model import INVALID, VALID, Case
from ..vectors.rules import rules_for
from .gaps.book import GapBook
from .judge.classify import Skip, Terms, classify, plain_passes
from .judge.matching import Matcher
from .judge.steadiness import over_rounds
from .operations import Operations
from .results import Result, Row
from .settings import Settings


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
        spec, self._greeting = subject.spec, subject.greeting
        declared = [*spec.declared_codes, *(self._greeting.verdicts or ())]
        vocabulary = settings.rulebook.vocabulary(suite, declared)
        rules, comparator = settings.rulebook.rules_of(suite), settings.rulebook.comparator
        self.terms = Terms(
            suite.name,
            subject.name,
            Matcher(rules_for(UNSET, rules), comparator).mismatch,
            book,
            settings.today,
            vocabulary.accepts,
            vocabulary.rejects,
            spec.codes == "ignore",
            spec.as_observed,
            settings.host.scrub,
        )
        self._own_terms: dict[object, Terms] = {
            name: structs.replace(
                self.terms, mismatch=Matcher(rules_for(name, rules), comparator).mismatch
            )
            for name in {rule.operation for rule in rules if rule.operation}
        }
        """Those of the operations that have match rules of their own."""
        self.operations = Operations(suite, subject)
        self._looked_at: set[tuple[str, str]] = set()

    def terms_for(self, case: Case) -> Terms:
        return self._own_terms.get(case.operation, self.terms)

    def skips(self, cases: list[Case]) -> dict[int, Skip]:
        """By index, the cases that are not to be sent. Each has one of the reasons that hold."""
        spec, greeting = self.subject.spec, self._greeting
        found: dict[int, Skip] = {}
        for declared, announced in ((greeting.verdicts, False), (spec.verdicts, True)):
            known = {VALID, INVALID, *(declared or ())}
            for index, case in enumerate(cases) if declared is not None else ():
                verdicts = case.expected.verdicts if case.expected else (VALID,)
                # Only a rejection code can be lacking. Skipping the vectors that expect a word such
                # as "success" would let an implementation pass by rejecting everything.
                if known.isdisjoint(verdicts) and not any(map(self.terms.accepts, verdicts)):
                    self._doubt_slips(case, "verdict", verdicts, known)
                    why = f"the implementation does not declare the verdict {listing(verdicts)}"
                    found[index] = Skip(why, announced)
        features = {*(spec.features or ()), *(greeting.features or ())}
        announced = spec.features is not None or not spec.greets_with_features
        is_absent = self.subject.presence == "absent"
        for index, case in enumerate(cases):
            if case.skip or is_absent:
                found[index] = Skip(
                    case.skip or "the optional implementation is not installed", True
                )
                continue
            if case.requires and (lacking := [f for f in case.requires if f not in features]):
                self._doubt_slips(case, "feature", lacking, features)
                why = f"requires {listing(lacking)}, which the implementation does not declare"
                found[index] = Skip(why, announced)
            if case.operation and (skip := self.operations.skip(case)):
                found[index] = max(skip, found.get(index, skip), key=lambda each: each.announced)
        return found

    def _doubt_slips(
        self, case: Case, noun: str, wanted: Iterable[str], declared: set[str]
    ) -> None:
        """Raise a doubt where a vector skips for a word that is one slip from a declared one."""
        for word in (word for word in wanted if (noun, word) not in self._looked_at):
            self._looked_at.add((noun, word))
            if near := slip_among(word, sorted(declared)):
                why = f'it skips, as {self.subject.name} has the {noun} "{near}" and not "{word}"'
                self.suite.account.doubt(noun, word, case.origin.place_in_reports(case.anchor), why)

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
        return list(map(self._with_earlier_rounds, cases, results)) if self._earlier else results

    def _with_earlier_rounds(self, case: Case, last: Result | None) -> Result | None:
        earlier = [results.get((self.subject.name, case.id)) for results in self._earlier]
        return over_rounds(case, [*earlier, last], self.terms)

    def _complete(self, case: Case, seen: Observation | Skip, result: Result) -> None:
        """Add the line and the `may_skip` finding to a result, and remove this machine's paths."""
        if result.status == "skip":
            by_own_wish = not (isinstance(seen, Skip) and seen.announced)
            allowed = self.subject.may_skip.match(result.id)
            result.unannounced = by_own_wish and not allowed
        elif result.expected and not isinstance(seen, Skip):
            result.line, result.printed = case.line, seen.printed or None
        if result.observed and not result.mismatch:
            scrub = self._settings.host.scrub
            texts = result.observed.keys() & {"message", "unsupported"}
            result.observed |= {name: scrub(result.observed[name]) for name in texts}
            if texts or not result.pin:
                result.reason = result.reason if result.gap else scrub(result.reason or "")
