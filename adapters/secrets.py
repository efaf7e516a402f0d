"""Keeping secrets, such as the values of headers, out of what an implementation says back."""

import json
import os
from collections.abc import Iterable

WITHHELD = "(not recorded)"
# A shorter value, such as "1" or "json", occurs by chance in texts that have nothing to do with it.
_SHORTEST_SECRET = 6


def spellings_of(secrets: Iterable[str]) -> list[bytes]:
    """Each secret as it is and as JSON writes it. The longest is first, as it may hold another."""
    spellings: set[str] = set()
    for secret in (secret for secret in secrets if len(secret) >= _SHORTEST_SECRET):
        in_json = json.dumps(secret)[1:-1]
        spellings |= {secret, in_json, in_json.replace("/", "\\/")}
    return sorted(map(os.fsencode, spellings), key=lambda spelling: (-len(spelling), spelling))


def withhold(spellings: Iterable[bytes], said: bytes) -> bytes:
    for spelling in spellings:
        said = said.replace(spelling, WITHHELD.encode())
    return said
