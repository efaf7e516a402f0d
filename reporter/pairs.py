"""One implementation reads another's output: the lane of a producer and a consumer."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from msgspec import UNSET, structs

from ..adapters.connection import Connection
from ..adapters.model import Answer, Fault, JsonText, Observation, Question
from ..base.errors import VecrunError
from ..base.jsontext import show
from ..base.values import same
from ..vectors.model import VALID, Case
from .judge.carrying import OutputAllowance, carry_product
from .judge.causes import cause_of_fault, message_of, without_particulars
from .judge.judging import Skip
from .lane import Lane, was_not_run
from .results import Result, pair_name, pair_version
from .settings import Settings

_CONTROLS = 9


class Pair(Connection):
    """Stands for two implementations in a run. Its questions are the consumer's."""

    def __init__(self, producer: Connection, consumer: Connection) -> None:
        super().__init__(pair_name(producer.name, consumer.name), consumer.spec, consumer.limits)
        self.producer, self.consumer = producer, consumer
        self.is_in_process = producer.is_in_process or consumer.is_in_process

    def ask(self, questions: Iterable[Question], last: bool = False) -> Iterator[Observation]:
        for seen in self.consumer.ask(questions):
            self.latest_traceback = self.consumer.latest_traceback
            yield seen

    def batch_size(self) -> int:
        return self.consumer.batch_size()

    def abandon(self) -> None:
        self.producer.abandon()
        self.consumer.abandon()

    @property
    def version(self) -> str | None:
        return pair_version(self.producer.version, self.consumer.version)


class Product(NamedTuple):
    """What came of asking a producer."""

    seen: Observation
    instead: Observation | None = None
    """What stands for the consumer's answer, if there is nothing for it to read."""
    next_input: Any = None


class PairLane(Lane):
    """`products` is shared by all the lanes of one producer, so that it is asked only once."""

    def __init__(
        self,
        pair: Pair,
        producing: Lane,
        consuming: Lane,
        products: dict[str, Product],
        settings: Settings,
        allowance: OutputAllowance,
    ) -> None:
        super().__init__(producing.suite, pair, settings, allowance, pair.consumer.greeting)
        assert self.suite.handover
        self._producing, self._consuming, self._products = producing, consuming, products
        self._handover = self.suite.handover
        self._by_producer: set[str] = set()
        """The vectors that the producer skips without being asked."""

    def unsent(self, cases: list[Case]) -> dict[str, Observation | Skip]:
        producing = self._producing
        reasons = self._consuming.unsent([*map(_as_read, cases)])
        skips = producing.unsent(firsts := [*map(_as_made, cases)])
        self._by_producer.update(skips)
        reasons |= skips
        wanted = [(c, first) for c, first in zip(cases, firsts, strict=True) if c.id not in reasons]
        self._produce([both for both in wanted if both[0].id not in self._products])
        for case, _ in wanted:
            if instead := self._products[case.id].instead or self._distrust(case):
                reasons[case.id] = instead
        return reasons

    def _produce(self, cases: list[tuple[Case, Case]]) -> None:
        producer, unblanked = self._producing.connection, dict[str, Observation]()
        questions = [
            structs.replace(
                question,
                case=case,
                hands_on=unblanked,
                output_format=case.then and case.then.format,
            )
            for (case, _), question in zip(
                cases, self._producing.questions([first for _, first in cases]), strict=True
            )
        ]
        for (case, _), seen in zip(cases, producer.ask(questions), strict=True):
            self._products[case.id] = self._product(case, seen, unblanked.get(case.id))
            self.connection.latest_traceback = producer.latest_traceback

    def _product(self, case: Case, seen: Observation, unblanked: Observation | None) -> Product:
        if not isinstance(seen, Answer):
            return Product(seen, self._blamed(seen) if isinstance(seen, Fault) else seen)
        if not self._producing.rules.accepts(seen.verdict):
            code = f" as {seen.verdict}" * (seen.verdict != "invalid")
            what = f"rejected the input{code}"
            return self._unfit(seen, "rejection", what, message_of(seen.detail))
        if seen.output is UNSET or self._may_mean_no(case, seen.output):
            instead = "" if seen.output is UNSET else f", only {show(seen.output)}"
            return self._unfit(seen, "no output", f"gave no output{instead}")
        came = unblanked.output if isinstance(unblanked, Answer) else UNSET
        try:
            return Product(seen, None, self._handover.next_input(case, seen.output, came))
        except VecrunError as error:
            what = "gave an output that then.input cannot use"
            return self._unfit(seen, "unusable output", what, error.message, varies=True)

    def _may_mean_no(self, case: Case, output: Any) -> bool:
        """A consumer would reject null, false or silence, and that must not make a pass."""
        if not (output is None or output is False or output == "") or same(output, case.input):
            return False
        accepting = [*map(self.rules.accepts, case.expected.verdicts if case.expected else [VALID])]
        # Empty text is often right, as the encoding of an empty table.
        return not (any(accepting) if output == "" else all(accepting))

    def _unfit(
        self, seen: Answer, way: str, what: str, why: str = "", varies: bool = False
    ) -> Product:
        what, scrub = f'"{self._producing.connection.name}" {what}', self.rules.scrub
        summary = f"{what}: {without_particulars(scrub(why))}" if why and not varies else what
        message = f"{what}: {why}" if why else what
        return Product(seen, Fault("producer", message, "", summary, way, printed=seen.printed))

    def _blamed(self, fault: Fault) -> Fault:
        name = f'"{self._producing.connection.name}"'
        if fault.kind in ("not_run", "breakpoint"):
            return structs.replace(fault, message=f"the producer {name}: {fault.message}")
        return Fault(
            "producer",
            f"{name} failed: {fault.kind}: {fault.message}",
            fault.stderr,
            f"{name} failed: {cause_of_fault(fault, self.rules.scrub)}",
            fault.type or fault.kind,
            printed=fault.printed,
        )

    def _distrust(self, case: Case) -> Fault | None:
        """Two echoes agree with each other, so under `control` a consumer must prove itself."""
        consumer = self._consuming.connection
        if not (case.then and case.then.control and consumer.presence == "available"):
            return None
        trusted = self._handover.trusted.setdefault(operation := case.then.operation, {})
        if consumer.name not in trusted:
            trusted[consumer.name] = self._passes_controls(operation)
        why = (
            f'"{consumer.name}" does not count, as it fails the suite\'s own vectors of {operation}'
        )
        return None if trusted[consumer.name] else Fault("not_run", why)

    def _passes_controls(self, operation: str) -> bool:
        """Most of a few that are spread over the whole suite, so that no filter changes this."""
        lane = self._consuming
        own = [
            case
            for case in self.suite.cases()
            if case.operation == operation and case.expected and case.expected.verdicts == (VALID,)
        ]
        skips = lane.unsent(own)
        own = [case for case in own if case.id not in skips]
        cases = own[:: len(own) // _CONTROLS + 1]
        # Without its case an answer goes into no bundle, where it could show an excluded vector.
        seen = [*lane.connection.ask(structs.replace(q, case=None) for q in lane.questions(cases))]
        # One that was stopped has shown nothing, and will not answer for its pairs either.
        is_stopped = bool(seen) and all(map(was_not_run, seen))
        return is_stopped or 2 * sum(map(lane.passes, cases, seen)) > len(cases)

    def questions(self, cases: list[Case]) -> list[Question]:
        seconds = [
            structs.replace(_as_read(c), input=self._products[c.id].next_input) for c in cases
        ]
        questions, producer = self._consuming.questions(seconds), self._producing.connection.name
        if self.connection.spec.takes_bare_text:
            name = self.connection.name
            self._handover.note_sent({(name, q.operation or "", _is_bare(q)) for q in questions})
        return [
            structs.replace(question, case=case, passes=self.passes, producer=producer)
            for case, question in zip(cases, questions, strict=True)
        ]

    def _result(self, case: Case, seen: Observation | Skip) -> Result:
        result, product = self.excused(case, seen), self._products.get(case.id)
        if result.status == "pass":
            return result
        is_producers = case.id in self._by_producer or (product and product.instead is seen)
        side = self._producing if is_producers else self._consuming
        if result.status == "skip":
            result.skipped_by = side.connection.name
        elif product and isinstance(product.seen, Answer) and result.pin:
            carry_product(product.seen.output, result)
        return side.completed(case, seen, result, self.gaps)

    def watch_for_accepts(self, cases: Sequence[Case], seen: Sequence[Observation | Skip]) -> None:
        """An accepted input counts for the implementation, whichever pair it was in."""
        for case, each in zip(cases, seen, strict=True):
            if was_not_run(each):
                self._producing.ran_all = self._consuming.ran_all = False
            elif not isinstance(each, Skip) and (product := self._products.get(case.id)):
                self._producing.watch_for_accepts([case], [product.seen])
                if not product.instead:
                    self._consuming.watch_for_accepts([_as_read(case)], [each])


def _is_bare(question: Question) -> bool:
    return isinstance(question.input, str | bytes) and not isinstance(question.input, JsonText)


def _as_made(case: Case) -> Case:
    """The case as its producer has it. The expectation is about the consumer's answer."""
    return structs.replace(case, expected=UNSET, then=None)


def _as_read(case: Case) -> Case:
    assert case.then
    return structs.replace(case, operation=case.then.operation, given=UNSET, then=None)
