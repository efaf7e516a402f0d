"""What a comparator is, and the place in an output at which it is asked to compare."""

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from typing import Any, ClassVar, Generic, Literal, NamedTuple, TypeVar

from ....base.pointers import pointer
from ....base.values import ABSENT, NUMBERS, Steps, children, paired_children, same_leaf
from ....vectors.rules import ANY_DEPTH, Rule, Step

T = TypeVar("T")


class RuleTree(Generic[T]):
    """Match rules, filed by the steps of their pointers."""

    def __init__(self, repeats: bool = False) -> None:
        self.repeats = repeats
        """Whether the step into this tree was `**`, which may go on to take any further step."""
        self.here: list[tuple[int, T]] = []
        """The rules whose pointers end here, each with its strength."""
        self.below: dict[Step, RuleTree[T]] = {}

    def add(self, steps: Iterable[Step], strength: int, rule: T) -> None:
        tree = self
        for step in steps:
            tree = tree.below.setdefault(step, RuleTree(repeats=step is ANY_DEPTH))
        tree.here.append((strength, rule))

    def after(self, step: str) -> "list[RuleTree[T]]":
        """The trees that one step into the output leads to."""
        found = [self.below[name] for name in {"*", step} if name in self.below]
        return [*found, self] if self.repeats else found


def arriving_at(trees: list[RuleTree[T]]) -> list[RuleTree[T]]:
    """Each of the trees once, and those that a `**` leads to without taking a step."""
    found: dict[RuleTree[T], None] = {}
    for start in trees:
        tree: RuleTree[T] | None = start
        while tree:
            found[tree] = None
            tree = tree.below.get(ANY_DEPTH)
    return list(found)


class Mismatch(NamedTuple):
    """A place where an output differs. A side that has nothing there is ABSENT."""

    at: Steps
    comparator: "Comparator"
    expected: Any
    observed: Any

    @property
    def path(self) -> str:
        return pointer(self.at)


class Span(NamedTuple):
    """A number under a tolerance, and bounds that hold every number that matches it."""

    low: float
    value: float
    high: float


class Comparator:
    """One match rule at work. By itself, this class is the exact comparison that needs no rule.

    A rule is in force at its pointer and everywhere below. At each place, the strongest rule in
    force that `applies` to the two values compares them.
    """

    acts_on: ClassVar[tuple[type, ...]] = ()
    """The types of expected value that it can make a difference for. Empty stands for all."""
    noun: ClassVar[str] = "value"
    """What a message calls a value of those types."""
    lenient: ClassVar[bool] = True
    """Whether adding the rule lets more outputs pass."""
    is_equivalence: ClassVar[bool] = True
    """Whether two values that it matches mean the same, and are not merely close."""
    leaves_unsaid: ClassVar[bool] = False
    """Whether the expected values that it applies to say nothing about the observed ones."""
    undoes: ClassVar[tuple[type["Comparator"], ...]] = ()
    """The kinds of weaker rule that are no longer in force where this one comes into force."""
    holds_here: ClassVar[bool] = True
    """Whether the rule is in force at its pointer, and not only below it."""
    holds_below: ClassVar[bool] = True
    """Whether the rule is also in force below its pointer."""
    checks_nothing: ClassVar[bool] = False
    """Whether it lets every value pass. Such a rule wins over any other."""
    check: ClassVar[Literal["exact", "numerical"] | None] = None
    """The count of a cross-check to which each of its comparisons adds one."""
    has_outline: ClassVar[bool] = False
    """Whether `outline` is right for this rule. If not, `unordered` may have to try every pair."""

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

    def gives_way(self, expected: Any) -> bool:
        """Whether a weaker rule that also applies to this value is to compare it instead."""
        return False

    def matches(self, expected: Any, observed: Any) -> bool:
        return same_leaf(expected, observed)

    def compare(self, expected: Any, observed: Any, place: "Place") -> Iterator[Mismatch]:
        """Override this in place of `matches` to look inside the values."""
        if not self.matches(expected, observed):
            yield Mismatch(place.at, self, expected, observed)

    def inside(self, value: Any, place: "Place") -> "tuple[Any, Place] | None":
        """The value that a text holds, and the place for it, if the rule reads the text so."""
        return None

    def outline(self, value: Any, place: "Place", spans: list[Span]) -> Hashable:
        """A key that is equal for any two values that match, though others may share it too.

        A number that need only be close stays out of the key, and is appended to `spans`.
        """
        return exact_outline(value)


def exact_outline(leaf: Any) -> Hashable:
    if type(leaf) not in NUMBERS:
        return (leaf,)  # In a tuple, true does not equal the number 1, and null is not None.
    nearest = nearest_float(leaf)
    return nearest if math.isfinite(nearest) else leaf


def nearest_float(number: Any) -> float:
    try:
        return float(number)
    except OverflowError:
        return math.inf if number > 0 else -math.inf


class _ExactLeaf(Comparator):
    check = "exact"


EXACT = _ExactLeaf(Rule(""))


class Place(NamedTuple):
    """A place in an output, with the rules that concern it."""

    at: Steps
    in_force: tuple[Comparator, ...]
    """The rules that hold at this place, the strongest first."""
    waiting: list[RuleTree[Comparator]]
    """The rules that point further down."""
    checks: Counter[str] | None = None
    """Where given, the comparisons are counted in it."""

    def entering(self, trees: list[RuleTree[Comparator]]) -> "Place":
        """The same place, with the top rules of `trees` in force, and the others waiting."""
        trees = arriving_at(trees)
        in_force = list(self.in_force)
        for _, new in sorted(entry for tree in trees for entry in tree.here):
            in_force = [
                new,
                *(c for c in in_force if c is not new and not isinstance(c, new.undoes)),
            ]
        in_force.sort(key=lambda comparator: not comparator.checks_nothing)
        waiting = [tree for tree in trees if tree.below or tree.repeats]
        return Place(self.at, tuple(in_force), waiting, self.checks)

    def below(self, step: str | int) -> "Place":
        in_force = self.in_force and tuple(each for each in self.in_force if each.holds_below)
        place = Place((*self.at, step), in_force, self.waiting, self.checks)
        if not self.waiting:
            return place
        return place.entering([each for tree in self.waiting for each in tree.after(str(step))])

    @property
    def is_an_item(self) -> bool:
        return bool(self.at) and type(self.at[-1]) is int

    @property
    def has_rules_for_an_index(self) -> bool:
        return any(step and step.isdigit() for tree in self.waiting for step in tree.below)

    def without(self, kind: type[Comparator]) -> "Place":
        return self._replace(in_force=tuple(c for c in self.in_force if not isinstance(c, kind)))

    @property
    def is_ignored(self) -> bool:
        return any(comparator.checks_nothing for comparator in self.in_force)

    def comparator_for(self, expected: Any, observed: Any) -> Comparator | None:
        found = None
        for comparator in self.in_force:
            if comparator.applies(expected, observed):
                if len(self.in_force) == 1 or not comparator.gives_way(expected):
                    return comparator
                found = found or comparator
        return found

    def mismatches(self, expected: Any, observed: Any) -> Iterator[Mismatch]:
        comparator = self.comparator_for(expected, observed)
        if comparator is None and type(expected) is type(observed) in (dict, list):
            return self.mismatches_within(expected, observed)
        comparator = comparator or EXACT
        if comparator.check:
            self.count_check(comparator.check)
        return comparator.compare(expected, observed, self)

    def count_check(self, check: Literal["exact", "numerical"]) -> None:
        if self.checks is not None:
            self.checks[check] += 1

    def mismatches_within(self, expected: Any, observed: Any) -> Iterator[Mismatch]:
        """Compare two objects member by member, or two arrays item by item."""
        for step, wanted, found in paired_children(expected, observed):
            yield from self.below(step).mismatches(wanted, found)

    def outline(self, value: Any, spans: list[Span]) -> Hashable:
        """The value's outline under the rules here, as `Comparator.outline` describes it.

        None means that no outline is known, and that even a missing value might match.
        """
        if not all(comparator.has_outline for comparator in self.in_force):
            return None
        if type(value) is str and len({type(c) for c in self.in_force if str in c.acts_on}) > 1:
            return None  # Two texts that match may fall to different rules.
        comparator = self.comparator_for(value, value)
        if comparator or type(value) not in (dict, list):
            return (comparator or EXACT).outline(value, self, spans)
        ordered = sorted(children(value), key=lambda child: child[0])
        parts = ((step, self.below(step).outline(child, spans)) for step, child in ordered)
        return tuple(part for part in parts if part[1] is not None)

    def overlooks(self, expected: Any) -> bool:
        """Whether, with this value expected here, it makes no difference what is observed."""
        comparator = self.comparator_for(expected, expected)
        if comparator is None or not comparator.leaves_unsaid:
            return self.is_ignored
        return expected is not ABSENT or not self.is_an_item

    def checks_anything(self, expected: Any) -> bool:
        """Whether some part of the value is compared.

        An empty array is a part. So is an empty object, unless the observed one may have members.
        """
        if self.overlooks(expected):
            return False
        if comparator := self.comparator_for(expected, expected):
            inside = comparator.inside(expected, self)
            return not inside or inside[1].checks_anything(inside[0])
        if expected == {}:
            return not any(c.leaves_unsaid for c in self.below("*").in_force if dict in c.acts_on)
        parts = list(children(expected))
        return not parts or any(self.below(step).checks_anything(child) for step, child in parts)
