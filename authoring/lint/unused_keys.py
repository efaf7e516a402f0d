"""The keys of a native suite that none of its vectors uses."""

from collections.abc import Callable, Iterator

from ...base.errors import VecrunError
from ...base.jsontext import dumps
from ...base.patterns import Patterns
from ...reconstruct.derive import NativeSuite
from ...reconstruct.suite import Suite
from ...vectors.keys import Key
from ..content import native_loader, recipe, written_vectors


def unused_keys(suite: Suite, reopen: Callable[[], Suite]) -> list[str]:
    """The names of the unused keys of a suite that has been read. `reopen` opens it afresh."""
    if not (loader := native_loader(suite)):
        return []
    idle = [key for key in loader.keys.values() if key.name not in loader.used_keys]
    if not idle:
        return []
    yielded = {
        vector["id"]
        for file in loader.files
        if file.profile
        for key in file.keys.values()
        for vector in file.profile.key_vectors(key)
    }
    profiled = any(file.profile for file in loader.files)
    owners: dict[str, list[str]] = {}
    for key in idle:
        for spelling in _spellings(key, profiled):
            owners.setdefault(f"*{spelling.decode()}*", []).append(key.name)
    patterns, spelled = Patterns(owners), set[str]()
    for vector, members in written_vectors(loader):
        if vector.id not in yielded:
            written = dumps([recipe(vector, members), vector.expected or None]).lower()
            spelled.update(patterns.matching(written.decode()))
    used = {name for pattern in spelled for name in owners[pattern]}
    names = [key.name for key in idle if key.name not in used]
    return _not_needed(names, reopen) if profiled else names


def _spellings(key: Key, profiled: bool) -> Iterator[bytes]:
    """The texts by which a vector can use a key without `$key`, such as its hex."""
    if profiled:  # A profile can look the key up by a name that the vector gives.
        yield dumps(key.name).lower()
    yield from (data.hex().encode() for data in (key.public_key, key.seed) if data)
    yield from (dumps(text).lower() for text in key.members.values() if isinstance(text, str))


def _not_needed(names: list[str], reopen: Callable[[], Suite]) -> list[str]:
    """Those keys that the suite loads without. Only a trial shows what a profile needs."""
    if not names or _loads_without(names, native_loader(reopen())):
        return names
    if len(names) == 1:
        return []
    half = len(names) // 2
    return _not_needed(names[:half], reopen) + _not_needed(names[half:], reopen)


def _loads_without(names: list[str], loader: NativeSuite | None) -> bool:
    assert loader
    for name in names:
        del loader.keys[name]
    try:
        for _ in loader.batches():
            pass
    except VecrunError:
        return False
    return True
