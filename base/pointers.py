"""JSON Pointers (RFC 6901)."""

from collections.abc import Iterable
from typing import Any

import jsonpointer  # pyright: ignore[reportMissingTypeStubs]

from .values import ABSENT

_library: Any = jsonpointer


def pointer(steps: Iterable[str | int]) -> str:
    return "".join("/" + _library.escape(str(step)) for step in steps)


def pointer_steps(text: str) -> list[str]:
    return [_library.unescape(step) for step in text.split("/")[1:]]


def value_at(document: Any, place: str | Iterable[str | int]) -> Any:
    """The value at a pointer, or at a sequence of steps. ABSENT where there is none."""
    steps = pointer_steps(place) if isinstance(place, str) else place
    found = _library.JsonPointer.from_parts(steps).resolve(document, ABSENT)
    return ABSENT if isinstance(found, _library.EndOfList) else found
