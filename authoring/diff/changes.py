"""Two versions of a suite, compared by meaning."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any, Literal, NamedTuple, get_args

from msgspec import Struct

from ...base.jsontext import canonical
from ...base.pointers import pointer
from ...base.values import differences, objects_within
from ...reconstruct.suite import Suite
from ...reporter.judge.matching import rules_of
from ...vectors.model import Case, asked_of, demanded_by
from ..content import content_keys, native_loader, question_keys, recipe, spelled_apart
from ..expectations import Difference, Expectations
from .requirements import requirement_changes
from .rules import ChangedRule, rule_changes

Kind = Literal["added", "removed", "renamed", "input_changed", "expectation_changed"]
KINDS: tuple[Kind, ...] = get_args(Kind)


class Cause(NamedTuple):
    kind: Literal["base", "given", "key"]
    name: str
    is_only_likely: bool = False
    """Whether the vector itself may have been edited too, because its old text is not known."""

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"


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
        """The old vectors that have no partner yet."""
        operations_before, operations_now = {c.operation for c in self._olds.values()}, set[Any]()
        touched: list[Case] = []
        for batch in new.batches() if new else ():
            operations_now.update([case.operation for case in batch])
            touched += self._without_untouched(batch)
        self._pair(touched)
        self.rules: list[ChangedRule] = []
        if old and new:
            kept = sorted(name for name in operations_before & operations_now if name)
            self.rules = rule_changes(self.name, rules_of(old), self._expectations.rules, kept)
        moved = (c for c in self.changes if "renamed" in c.kinds or "removed" in c.kinds)
        renamed = {c.old.id: None if "removed" in c.kinds else c.new.id for c in moved}
        self.requirements = [*requirement_changes(self.name, old, new, renamed)]
        inputs = [change for change in self.changes if "input_changed" in change.kinds]
        if old and new and inputs:
            _find_causes(old, new, inputs)
        if old and new and old.description != new.description:
            self.descriptions_changed += 1

    def __bool__(self) -> bool:
        return bool(self.changes or self.rules or self.requirements)

    def attribute_to_bases(self, bases: Mapping[str, str]) -> None:
        """For plain files, which do not say how a vector was made. `bases` says it, by id."""
        changed = {c.new.id: c for c in self.changes if c.kinds == ("input_changed",)}
        paths = {name: {d.path for d in self.differences(c)} for name, c in changed.items()}
        for name, change in changed.items():
            if (base := bases.get(name)) in paths and paths[name] <= paths[base]:
                change.through = (Cause("base", base, is_only_likely=True),)

    def _without_untouched(self, batch: list[Case]) -> list[Case]:
        """Count the vectors that are just as they were, which is nearly all. Return the others."""
        alike = [
            (old, new)
            for new in batch
            if (old := self._olds.get(new.id))
            and asked_of(old) == asked_of(new)
            and demanded_by(old) == demanded_by(new)
        ]
        apart = spelled_apart(
            [(old.question(), old.expected or 0) for old, _ in alike],
            [(new.question(), new.expected or 0) for _, new in alike],
        )
        untouched = [pair for index, pair in enumerate(alike) if index not in apart]
        self.unchanged += len(untouched)
        self.descriptions_changed += sum([a.description != b.description for a, b in untouched])
        ids = {self._olds.pop(old.id).id for old, _ in untouched}
        return [new for new in batch if new.id not in ids]

    def _pair(self, news: list[Case]) -> None:
        """Pair by input first, and then by id. One insertion shifts every id that is a position.

        Among equal inputs, those belong together that have one id, or else expect the same.
        """
        for keys_of in (_ids_and_questions, content_keys, question_keys):
            if not (self._olds and news):
                break
            olds, waiting = [*self._olds.values()][::-1], dict[Hashable, list[Case]]()
            for key, old in zip(keys_of(olds), olds, strict=True):
                waiting.setdefault(key, []).append(old)
            single: list[Case] = []
            for key, new in zip(keys_of(news), news, strict=True):
                if partners := waiting.get(key):
                    self._note(self._olds.pop(partners.pop().id), new, same_input=True)
                else:
                    single.append(new)
            news = single
        for new in news:
            if old := self._olds.pop(new.id, None):
                differing = _differences(old.question(), new.question())
                self._note(old, new, same_input=old.input == new.input and not any(differing))
            else:
                self.changes.append(Change(new, new, ("added",)))
        self.changes += [Change(old, old, ("removed",)) for old in self._olds.values()]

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
            yield from _differences(change.old.question(), change.new.question())
        if "expectation_changed" in change.kinds:
            yield from self._expectations.differences(change.old, change.new)


def _ids_and_questions(cases: list[Case]) -> list[tuple[str, bytes]]:
    return [(case.id, key) for case, key in zip(cases, question_keys(cases), strict=True)]


def _gained_operation(old: Case, new: Case) -> str | None:
    if new.operation and new.operation != old.operation:
        return f"it is now skipped without the operation {new.operation}"
    return None


def _pinned_form(case: Case) -> bytes:
    return canonical(case.expected and case.expected.meaning())


def _differences(old: Any, new: Any) -> Iterator[Difference]:
    return (Difference(pointer(at), *sides) for at, *sides in differences(old, new, strict=True))


def _find_causes(old: Suite, new: Suite, changes: list[Change]) -> None:
    """Say why the input of each native vector changed: it was edited, or something it uses was."""
    before, after = native_loader(old), native_loader(new)
    if not (before and after):
        return
    prefix, all_keys = f"{new.name}/", before.keys | after.keys
    keys = sorted(name for name in all_keys if before.keys.get(name) != after.keys.get(name))
    profiled = any(file.profile for file in after.files)
    suspects = {
        change.new.id.removeprefix(prefix): change
        for change in changes
        if keys or profiled or change.new.based_on or change.new.given
    }
    if not suspects:
        return
    ids = {change.new.id for change in changes}
    was, now = (
        {e.vector.id: recipe(e) for e in loader.entries if e.vector.id in suspects}
        for loader in (before, after)
    )
    for name, written in now.items():
        change = suspects[name]
        change.edits = list(_differences(was[name], written))
        if change.edits:
            continue
        based_on, own_keys = change.new.based_on, [o.get("$key") for o in objects_within(written)]
        base = [Cause("base", based_on)] if based_on else []
        found = [Cause("key", key) for key in keys if key in own_keys]
        found += base if based_on in ids else []
        found += [Cause("given", prefix + n) for n in written.get("given", ()) if prefix + n in ids]
        # A profile reads keys that no vector names, and `given` can be inherited.
        unnamed = [Cause("key", key) for key in keys] if profiled else []
        change.through = tuple(found or unnamed or base)
