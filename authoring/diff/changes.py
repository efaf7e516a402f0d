"""Two versions of a suite, compared by meaning."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Literal, get_args

from msgspec import Struct

from ...base.jsontext import canonical
from ...base.pointers import pointer
from ...base.values import differences
from ...reconstruct.suite import Suite
from ...reporter.judge.double_star import rules_of
from ...vectors.model import BATCH, Case, asked_of, demanded_by
from ..content import content_keys, question_keys, spelled_apart
from ..expectations import Difference, Expectations
from .causes import Cause, Causes
from .rules import RuleChange, rule_changes

Kind = Literal["added", "removed", "renamed", "input_changed", "expectation_changed"]
KINDS: tuple[Kind, ...] = get_args(Kind)
Pair = tuple[Case, Case]


class Change(Struct, gc=False):
    """What became of one vector. For an added or a removed one, `old` and `new` are the same."""

    old: Case
    new: Case
    kinds: tuple[Kind, ...]
    loosened: str | None = None
    through: tuple[Cause, ...] = ()
    """What changed its input, where the vector itself is written as before."""
    edits: Sequence[Difference] = ()
    """How the vector is now written otherwise, where its input is rebuilt from that."""


class SuiteDiff:
    """The changes between two versions of a suite. A version that does not exist is None."""

    def __init__(self, old: Suite | None, new: Suite | None) -> None:
        current = new or old
        assert current
        self.name = current.name
        for side in filter(None, (old, new)):
            side.account.refuse_unread()
        self.changes: list[Change] = []
        self.respelled: list[str] = []
        """Vectors that mean the same, but whose pins no longer hold."""
        self.unchanged = self.descriptions_changed = 0
        self._expectations = Expectations(current, old)
        self._olds = {c.id: c for batch in old.batches() for c in batch} if old else {}
        self._news: list[Case] = []
        operations_before, operations_now = {c.operation for c in self._olds.values()}, set[Any]()
        for batch in new.batches() if new else ():
            operations_now.update([case.operation for case in batch])
            self._pair_unmoved(batch)
        self.rules: list[RuleChange] = []
        if old and new:
            kept = sorted(name for name in operations_before & operations_now if name)
            self.rules = rule_changes(rules_of(old), self._expectations.rules, kept)
        self._pair_the_rest()
        inputs = [change for change in self.changes if "input_changed" in change.kinds]
        if old and new and inputs:
            causes = Causes(old, new, [change.new for change in inputs])
            for change in inputs:
                change.through = causes.through.get(change.new.id, ())
                change.edits = causes.edits.get(change.new.id, ())
        if old and new and old.description != new.description:
            self.descriptions_changed += 1

    def __bool__(self) -> bool:
        return bool(self.changes or self.rules)

    def attribute_to_bases(self, bases: Mapping[str, str]) -> None:
        """For plain files, which do not say how a vector was made. `bases` says it, by id."""
        changed = {c.new.id: c for c in self.changes if c.kinds == ("input_changed",)}
        paths = {name: {d.path for d in self.differences(c)} for name, c in changed.items()}
        for name, change in changed.items():
            if (base := bases.get(name)) in paths and paths[name] <= paths[base]:
                change.through = (Cause("base", base, is_only_likely=True),)

    def _pair_unmoved(self, batch: list[Case]) -> None:
        """Pair the vectors that kept both their id and their input, which is nearly all."""
        known, others = self._olds, self._news
        pairs: list[Pair] = []
        for new in batch:
            old = known.get(new.id)
            if old is not None and asked_of(old) == asked_of(new):
                pairs.append((old, new))
            else:
                others.append(new)
        if apart := spelled_apart(
            [old.question() for old, _ in pairs], [new.question() for _, new in pairs]
        ):
            others += [pairs[index][1] for index in sorted(apart)]
            pairs = [pair for index, pair in enumerate(pairs) if index not in apart]
        for old, _ in pairs:
            del known[old.id]
        self._note_equal_inputs(pairs)

    def _pair_the_rest(self) -> None:
        """Pair by input first, and then by id. One insertion shifts every id that is a position."""
        olds, news = list(self._olds.values()), self._news
        if olds and news:
            old_keys, new_keys = question_keys(olds), question_keys(news)
            asked_before, asked_now = set(old_keys), set(new_keys)
            if not asked_before.isdisjoint(asked_now):
                if len(asked_before) < len(olds) or len(asked_now) < len(news):
                    # Among equal inputs, those that also expect the same belong together.
                    olds, news = self._pair_by(olds, content_keys(olds), news, content_keys(news))
                    old_keys, new_keys = question_keys(olds), question_keys(news)
                olds, news = self._pair_by(olds, old_keys, news, new_keys)
        for new in news:
            if old := self._olds.pop(new.id, None):
                self._note(old, new, old.input == new.input and not any(_of_inputs(old, new)))
            else:
                self.changes.append(Change(new, new, ("added",)))
        self.changes += [Change(old, old, ("removed",)) for old in self._olds.values()]

    def _pair_by(
        self, olds: list[Case], old_keys: list[bytes], news: list[Case], new_keys: list[bytes]
    ) -> tuple[list[Case], list[Case]]:
        """Pair, in order, the cases that have equal keys. Returns those that are left."""
        first = dict(zip(reversed(old_keys), reversed(olds), strict=True))
        later: dict[bytes, list[Case]] = {}
        if len(first) < len(olds):
            for key, old in zip(reversed(old_keys), reversed(olds), strict=True):
                if old is not first[key]:
                    later.setdefault(key, []).append(old)
        pairs: list[Pair] = []
        single: list[Case] = []
        for key, new in zip(new_keys, news, strict=True):
            old = first.pop(key, None) or (later[key].pop() if later.get(key) else None)
            if old is None:
                single.append(new)
            else:
                pairs.append((old, new))
                del self._olds[old.id]
        for start in range(0, len(pairs), BATCH):
            self._note_equal_inputs(pairs[start : start + BATCH])
        return list(self._olds.values()), single

    def _note_equal_inputs(self, pairs: list[Pair]) -> None:
        alike: list[Pair] = []
        for pair in pairs:
            old, new = pair
            if demanded_by(old) == demanded_by(new):
                alike.append(pair)
            else:
                self._note(old, new, same_input=True)
        if apart := spelled_apart(
            [old.expected or 0 for old, _ in alike], [new.expected or 0 for _, new in alike]
        ):
            for index in sorted(apart):
                self._note(*alike[index], same_input=True)
            alike = [pair for index, pair in enumerate(alike) if index not in apart]
        renamed = [Change(old, new, ("renamed",)) for old, new in alike if old.id != new.id]
        self.changes += renamed
        self.descriptions_changed += sum([old.description != new.description for old, new in alike])
        self.unchanged += len(alike) - len(renamed)

    def _note(self, old: Case, new: Case, same_input: bool) -> None:
        self.descriptions_changed += old.description != new.description
        kinds: tuple[Kind, ...] = () if old.id == new.id else ("renamed",)
        if not same_input:
            kinds = (*kinds, "input_changed")
        if self._expectations.differ(old, new):
            loosened = self._expectations.loosening(old, new) or _gained_operation(old, new)
            self.changes.append(Change(old, new, (*kinds, "expectation_changed"), loosened))
        elif kinds:
            self.changes.append(Change(old, new, kinds, _gained_operation(old, new)))
        else:
            self.unchanged += 1
            if old.expected and new.expected and _pinned_form(old) != _pinned_form(new):
                self.respelled.append(new.id)

    def differences(self, change: Change) -> Iterator[Difference]:
        """The places where a vector changed. They are worked out only when they are shown."""
        if "input_changed" in change.kinds:
            yield from _of_inputs(change.old, change.new)
        if "expectation_changed" in change.kinds:
            yield from self._expectations.differences(change.old, change.new)


def _gained_operation(old: Case, new: Case) -> str | None:
    if new.operation and new.operation != old.operation:
        return f"it is now skipped without the operation {new.operation}"
    return None


def _pinned_form(case: Case) -> bytes:
    return canonical(case.expected and case.expected.meaning())


def _of_inputs(old: Case, new: Case) -> Iterable[Difference]:
    found = differences(old.question(), new.question(), strict=True)
    return (Difference(pointer(steps), before, after) for steps, before, after in found)
