"""What a comparator is, and the place in an output at which it is asked to compare."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, ClassVar, Literal, NamedTuple

from ....base.pointers import pointer
from ....base.values import Steps, paired_children, same_leaf
from ....vectors.rules import Rule


class Mismatch(NamedTuple):
    """A place where an output differs. A side that has nothing there is ABSENT."""

    at: Steps
    comparator: "Comparator"
    expected: Any
    observed: Any

    @property
    def path(self) -> str:
        return pointer(self.at)


class Comparator:
    """One match rule at work. By itself, this class is the exact comparison that needs no rule.

    A rule is in force at its pointer and everywhere below. At each place, the strongest rule in
    force that `applies` to the two values compares them.
    """

    acts_on: ClassVar[tuple[type, ...]] = ()
    """The types of expected value that it can make a difference for. Empty stands for all."""
    noun: ClassVar[str] = "value"
    """Such a value, in a message."""
    lenient: ClassVar[bool] = True
    """Whether adding the rule lets more outputs pass."""
    is_equivalence: ClassVar[bool] = True
    """Whether two values that it matches mean the same, and are not merely close."""
    holds_below: ClassVar[bool] = True
    """If not, it is in force at its pointer alone."""
    checks_nothing: ClassVar[bool] = False
    """Such a rule is stronger than any other."""
    check: ClassVar[Literal["exact", "numerical"] | None] = None
    """What a cross-check counts each of its comparisons as."""

    def __init__(self, rule: Rule) -> None:
        self.rule = rule

    @property
    def name(self) -> str:
        return self.rule.kind or "exact"

    @property
    def settings(self) -> str:
        """What else a reader must know of the rule, such as its bounds."""
        return ""

    def __str__(self) -> str:
        return f"{self.name} ({self.settings})" if self.settings else self.name

    def loosens(self, earlier: "Comparator | None") -> bool:
        """Whether it lets more pass than an earlier form of its rule did, or than no rule."""
        return self.lenient and earlier is None

    def applies(self, expected: Any, observed: Any) -> bool:
        acts_on = self.acts_on
        return not acts_on or (type(expected) in acts_on and type(observed) in acts_on)

    def matches(self, expected: Any, observed: Any) -> bool:
        return same_leaf(expected, observed)

    def compare(self, expected: Any, observed: Any, place: "Place") -> Iterator[Mismatch]:
        """Override this in place of `matches` to look inside the values."""
        if not self.matches(expected, observed):
            yield Mismatch(place.at, self, expected, observed)


class _ExactLeaf(Comparator):
    check = "exact"


EXACT = _ExactLeaf(Rule(""))


class Place(NamedTuple):
    """A place in an output, with the rules that concern it."""

    at: Steps
    in_force: tuple[Comparator, ...]
    """The strongest first."""
    waiting: list[tuple[list[str], Comparator]]
    """The rules that point further down, the weakest first, each with its remaining steps."""
    checks: Counter[str] | None = None
    """Where given, the comparisons are counted in it."""

    def entered(self) -> "Place":
        """The same place, with the rules that have no step left put into force."""
        arrived = [comparator for steps, comparator in reversed(self.waiting) if not steps]
        in_force = sorted([*arrived, *self.in_force], key=lambda each: not each.checks_nothing)
        waiting = [entry for entry in self.waiting if entry[0]]
        return Place(self.at, tuple(in_force), waiting, self.checks)

    def below(self, step: str | int) -> "Place":
        in_force = self.in_force and tuple(each for each in self.in_force if each.holds_below)
        if not self.waiting:
            return Place((*self.at, step), in_force, self.waiting, self.checks)
        waiting = [(steps[1:], c) for steps, c in self.waiting if steps[0] in ("*", str(step))]
        return Place((*self.at, step), in_force, waiting, self.checks).entered()

    def without(self, kind: type[Comparator]) -> "Place":
        return self._replace(in_force=tuple(c for c in self.in_force if not isinstance(c, kind)))

    @property
    def is_ignored(self) -> bool:
        return any(comparator.checks_nothing for comparator in self.in_force)

    def comparator_for(self, expected: Any, observed: Any) -> Comparator | None:
        for comparator in self.in_force:
            if comparator.applies(expected, observed):
                return comparator
        return None

    def mismatches(self, expected: Any, observed: Any) -> Iterator[Mismatch]:
        comparator = self.comparator_for(expected, observed)
        if comparator is None and type(expected) is type(observed) in (dict, list):
            return self.mismatches_within(expected, observed)
        comparator = comparator or EXACT
        if self.checks is not None and comparator.check:
            self.checks[comparator.check] += 1
        return comparator.compare(expected, observed, self)

    def mismatches_within(self, expected: Any, observed: Any) -> Iterator[Mismatch]:
        """Compare two objects member by member, or two arrays item by item."""
        for step, wanted, found in paired_children(expected, observed):
            yield from self.below(step).mismatches(wanted, found)
