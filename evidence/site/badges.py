"""Badges: a score as a picture, and as the JSON from which shields.io draws its own."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ...base.jsontext import pretty
from ...base.paths import portable_name
from ...base.text import cut, markup
from ..scores import percent
from .joining import Cell

_GREY = "6e7781"
_COLOURS = ((1.0, "1a7f37"), (0.9, "5f7d0e"), (0.6, "9a6700"), (0.0, "cf222e"))
"""The colour from each score up. White text is legible on all of them."""
_UNFIT = re.compile(r'^[. ]|[. ]$|[/\\:*?"<>|]|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.IGNORECASE)
_LONGEST_NAME = 100


class Badge(NamedTuple):
    label: str
    message: str
    colour: str

    @staticmethod
    def of(cell: Cell) -> "Badge":
        row = cell.row
        label = " ".join(cut(word, 40) for word in (row.suite, row.suite_version) if word)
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


def file_names(names: Iterable[str]) -> dict[str, str]:
    """Each name as one step of a path.

    A name stays as it is, unless some file system would refuse it or take it for another name.
    """
    folded = {name: unicodedata.normalize("NFC", name).casefold() for name in names}
    uses = Counter(folded.values())
    return {n: n if uses[folded[n]] == 1 and _is_fit(n) else portable_name(n) for n in folded}


def _is_fit(name: str) -> bool:
    return (
        name.isprintable() and 0 < len(name.encode()) <= _LONGEST_NAME and not _UNFIT.search(name)
    )
