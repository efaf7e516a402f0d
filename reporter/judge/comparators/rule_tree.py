"""Match rules, filed by the steps of their pointers."""

from collections.abc import Iterable
from typing import Generic, TypeVar

from ....vectors.rules import ANY_DEPTH, Step

T = TypeVar("T")


class RuleTree(Generic[T]):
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
