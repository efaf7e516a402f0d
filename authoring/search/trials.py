"""The inputs that a search tries: a suite's own, variations of those, and smaller forms."""

import contextlib
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, Literal

from msgspec import UNSET, Struct, structs

from ...base.errors import VecrunError
from ...base.jsontext import dumps, identical
from ...base.pointers import pointer
from ...base.values import ABSENT, Steps, is_array, is_object, paired_children
from ...reconstruct.suite import Suite
from ...vectors.model import VALID, Case, Expected, Vector
from ...vectors.native import Entry
from ..content import native_loader
from .shape import LEVELS, Shape
from .shrinking import smaller
from .varying import Pieces, Varier

GROWTH, LEAST_BYTES = 4, 16
"""A varied input is at most `GROWTH` times the largest, which counts as at least `LEAST_BYTES`."""
_ONLY_A_VERDICT = Expected()
_MOST_ATTEMPTS, _ATTEMPTS_AT_A_NEW_TEXT, _MOST_BASES = 20, 4, 8
_MOST_FAILURES, _TEXTS_REMEMBERED, _MOST_RARITY = 200, 50_000, 25
Member = Literal["edit", "patch"]


class Family(Struct):
    """The inputs that can lend pieces to each other: those of one operation."""

    shape: Shape
    pieces: Pieces
    compares_outputs: bool


class Seed(Struct, eq=False):
    """A vector that is varied. Under a profile, its `value` is the message and not the input."""

    case: Case
    value: Any
    family: Family
    entry: Entry | None
    weight: float = 0.0


class Trial(Struct, gc=False):
    """An input to try. Under a profile, `member` says whether it is signed after the change."""

    seed: Seed
    value: Any
    member: Member
    case: Case

    @property
    def changes(self) -> list[dict[str, Any]]:
        """Under a profile, the JSON Patch that makes its message from that of its seed."""
        return [*map(_as_operation, _changes(self.seed.value, self.value))]

    @property
    def key(self) -> int:
        return hash((self.seed, self.member, repr(self.value)))

    @property
    def size(self) -> int:
        return _size_of(self.changes if self.seed.entry else self.value)


class Trials:
    """`cases` are those that the filters take. The others only count towards the shapes."""

    def __init__(self, suite: Suite, cases: Sequence[Case]) -> None:
        self._loader, self._suite = native_loader(suite), suite
        profiled = self._profiled()
        values: dict[object, dict[str, Any]] = {}
        with_outputs: set[object] = set()
        for case in suite.cases():
            entry, value = profiled.get(case.id, (None, case.input))
            values.setdefault((case.operation, bool(entry)), {})[case.id] = value
            if not case.expected or case.expected.outputs:
                with_outputs.add(case.operation)
        taken = {case.id for case in cases}
        families: dict[object, Family] = {}
        self.seeds: list[Seed] = []
        for case in cases:
            entry, value = profiled.get(case.id, (None, case.input))
            if (key := (case.operation, bool(entry))) not in families:
                # What a message holds below its top is for the library to check.
                shape = Shape([*values[key].values()], 1 if entry else LEVELS)
                pieces = Pieces(value for name, value in values[key].items() if name in taken)
                families[key] = Family(shape, pieces, case.operation in with_outputs)
            self.seeds.append(Seed(case, value, families[key], entry))
        self._most_bytes = GROWTH * max([LEAST_BYTES, *(_size_of(s.value) for s in self.seeds)])

    def _profiled(self) -> Mapping[str, tuple[Entry, Any]]:
        """By id, the vectors whose input a profile makes, each with its message."""
        if not ((loader := self._loader) and any(file.profile for file in loader.files)):
            return {}
        return {
            f"{self._suite.name}/{entry.vector.id}": (entry, message)
            for entry in loader.entries
            if entry.file.profile
            and entry.vector.inputs is not UNSET
            and is_object(message := loader.rebuilder.message_of(entry))
        }

    def unvaried(self, seed: Seed) -> Trial:
        return Trial(seed, seed.value, "edit", _asking(seed, seed.case, seed.case.input))

    def varied(self, seeds: Sequence[Seed], varier: Varier) -> Iterator[Trial]:
        """It ends only if no seed can be varied, as a constant cannot."""
        weights, failures = [*itertools.accumulate(map(_weight_of, seeds))], 0
        tried: set[int] = set()
        while failures < _MOST_FAILURES:
            seed = seeds[varier.weighted(weights)]
            for attempt in range(_MOST_ATTEMPTS):
                value = varier.varied(seed.value, seed.family.shape, seed.family.pieces)
                if value == seed.value and identical(value, seed.value):
                    continue
                # Short texts come up again and again, and each could cost the same hang once more.
                is_short = type(value) in (str, bytes) and len(value) <= LEAST_BYTES
                if is_short and attempt < _ATTEMPTS_AT_A_NEW_TEXT and _recurs(tried, seed, value):
                    continue
                member = "patch" if seed.entry and varier.chance() < 0.15 else "edit"
                if trial := self._trial(seed, value, member):
                    failures = 0
                    yield trial
                    break
            else:
                failures += 1

    def beside(self, trial: Trial) -> Iterator[Trial]:
        """The same input with one of its changed integers one off: the other side of a bound."""
        for at, _, new in _changes(trial.seed.value, trial.value):
            for near in (new - 1, new + 1) if type(new) is int else ():
                if other := self._trial(trial.seed, _with(trial.value, at, near), trial.member):
                    yield other

    def smaller(self, trial: Trial, skipped: int = 0) -> Iterator[Trial | None]:
        """Under a profile it is the change that shrinks, since a person reads that."""
        seed, shape = trial.seed, trial.seed.family.shape
        if seed.entry:
            changed = ((seed, value) for value in _smaller_changes(trial, shape))
            pairs = itertools.chain(self._on_plainer_bases(trial), changed)
        else:
            pairs = ((seed, value) for value in smaller(trial.value, shape))
        signed: list[tuple[Seed, Any, Member]] = [(seed, trial.value, "edit")]
        forms = itertools.chain(
            signed * (trial.member == "patch"), ((*pair, trial.member) for pair in pairs)
        )
        return itertools.starmap(self._trial, itertools.islice(forms, skipped, None))

    def _on_plainer_bases(self, trial: Trial) -> Iterator[tuple[Seed, Any]]:
        """The same change of an earlier good vector, since a suite starts with its plainest."""
        own = trial.seed
        earlier = itertools.takewhile(lambda seed: seed is not own, self.seeds)
        alike = (
            s for s in earlier if s.family is own.family and _is_good(s) and not s.case.requires
        )
        for seed in itertools.islice((seed for seed in alike if not seed.case.skip), _MOST_BASES):
            value = seed.value
            with contextlib.suppress(LookupError, TypeError, AttributeError):
                for at, _, new in _changes(own.value, trial.value):
                    value = _with(value, at, new)
                yield seed, value

    def _trial(self, seed: Seed, value: Any, member: Member) -> Trial | None:
        if _size_of(value) > self._most_bytes:
            return None
        if not (seed.entry and self._loader):
            return Trial(seed, value, member, _asking(seed, seed.case, value))
        trial = Trial(seed, value, member, seed.case)
        base, changes = seed.entry.vector, trial.changes
        vector = Vector("", {"based_on": base.id}, operation=base.operation, requires=base.requires)
        entry = seed.entry._replace(vector=structs.replace(vector, **{member: changes}), members={})
        try:
            case, _ = self._loader.rebuilder.case(entry)
        except VecrunError:  # The profile refuses it, as when it names a key that is not there.
            return None
        trial.case = _asking(seed, case, case.input)
        return trial if changes else None


def _asking(seed: Seed, case: Case, asked: Any) -> Case:
    """A case that expects nothing is one whose output is looked at."""
    expected = UNSET if seed.family.compares_outputs else _ONLY_A_VERDICT
    return structs.replace(case, input=asked, expected=expected)


def _size_of(value: Any) -> int:
    return len(value) if isinstance(value, str | bytes) else len(dumps(value))


def _is_good(seed: Seed) -> bool:
    return not seed.case.expected or VALID in seed.case.expected.verdicts


def _weight_of(seed: Seed) -> float:
    """A good input is one step from many checks, and a short one is quicker to ask and shrink."""
    if not seed.weight:
        rarity = min(seed.family.pieces.rarity_of(seed.value), _MOST_RARITY)
        seed.weight = (4 if _is_good(seed) else 1) * (1 + rarity)
        seed.weight /= 1 + _size_of(seed.value) / 2000
    return seed.weight


def _recurs(tried: set[int], seed: Seed, text: str | bytes) -> bool:
    if len(tried) > _TEXTS_REMEMBERED:
        tried.clear()
    return not is_new(tried, hash((seed if seed.case.given else seed.case.operation, text)))


def is_new(tried: set[int], key: int) -> bool:
    """It is added, so it is new only once."""
    known = len(tried)
    tried.add(key)
    return len(tried) > known


Change = tuple[Steps, Any, Any]


def _changes(old: Any, new: Any, at: Steps = ()) -> Iterator[Change]:
    """Where two values differ. A list that changes its length is replaced whole."""
    are_lists = is_array(old) and is_array(new) and len(old) == len(new)
    if are_lists or (is_object(old) and is_object(new)):
        for step, one, other in paired_children(old, new):
            yield from () if one is other else _changes(one, other, (*at, step))
    elif ABSENT in (old, new) or not identical(old, new):
        yield at, old, new


def _as_operation(change: Change) -> dict[str, Any]:
    at, old, new = change
    if new is ABSENT:
        return {"op": "remove", "path": pointer(at)}
    return {"op": "add" if old is ABSENT else "replace", "path": pointer(at), "value": new}


def _smaller_changes(trial: Trial, shape: Shape) -> Iterator[Any]:
    changes = [*_changes(trial.seed.value, trial.value)]
    yield from (_with(trial.value, at, old) for at, old, _ in changes)
    for at, old, new in (change for change in changes if change[2] is not ABSENT):
        below = shape.below(at[0]) if len(at) == 1 else Shape()
        if type(old) is type(new) is int:  # A time is best left near the one that was.
            values = (old + step for step in smaller(new - old, Shape([0])))
        else:
            values = (less for less in smaller(new, below) if type(less) is type(new))
        yield from (_with(trial.value, at, less) for less in values)


def _with(value: Any, at: Steps, new: Any) -> Any:
    if not at:
        return new
    copy = value.copy()
    copy[at[0]] = _with(value[at[0]], at[1:], new) if at[1:] else new
    if copy[at[0]] is ABSENT:
        del copy[at[0]]
    return copy
