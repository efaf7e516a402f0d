"""Keeping secrets, such as the values of headers, out of what an implementation says back."""

import json
import os
from collections.abc import Iterable

WITHHELD = "(not recorded)"
# A shorter value, such as "1" or "json", occurs by chance in texts that have nothing to do with it.
_SHORTEST_SECRET = 6


class Secrets:
    def __init__(self, texts: Iterable[str] = ()) -> None:
        # The longest is first, because it may hold another.
        kept = sorted({t for t in texts if len(t) >= _SHORTEST_SECRET}, key=lambda t: (-len(t), t))
        self._spellings = [_spellings_of(text) for text in kept]

    def __bool__(self) -> bool:
        return bool(self._spellings)

    def occur_in(self, said: bytes) -> bool:
        return any(spelling in said for spellings in self._spellings for spelling in spellings)

    def withheld_from(self, said: bytes, public: bytes = b"") -> bytes:
        """Blank each of them, except those that are in `public` and so are no secret."""
        for spellings in self._spellings:
            if not any(spelling in public for spelling in spellings):
                for spelling in spellings:
                    said = said.replace(spelling, WITHHELD.encode())
        return said


def _spellings_of(text: str) -> list[bytes]:
    """The text as it is, in hex, and in the ways in which JSON can write it."""
    in_json = [json.dumps(text, ensure_ascii=escapes)[1:-1] for escapes in (True, False)]
    texts = [text, os.fsencode(text).hex(), *in_json, *(t.replace("/", "\\/") for t in in_json)]
    return [*map(os.fsencode, dict.fromkeys(texts))]


BLANK = Secrets([WITHHELD])
"""Finds the text that takes a secret's place."""
