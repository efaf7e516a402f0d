"""Badges: a score as a picture, and as the JSON from which shields.io draws its own."""

import re
import unicodedata
from collections.abc import Iterable
from collections.abc import Set as AbstractSet
from typing import NamedTuple

from ...base.jsontext import pretty
from ...base.paths import portable_name
from ...base.text import cut, markup
from ..scores import percent
from .history import Key
from .joining import Cell

BADGES = "badges"
_GREY = "6e7781"
_COLOURS = ((1.0, "1a7f37"), (0.9, "5f7d0e"), (0.6, "9a6700"), (0.0, "cf222e"))
"""The colour from each score up. White text is legible on all of them."""
_UNFIT = re.compile(
    r'^[. _#~]|[. ~]$|[/\\:*?"<>|]|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE
)
"""What Windows refuses, and what Jekyll leaves out of a site on GitHub Pages."""
_LONGEST_NAME = 100


class Badge(NamedTuple):
    label: str
    message: str
    colour: str

    @staticmethod
    def of(cell: Cell) -> "Badge":
        row = cell.row
        label = " ".join(cut(word, 40) for word in (row.suite, row.suite_version) if word)
        label += cell.extent
        if cell.why_unscored:
            return Badge(label, "no score", _GREY)
        score = cell.counts.passed / cell.counts.total
        colour = next(colour for least, colour in _COLOURS if score >= least)
        return Badge(label, percent(cell.counts) + " (codes ignored)" * cell.ignores_codes, colour)

    def endpoint(self) -> str:
        members = {"label": self.label, "message": self.message, "color": self.colour}
        return pretty({"schemaVersion": 1} | members)

    def svg(self) -> str:
        left, right = _width(self.label) + 12, _width(self.message) + 12
        name = markup(f"{self.label}: {self.message}")
        # `textLength` holds each text to its box, whichever font the reader has.
        texts = "".join(
            f'<text x="{x + 6}" y="14" textLength="{width - 12}" lengthAdjust="spacingAndGlyphs">'
            f"{markup(text)}</text>"
            for text, x, width in ((self.label, 0, left), (self.message, left, right))
        )
        return (
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{left + right}" height="20" '
            f'viewBox="0 0 {left + right} 20" role="img" aria-label="{name}"><title>{name}</title>'
            f'<rect width="{left + right}" height="20" rx="3" fill="#{self.colour}"/>'
            f'<path d="M{left} 0H3a3 3 0 0 0-3 3v14a3 3 0 0 0 3 3H{left}z" fill="#444d56"/>'
            f'<g fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11">'
            f"{texts}</g></svg>\n"
        )


def _width(text: str) -> int:
    """About how many pixels the text takes, in Verdana at this size."""

    def of(character: str) -> float:
        if character in "mwMW%@" or unicodedata.east_asian_width(character) in "WF":
            return 11
        return 3.8 if character in " .,:;!|'()-fijlrtI" else 6.9

    return round(sum(map(of, text)))


def badge_paths(keys: Iterable[Key], published: AbstractSet[str]) -> dict[Key, list[str]]:
    """The paths of each badge, without the extension. The page gives out the first.

    A README may link to any path that was `published`, so each of those stays in use.
    """
    keys, steps = list(keys), [path.split("/") for path in published if path.count("/") == 2]
    folders = _steps((name for name, _ in keys), {folder for _, folder, _ in steps})
    stems = _steps((suite for _, suite in keys), {stem for _, _, stem in steps})
    paths: dict[Key, list[str]] = {}
    for name, suite in keys:
        first = f"{BADGES}/{folders[name]}/{stems[suite]}"
        others = {f"{BADGES}/{a}/{b}" for a in _spellings(name) for b in _spellings(suite)}
        paths[name, suite] = [first, *sorted(others & published - {first})]
    return paths


def _spellings(name: str) -> tuple[str, str, str]:
    """The name, its substitute, and the substitute that release 1.1 gave it."""
    portable = portable_name(name)
    return name, portable.lstrip("_").removeprefix("~"), portable


def _steps(names: Iterable[str], published: AbstractSet[str]) -> dict[str, str]:
    """Each name as one step of a path.

    A name stays as it is, unless some host would drop it, refuse it, or take it for an earlier one.
    """
    taken, steps = set(map(_folded, published)), dict[str, str]()
    for name in dict.fromkeys(names):
        substitute = _spellings(name)[1]
        is_free = name in published or not (substitute in published or _folded(name) in taken)
        steps[name] = name if is_free and _is_fit(name) else substitute
        taken.add(_folded(steps[name]))
    return steps


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _is_fit(name: str) -> bool:
    return (
        name.isprintable() and 0 < len(name.encode()) <= _LONGEST_NAME and not _UNFIT.search(name)
    )
