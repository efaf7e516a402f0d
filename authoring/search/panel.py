"""Asking several implementations the same inputs, and saying what is amiss in their answers."""

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from msgspec import UNSET

from ...adapters.connection import Connection
from ...adapters.model import Answer, Fault, Observation, Unsupported
from ...base.errors import VecrunError
from ...base.jsontext import identical, show
from ...reporter.judge.causes import cause_of_fault, message_of, without_particulars
from ...reporter.judge.difference import difference
from ...reporter.lane import Lane
from ...reporter.reference import as_expectation
from ...vectors.model import INVALID, VALID, Case, Expected
from .trials import Trial, Trials, is_new

MOST_STEPS = 3000
"""One shrinking asks at most so many inputs."""
_STEPS_FOR_A_RESTART = 75
"""An input that costs a process or a time-out counts as so many."""
_BATCH = 64
_WORDS_OF_A_KIND = 3
_HEADING = re.compile(r"(?:[\w.]+: ){0,2}")
_DATA = re.compile(r"""(?<!\w)(['"`]).*?\1|(?:[:(\[{]|\b(?:at|on|in) (?:line|end|pos|N\b)).*""")
Kind = tuple[str, ...]
"""What each implementation did, without what differs between the inputs that show one bug."""
Asked = tuple[Trial, Sequence[Observation]]


class Finding(NamedTuple):
    trial: Trial
    seen: Sequence[Observation]
    kind: Kind

    @property
    def is_costly(self) -> bool:
        return any(map(is_costly, self.seen))


def is_costly(seen: Observation) -> bool:
    """Whether it has cost a process or a time-out."""
    return isinstance(seen, Fault) and seen.kind != "exception"


class Panel:
    """Some implementations under one suite. A connection may stand in for its lane's own."""

    def __init__(self, lanes: Sequence[Lane], connections: Sequence[Connection]) -> None:
        self.lanes, self.connections, self.steps = lanes, connections, 0

    def answers(self, trials: Iterable[Trial]) -> Iterator[Asked]:
        """All the implementations work at the same time."""
        remaining = iter(trials)
        batches = iter(lambda: [*itertools.islice(remaining, _BATCH)], [])
        own, *copies = itertools.tee(batches, len(self.lanes) + 1)
        seen = map(_asked, self.lanes, self.connections, copies)
        return zip(itertools.chain.from_iterable(own), zip(*seen, strict=True), strict=True)

    def findings(self, trials: Iterable[Trial]) -> Iterator[Finding | None]:
        for trial, seen in self.answers(trials):
            kind = None if are_plainly_alike(seen) else self.kind_of(trial.case, seen)
            yield Finding(trial, seen, kind) if kind else None

    def again(self, finding: Finding) -> Finding | None:
        [found] = self.findings([finding.trial])
        return found if found and found.kind == finding.kind else None

    def kind_of(self, case: Case, seen: Sequence[Observation]) -> Kind | None:
        """None if nothing is amiss. After the first fault, the others' answers do not matter."""
        pairs = [*zip(self.lanes, seen, strict=True)]
        said = [expectation_from(lane, case, each) for lane, each in pairs]
        for number, each in enumerate(said):
            if isinstance(each, Fault):
                return *[""] * number, _in_general(cause_of_fault(each, str))
        answered = [each for each in said if isinstance(each, Expected)]
        if not any(self.differ(case, *pair) for pair in itertools.combinations(answered, 2)):
            return None
        first = next((each for each in answered if each.verdict == VALID), answered[0])
        return tuple(self._deed(case, first, *pair) for pair in zip(said, seen, strict=True))

    def differ(self, case: Case, one: Expected, other: Expected) -> bool:
        if one.verdict != other.verdict:
            accepts = self.lanes[0].rules.accepts
            # A bare rejection agrees with any code.
            return (
                accepts(one.verdicts[0])
                or accepts(other.verdicts[0])
                or INVALID not in (one.verdict, other.verdict)
            )
        if UNSET in (one.output, other.output):
            return one.output is not other.output
        mismatch = self.lanes[0].rules_for(case).mismatch
        return bool(mismatch(one.outputs, other.output) and mismatch(other.outputs, one.output))

    def _deed(self, case: Case, first: Expected, said: Any, seen: Observation) -> str:
        if not (isinstance(said, Expected) and isinstance(seen, Answer)):
            return ""
        if said.verdict != VALID:
            return f"{said.verdict}: {_in_general(without_particulars(message_of(seen.detail)))}"
        mismatch = self.lanes[0].rules_for(case).mismatch
        found = mismatch(first.outputs, said.output) if first.outputs and said.outputs else None
        if not found:
            return VALID
        return f"{VALID}: {difference(found, first.outputs[0], said.output, case.input)[1]}"

    def shrunk(self, trials: Trials, best: Finding) -> Finding:
        """The smallest input of the same kind that was reached within `MOST_STEPS`."""
        tried: set[int] = {best.trial.key}
        limit, skipped, size, has_shrunk = self.steps + MOST_STEPS, 0, 2, False
        candidates = trials.smaller(best.trial)
        while self.steps < limit:
            batch = [*itertools.islice(candidates, 1 if best.is_costly else size)]
            if not batch and not has_shrunk:
                break
            new = {n: t for n, t in enumerate(batch) if t and is_new(tried, t.key)}
            found = [*zip(new, self.findings(new.values()), strict=True)]
            self.steps += sum(_STEPS_FOR_A_RESTART if f and f.is_costly else 1 for _, f in found)
            alike = [(n, f) for n, f in found if f and f.kind == best.kind]
            if alike:
                # The cuts before this one have just failed, so they wait for the next pass.
                best, skipped, size, has_shrunk = alike[0][1], skipped + alike[0][0], 2, True
                tried -= {finding.trial.key for _, finding in alike[1:]}
            elif batch:
                skipped, size = skipped + len(batch), min(2 * size, _BATCH)
                continue
            else:
                skipped, has_shrunk = 0, False
            candidates = trials.smaller(best.trial, skipped)
        return best


def _asked(
    lane: Lane, connection: Connection, batches: Iterator[list[Trial]]
) -> Iterator[Observation]:
    questions = (lane.questions([t.case for t in b]) for b in batches)
    for seen in connection.ask(itertools.chain.from_iterable(questions)):
        if type(seen) is Fault and seen.kind == "not_run":
            raise VecrunError(f'implementation "{connection.name}" stopped: {seen.message}')
        yield seen


def are_plainly_alike(seen: Sequence[Observation]) -> bool:
    first = seen[0]
    if type(first) is not Answer or first.verdict not in (VALID, INVALID):
        return False
    for other in seen[1:]:
        if type(other) is not Answer or other.verdict != first.verdict:
            return False
        mine, its = first.output, other.output
        if not (mine == its if type(mine) is str else mine is its or identical(mine, its)):
            return False
    return True


def expectation_from(lane: Lane, case: Case, seen: Observation) -> Expected | Fault | Unsupported:
    """As much of an answer as this suite would state: an output or a code only if it has such."""
    said = as_expectation(seen, lane.rules.accepts)
    if not isinstance(said, Expected):
        return said
    if lane.rules.accepts(said.verdicts[0]):
        return said if case.expected is UNSET else Expected(said.verdict)
    has_code = not lane.rules.ignores_codes and said.verdict in lane.suite.verdicts.expected
    return said if has_code else Expected(INVALID)


def _in_general(cause: str) -> str:
    """Its classes and its first few words. What follows those is mostly about the one input."""
    heading = "".join(_HEADING.findall(cause)[:1])
    words = re.findall(r"[A-Za-z]{3,}", _DATA.sub("", cause[len(heading) :]))
    return heading + " ".join(words[:_WORDS_OF_A_KIND])


def in_words(lane: Lane, case: Case, seen: Observation, is_exact: bool = True) -> str:
    """What an implementation did. Unless `is_exact`, it is the same text in every run."""
    said = expectation_from(lane, case, seen)
    if isinstance(said, Unsupported):
        return "does not support it"
    if isinstance(said, Fault):
        exact = f"{said.kind}: {lane.rules.scrub(said.message)}"
        return "fails with " + (exact if is_exact else cause_of_fault(said, lane.rules.scrub))
    if lane.rules.accepts(said.verdicts[0]):
        return f"gives {show(said.output, 160)}" if said.outputs else "accepts it"
    why = lane.rules.scrub(message_of(seen.detail if isinstance(seen, Answer) else ""))
    why = why if is_exact else without_particulars(why)
    code = "" if said.verdict == INVALID else f" as {said.verdict}"
    return f"rejects it{code}: {why}" if why else f"rejects it{code}"
