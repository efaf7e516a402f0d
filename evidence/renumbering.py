"""Finding a vector again in another version of its suite, for `compare` and the history."""

from collections import deque

Vectors = dict[str, str]
"""By id, a digest of what each vector asks. It is empty where no result tells that."""


def renumbered(was: Vectors, now: Vectors) -> dict[str, str | None]:
    """Each id that does not ask what it did, with the id that asked that before, if one did.

    Where a suite numbers its vectors, one insertion changes all the later ids.
    """
    if was is now:
        return {}

    def is_kept(vector: str) -> bool:
        both = was.get(vector), now.get(vector)
        return None not in both and ("" in both or both[0] == both[1])

    waiting: dict[str, deque[str]] = {}
    for vector, asks in was.items():
        if asks and not is_kept(vector):
            waiting.setdefault(asks, deque()).append(vector)
    return {
        vector: waiting[asks].popleft() if waiting.get(asks) else None
        for vector, asks in now.items()
        if not is_kept(vector)
    }
