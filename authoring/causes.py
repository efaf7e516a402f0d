"""Why a vector's input changed although the vector is written as before."""

from collections.abc import Iterator
from typing import Any

from msgspec import UNSET

from ..reconstruct.derive import NativeSuite
from ..reconstruct.suite import FileSuite, Suite
from ..vectors.model import Case, Vector
from ..vectors.values import children, differences, is_object


def native_loader(suite: Suite) -> NativeSuite | None:
    loader = suite.loader if isinstance(suite, FileSuite) else None
    return loader if isinstance(loader, NativeSuite) else None


def indirect_causes(old: Suite, new: Suite, changed: list[Case]) -> dict[str, tuple[str, ...]]:
    """By id, for those of `changed` that changed only through a base, a key or a `given`."""
    before, after = native_loader(old), native_loader(new)
    if not (before and after):
        return {}
    prefix = f"{new.name}/"
    keys = sorted(n for n in before.keys | after.keys if before.keys.get(n) != after.keys.get(n))
    profiled = any(file.profile for file in after.files)
    suspects = {
        case.id.removeprefix(prefix): case
        for case in changed
        if keys or profiled or case.based_on or case.given
    }
    if not suspects:
        return {}
    ids = {case.id for case in changed}
    was, now = (
        {v.id: (v, recipe) for v, recipe in recipes(loader) if v.id in suspects}
        for loader in (before, after)
    )
    causes: dict[str, tuple[str, ...]] = {}
    for name, (vector, recipe) in now.items():
        if any(differences(was[name][1], recipe, strict=True)):
            continue
        case, own_keys = suspects[name], _keys_in(recipe)
        base = [f"base {case.based_on}"] if case.based_on else []
        found = [f"key {key}" for key in keys if key in own_keys]
        found += base if case.based_on in ids else []
        found += [f"given {prefix}{n}" for n in vector.given or () if prefix + n in ids]
        # A profile reads keys that no vector names, and `given` can be inherited.
        unnamed = [f"key {key}" for key in keys] if profiled else []
        causes[case.id] = tuple(found or unnamed or base)
    return causes


def recipes(loader: NativeSuite) -> Iterator[tuple[Vector, list[Any]]]:
    """Each vector as it is written, with all of it that goes into its input."""
    for batch in (batch for file in loader.files for batch in file.batches()):
        for index, v in enumerate(batch.vectors):
            given = v.given if v.given is UNSET else list(v.given)
            parts = {"inputs": v.inputs, "input": v.input, "hex": v.input_hex, "patch": v.patch}
            stated = {name: p for name, p in (parts | {"given": given}).items() if p is not UNSET}
            yield v, [stated, batch.members[index] if batch.members else {}]


def _keys_in(value: Any) -> list[Any]:
    if is_object(value) and "$key" in value:
        return [value["$key"]]
    return [key for _, child in children(value) for key in _keys_in(child)]
