"""Why a vector's input changed although the vector is written as before."""

from typing import Any

from ...base.values import children, differences, is_object
from ...reconstruct.suite import Suite
from ...vectors.model import Case
from ..written import native_loader, recipe, written_vectors


def indirect_causes(old: Suite, new: Suite, changed: list[Case]) -> dict[str, tuple[str, ...]]:
    """For each changed vector that is written as before: the base, key or `given` that changed."""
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
        {v.id: recipe(v, members) for v, members in written_vectors(loader) if v.id in suspects}
        for loader in (before, after)
    )
    causes: dict[str, tuple[str, ...]] = {}
    for name, written in now.items():
        if any(differences(was[name], written, strict=True)):
            continue
        case, own_keys = suspects[name], _keys_in(written)
        base = [f"base {case.based_on}"] if case.based_on else []
        found = [f"key {key}" for key in keys if key in own_keys]
        found += base if case.based_on in ids else []
        found += [f"given {prefix}{n}" for n in written.get("given", ()) if prefix + n in ids]
        # A profile reads keys that no vector names, and `given` can be inherited.
        unnamed = [f"key {key}" for key in keys] if profiled else []
        causes[case.id] = tuple(found or unnamed or base)
    return causes


def _keys_in(value: Any) -> list[Any]:
    if is_object(value) and "$key" in value:
        return [value["$key"]]
    return [key for _, child in children(value) for key in _keys_in(child)]
