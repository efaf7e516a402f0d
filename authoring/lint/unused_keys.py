"""The keys of a native suite that none of its vectors uses."""

from collections.abc import Callable, Iterator

from ...base.errors import VecrunError
from ...base.jsontext import dumps
from ...reconstruct.derive import NativeSuite
from ...reconstruct.suite import Suite
from ...vectors.keys import Key
from ..written import native_loader, recipe, written_vectors


def unused_keys(suite: Suite, reopen: Callable[[], Suite]) -> list[str]:
    """`suite` has been read to its end. `reopen` gives another of the same files."""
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
    for vector, members in written_vectors(loader):
        if idle and vector.id not in yielded:
            written = dumps([recipe(vector, members), vector.expected or None]).lower()
            idle = [key for key in idle if not any(s in written for s in _spellings(key))]
    profiled = any(file.profile for file in loader.files)
    return [k.name for k in idle if not profiled or _loads_without(k, native_loader(reopen()))]


def _spellings(key: Key) -> Iterator[bytes]:
    """The forms that a key has without `$key`. A profile may add one, such as a sigil."""
    yield from (data.hex().encode() for data in (key.public_key, key.seed) if data)
    yield from (dumps(text).lower() for text in key.members.values() if isinstance(text, str))


def _loads_without(key: Key, loader: NativeSuite | None) -> bool:
    """A profile can look a key up by any name, so only a trial shows whether it needs this one."""
    assert loader
    del loader.keys[key.name]
    try:
        for _ in loader.batches():
            pass
    except VecrunError:
        return False
    return True
