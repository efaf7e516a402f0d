"""Why the input of a native vector changed: it was edited, or something that it uses was."""

from typing import Any, Literal, NamedTuple

from ...base.pointers import pointer
from ...base.values import children, differences, is_object
from ...reconstruct.suite import Suite
from ...vectors.model import Case
from ..expectations import Difference
from ..written import native_loader, recipe, written_vectors


class Cause(NamedTuple):
    kind: Literal["base", "given", "key"]
    name: str
    is_only_likely: bool = False
    """Whether the vector itself may have been edited too, because its old text is not known."""

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"


class Causes:
    """`changed` are the new versions of the vectors whose inputs differ."""

    def __init__(self, old: Suite, new: Suite, changed: list[Case]) -> None:
        self.edits: dict[str, list[Difference]] = {}
        """By id, how a vector that is rebuilt is now written otherwise."""
        self.through: dict[str, tuple[Cause, ...]] = {}
        """By id, what changed the input of a vector that is written as before."""
        before, after = native_loader(old), native_loader(new)
        if not (before and after):
            return
        prefix, all_keys = f"{new.name}/", before.keys | after.keys
        keys = sorted(name for name in all_keys if before.keys.get(name) != after.keys.get(name))
        profiled = any(file.profile for file in after.files)
        suspects = {
            case.id.removeprefix(prefix): case
            for case in changed
            if keys or profiled or case.based_on or case.given
        }
        if not suspects:
            return
        ids = {case.id for case in changed}
        was, now = (
            {v.id: recipe(v, members) for v, members in written_vectors(loader) if v.id in suspects}
            for loader in (before, after)
        )
        for name, written in now.items():
            case, own_keys = suspects[name], _keys_in(written)
            if edits := list(differences(was[name], written, strict=True)):
                self.edits[case.id] = [Difference(pointer(at), *sides) for at, *sides in edits]
                continue
            base = [Cause("base", case.based_on)] if case.based_on else []
            found = [Cause("key", key) for key in keys if key in own_keys]
            found += base if case.based_on in ids else []
            found += [
                Cause("given", prefix + n) for n in written.get("given", ()) if prefix + n in ids
            ]
            # A profile reads keys that no vector names, and `given` can be inherited.
            unnamed = [Cause("key", key) for key in keys] if profiled else []
            self.through[case.id] = tuple(found or unnamed or base)


def first_causes(through: dict[str, tuple[Cause, ...]]) -> dict[str, frozenset[Cause]]:
    """For each vector, the edited vectors and keys at the far ends of its chains of causes."""
    found: dict[str, frozenset[Cause]] = {}
    entered: set[str] = set()
    waiting = list(through)  # A chain can be far longer than Python lets a recursion be.
    while waiting:
        name = waiting.pop()
        inner = [c.name for c in through[name] if c.kind != "key" and through.get(c.name)]
        if name not in entered:
            entered.add(name)
            waiting += [name, *(other for other in inner if other not in entered)]
        elif name not in found:
            own = (c for c in through[name] if c.kind == "key" or c.name not in inner)
            found[name] = frozenset(own).union(*(found.get(other, ()) for other in inner))
    return found


def _keys_in(value: Any) -> list[Any]:
    if is_object(value) and "$key" in value:
        return [value["$key"]]
    return [key for _, child in children(value) for key in _keys_in(child)]
