"""Whether one word is a slip of the hand away from another, which is evidence for a doubt."""

import contextlib
import os
import re
from collections.abc import Iterable
from pathlib import Path

DENIALS = frozenset(["false", "no", "n", "0", "off"])
AFFIRMATIONS = frozenset(["true", "yes", "y", "1", "on", "x"])
_SEPARATORS = re.compile(r"[\s_-]+")
_DIGITS = re.compile(r"\d+")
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


class NearNames:
    """Finds what lies on disk one slip from a path that does not exist. It lists a folder once."""

    def __init__(self) -> None:
        self._by_stem: dict[Path, dict[str, list[str]]] = {}
        self._found: dict[Path, Path | None] = {}

    def slip_of(self, path: Path) -> Path | None:
        if os.path.lexists(path):
            return None
        if path not in self._found:
            self._found[path] = self._in_folder(path) if path.parent.is_dir() else self._above(path)
        return self._found[path]

    def _names(self, folder: Path) -> dict[str, list[str]]:
        if folder not in self._by_stem:
            names = self._by_stem[folder] = {}
            with contextlib.suppress(OSError):
                for entry in sorted(folder.iterdir()):
                    names.setdefault(entry.stem.lower().lstrip("."), []).append(entry.name)
        return self._by_stem[folder]

    def _in_folder(self, path: Path) -> Path | None:
        """Test files are often lettered in a series, so their stems must agree but for case."""
        names = self._names(path.parent)
        if path.suffix:
            alike = (path.with_name(name) for name in names.get(path.stem.lower(), ()))
            return next((p for p in alike if _is_same_ending(p.suffix, path.suffix)), None)
        near = slip_among(path.name, (name for some in names.values() for name in some))
        return path.with_name(near) if near else None

    def _above(self, path: Path) -> Path | None:
        folder = self.slip_of(path.parent)
        return folder / path.name if folder and (folder / path.name).exists() else None


def _is_same_ending(suffix: str, other: str) -> bool:
    return suffix == other or is_slip(suffix[1:], other[1:])
