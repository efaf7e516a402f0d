"""What was fixed and what broke between two outcomes, whose suites need not be the same."""

import hashlib
from typing import NamedTuple

from msgspec import UNSET

from ...base.jsontext import canonical
from ...reporter.judge.carrying import has_its_vector
from ...reporter.results import Result, Status
from ..renumbering import Vectors, renumbered


def digest_of_question(result: Result) -> str:
    if not has_its_vector(result):
        return ""
    asked = [result.input_excerpt, result.input_hex] if result.input is UNSET else result.input
    question = [result.operation, asked, result.given_excerpt or result.given]
    return hashlib.sha256(canonical(question)).hexdigest()[:10]


class Outcome(NamedTuple):
    """How one implementation did on one suite."""

    vectors: Vectors
    others: dict[str, Status]
    """The vectors that are no pass."""

    def status_of(self, vector: str) -> Status:
        return self.others.get(vector, "pass")


class Change(NamedTuple):
    fixed: list[str]
    broke: list[str]
    unpassed: list[str]
    """New vectors that are no pass. They never passed, so they did not break."""
    gained: int
    lost: int


def change_between(was: Outcome, now: Outcome) -> Change:
    earlier_ids = renumbered(was.vectors, now.vectors)
    gained = sum(earlier is None for earlier in earlier_ids.values())
    change = Change([], [], [], gained, len(was.vectors) + gained - len(now.vectors))
    for vector in filter(now.vectors.__contains__, {**was.others, **now.others, **earlier_ids}):
        earlier, passes = earlier_ids.get(vector, vector), vector not in now.others
        if earlier is None:
            change.unpassed.extend([vector] * (not passes))
        elif passes == (earlier in was.others):
            (change.fixed if passes else change.broke).append(vector)
    return change
