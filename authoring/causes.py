"""Why a vector's input changed although the vector is written as before."""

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
    was, now = (_written(loader, suspects) for loader in (before, after))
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


def _written(loader: NativeSuite, names: dict[str, Case]) -> dict[str, tuple[Vector, list[Any]]]:
    """Each named vector, with all of it that goes into its input."""
    found: dict[str, tuple[Vector, list[Any]]] = {}
    for batch in (batch for file in loader.files for batch in file.batches()):
        for index, v in enumerate(batch.vectors):
            if v.id in names:
                given = v.given if v.given is UNSET else list(v.given)
                members = batch.members[index] if batch.members else {}
                found[v.id] = v, [v.inputs, v.input, v.input_hex, v.patch, given, members]
    return found


def _keys_in(value: Any) -> list[Any]:
    if is_object(value) and "$key" in value:
        return [value["$key"]]
    return [key for _, child in children(value) for key in _keys_in(child)]
