"""One suite under one implementation: what each case is asked as, and by what it is judged."""

from collections.abc import Iterable, Sequence

from msgspec import UNSET, UnsetType, structs

from ..adapters.connection import Connection
from ..adapters.model import Answer, Fault, Greeting, JsonText, Observation, Question
from ..base.errors import VecrunError
from ..base.patterns import Patterns
from ..reconstruct.suite import Suite
from ..vectors.model import VALID, Case
from ..vectors.rules import rules_for
from .conclusion import NO_ACCEPT
from .gaps.book import GapBook
from .gaps.remarks import in_words
from .judge.carrying import OutputAllowance
from .judge.judging import Rules, Skip, excuse, judge, plain_passes
from .judge.matching import Matcher, rules_of
from .judge.vocabulary import Vocabulary
from .report import Tried
from .results import Requirement, Result, Row
from .settings import Settings
from .skipping import Skipping


class Lane:
    """Making one starts the implementation, because its greeting decides which gaps apply."""

    def __init__(
        self,
        suite: Suite,
        connection: Connection,
        settings: Settings,
        allowance: OutputAllowance | None = None,
        greeting: Greeting | None = None,
    ) -> None:
        connection.start()
        name, spec = connection.name, connection.spec
        self.suite, self.connection, self._today = suite, connection, settings.today
        self._pinned_answers = settings.pinned_answers
        self.row = Row(suite.name, name, source=suite.source or UNSET)
        self.row.requirements = {t: Requirement(s) for t, s in suite.requirements.items()} or UNSET
        self.gaps = GapBook(settings.gaps, name, connection.version, settings.platform)
        greeting = greeting or connection.greeting
        words = Vocabulary(suite, [*spec.declared_codes, *(greeting.verdicts or ())])
        match = rules_of(suite)
        self._rules: dict[object, Rules] = {
            operation: Rules(
                suite.name,
                name,
                Matcher(rules_for(operation, match)).mismatch,
                words.accepts,
                words.rejects,
                spec.codes == "ignore",
                settings.host.scrub,
            )
            for operation in {None, *(rule.operation for rule in match)}
        }
        self.rules = self._rules[None]
        self.skipping = Skipping(suite, connection, words.accepts)
        self.undeclared: dict[str, list[str]] = {}
        """The keys of the config that would allow its skips, as in `Report.undeclared`."""
        self._may_skip = Patterns(spec.may_skip or ())
        self._allowance = allowance or OutputAllowance()
        self._accepted: dict[str | UnsetType, bool] = {}
        """For each operation that it was asked, whether it has accepted an input."""
        self.ran_all = True
        self.is_shared = False
        """Whether pairs may still need its implementation when this lane has ended."""

    def rules_for(self, case: Case) -> Rules:
        """An operation may have match rules of its own."""
        return self._rules.get(case.operation, self.rules)

    def unsent(self, cases: list[Case]) -> dict[str, Observation | Skip]:
        """By id, what stands for the answer to each case that is not to be sent."""
        reasons: dict[str, Observation | Skip] = {**self.skipping.skips(cases)}
        for case in cases if self.suite.handover else ():
            if case.then and case.id not in reasons:
                raise VecrunError(
                    f'{case.place}: vector "{case.id}" has `then`, so only a pair can answer it, '
                    f'and "{self.connection.name}" alone cannot',
                    "state what it expects, and use `vecrun run`; here, leave it out with --suite",
                )
        return reasons

    def questions(self, cases: list[Case]) -> list[Question]:
        suite, spec, passes = self.suite, self.connection.spec, self.passes
        if spec.why_it_needs_an_operation and self.connection.presence == "available":
            self._refuse_those_without_an_operation(cases)
        name, codes = (suite.found_in.suite if suite.found_in else suite.name), suite.reject_codes
        questions = [
            Question(
                name,
                case.operation or None,
                case.input,
                case.given,
                not (expected := case.expected)
                or (expected.verdict == VALID and expected.output is not UNSET)
                or (VALID in expected.verdicts and bool(expected.outputs)),
                codes,
                case,
                passes,
            )
            for case in cases
        ]
        return [*map(self._in_one_encoding, questions)] if spec.takes_bare_text else questions

    def _refuse_those_without_an_operation(self, cases: Iterable[Case]) -> None:
        for case in (case for case in cases if not case.operation):
            raise VecrunError(
                f'{case.place}: vector "{case.id}" has no operation, so it cannot be sent to '
                f'implementation "{self.connection.name}": '
                f"{self.connection.spec.why_it_needs_an_operation}",
                "an implementation's `suites` can keep such a suite from it",
            )

    def _in_one_encoding(self, question: Question) -> Question:
        """Bare text among JSON would be broken JSON, whose rejection shows nothing."""
        if isinstance(question.input, str) and question.operation in self.suite.operations_in_json:
            return structs.replace(question, input=JsonText(question.input))
        return question

    def passes(self, case: Case, seen: Observation) -> bool:
        if isinstance(seen, Answer) and case.expected and not case.expected.outputs:
            seen = self.connection.spec.with_unchecked_output(seen)
        return judge(case, seen, self.rules_for(case)).status == "pass"

    def results(
        self, cases: Sequence[Case], seen: Sequence[Observation | Skip]
    ) -> list[Result | None]:
        """Each case's result. A plain pass is by far the commonest, and is given as None."""
        if all(plain := plain_passes(cases, seen)):
            return [None] * len(cases)
        rows = zip(plain, cases, seen, strict=True)
        return [None if passes else self._result(case, each) for passes, case, each in rows]

    def excused(self, case: Case, seen: Observation | Skip) -> Result:
        return excuse(judge(case, seen, self.rules_for(case)), self.gaps, self._today)

    def _result(self, case: Case, seen: Observation | Skip) -> Result:
        return self.completed(case, seen, self.excused(case, seen), self.gaps)

    def completed(
        self, case: Case, seen: Observation | Skip, result: Result, gaps: GapBook
    ) -> Result:
        """The result with all that its implementation's config and output add to it."""
        if result.status == "skip":
            may_skip = "may_skip", self.connection.spec.may_skip or []
            declaration = seen.undeclared if isinstance(seen, Skip) else may_skip
            if declaration and not self._may_skip.match(result.id):
                result.unannounced = True
                self.undeclared.setdefault(*declaration)
        elif result.expected and not isinstance(seen, Skip):
            result.line, result.printed = case.line, seen.printed or None
            self._allowance.charge(result)
            result.was = self._answer_that_was(result, gaps) if result.remark else None
        return result

    def _answer_that_was(self, failure: Result, gaps: GapBook) -> str | None:
        gap = gaps.listing(failure.id)[-1]
        if gap.excuses(failure) or failure.rounds:
            return None
        return self._pinned_answers.get(gap.pins.get(failure.id, "")) or in_words(gap.observed)

    def watch_for_accepts(self, cases: Sequence[Case], seen: Sequence[Observation | Skip]) -> None:
        accepted = self._accepted
        if all(map(accepted.get, {case.operation for case in cases})):
            return
        for case, each in zip(cases, seen, strict=True):
            if was_not_run(each):
                self.ran_all = False
            elif isinstance(each, Answer | Fault) and not accepted.get(case.operation):
                accepts = isinstance(each, Answer) and self.rules.accepts(each.verdict)
                accepted[case.operation] = accepts

    def tried(self) -> list[Tried]:
        suite, name = self.suite.name, self.connection.name
        if not self.ran_all:
            return [Tried(suite, name, "", None)]
        is_settled = self.suite.account.settles(f"{NO_ACCEPT}:{name}")
        return [
            Tried(suite, name, operation or "", accepted)
            for operation, accepted in self._accepted.items()
            if accepted or not is_settled
        ]


def was_not_run(seen: Observation | Skip) -> bool:
    return isinstance(seen, Fault) and seen.kind == "not_run"
