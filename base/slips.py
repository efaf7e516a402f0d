"""Whether one word is a slip of the hand away from another."""

import functools
import re
import string
from collections.abc import Callable, Iterable

DENIALS = frozenset(["false", "no", "n", "0", "off"])
AFFIRMATIONS = frozenset(["true", "yes", "y", "1", "on", "x"])
_SEPARATORS = re.compile(r"[\s_-]+")
_DIGITS = re.compile(r"\d+")
_PLAIN = string.ascii_letters + string.digits
_ENDINGS = ("s", "es", "ed", "ing")


def is_slip(word: str, other: str) -> bool:
    """One edit, a swap, letter case, a separator or an ending. Digits alone are never a slip."""
    if word == other or abs(len(word) - len(other)) > 8:
        return False
    one, two = sorted((_SEPARATORS.sub("", each.lower()) for each in (word, other)), key=len)
    if not any(map(str.isalpha, one)):
        return False
    if one == two:
        return True
    if _DIGITS.sub("", one) == _DIGITS.sub("", two):
        return False
    return _has_an_ending(one, two) or _is_one_edit(one, two)


@functools.lru_cache(1024)
def sieve_for(word: str) -> Callable[[str], object]:
    """A quick test, which holds for most texts that are no slip of `word`, and for none that is.

    A slip leaves the first or the last character as it is.
    """
    plain = _SEPARATORS.sub("", word.lower())
    first, last = (
        _PLAIN.replace(end, "").replace(end.upper(), "") for end in (plain[:1], plain[-1:])
    )
    return re.compile(f"[{first}].*[{last}]", re.DOTALL).fullmatch


def _has_an_ending(short: str, long: str) -> bool:
    """As in fail and failed, skip and skipped, disable and disabled, or entry and entries."""
    stems = (short, short + short[-1], short.removesuffix("e"), re.sub("y$", "i", short))
    return len(short) > 2 and any(stem + ending == long for stem in stems for ending in _ENDINGS)


def _is_one_edit(short: str, long: str) -> bool:
    at = next((n for n, letter in enumerate(short) if letter != long[n]), len(short))
    if len(short) == len(long) > 2 and short[at : at + 2] == long[at : at + 2][::-1]:
        return short[at + 2 :] == long[at + 2 :]
    # A letter between two digits names a variant, as in secp256r1 and secp256k1.
    if len(short) == len(long) and re.fullmatch(r"\d.\d", long[at - 1 : at + 2]):
        return False
    # Short words that differ in one letter, as ES256 and RS256 do, are mostly different words.
    rest = short[at + 1 :] if len(short) == len(long) else short[at:]
    return rest == long[at + 1 :] and len(_DIGITS.sub("", long)) > 3


def slip_among(word: str, others: Iterable[str]) -> str | None:
    return next((other for other in others if is_slip(word, other)), None)
