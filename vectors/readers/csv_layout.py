"""How a CSV file is laid out: its delimiter, the names of its columns, and where its rows start."""

import csv
import io
import itertools
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ...base.errors import VecrunError, listing
from ...base.snapshot import Snapshot
from .interface import Reading

_ROWS_BEFORE_HEADER = 30


class Layout(NamedTuple):
    delimiter: str
    names: list[str]
    named_by: str
    """Where the names come from, for messages."""
    rows: Iterator[tuple[int, list[str]]]


def fold(name: str) -> str:
    """A column's name, without the letter case and the spacing, which people vary."""
    return " ".join(name.split()).lower()


def under_header(text: str, delimiters: str, snapshot: Snapshot, reading: Reading) -> Layout:
    delimiter, header_line = _find_header(text, delimiters, reading.fields)
    rows = _rows(text, delimiter, _is_spaced(text, header_line, delimiter), snapshot.label)
    above: list[tuple[int, list[str]]] = []
    header: list[str] = []
    for line, cells in rows:
        if line >= header_line:
            header = cells
            break
        above.append((line, cells))
    names = _names(header, f"{snapshot.label}, line {header_line}")
    if above:
        reading.account.note(f"{snapshot.label}: the header is taken from line {header_line}")
        _account_for_title(above, names, snapshot, reading)
    return Layout(delimiter, names, f"the header on line {header_line}", rows)


def without_header(text: str, delimiters: str, columns: list[str], label: str) -> Layout:
    """The delimiter is the one that gives the most rows as many cells as there are columns."""

    def rows_that_fit(delimiter: str) -> int:
        try:
            rows = itertools.islice(_rows(text, delimiter, False, ""), _ROWS_BEFORE_HEADER)
            return sum(
                len(cells) >= len(columns) and not "".join(cells[len(columns) :]).strip()
                for _, cells in rows
            )
        except VecrunError:
            return 0

    fits = {delimiter: rows_that_fit(delimiter) for delimiter in delimiters}
    delimiter, *as_good = (each for each in fits if fits[each] == max(fits.values()))
    if as_good and fits[delimiter] and len(columns) > 1:
        message = f"{label}: its rows fit `columns` both with {delimiter!r} and with {as_good[0]!r}"
        raise VecrunError(message, "say which separates the cells, with `delimiter`")
    names = _names(columns, f"{label}: `columns`")
    return Layout(delimiter, names, "`columns`", _rows(text, delimiter, False, label))


def _account_for_title(
    above: list[tuple[int, list[str]]], names: list[str], snapshot: Snapshot, reading: Reading
) -> None:
    """Rows above the header are a title, unless they are shaped like records."""
    is_below_a_header = False
    for line, cells in above:
        place, filled = f"{snapshot.file}, line {line}", [cell for cell in cells if cell.strip()]
        fits = len(cells) >= len(names) and (len(filled) > 1 or (len(names) == 1 < len(above)))
        if filled and not filled[0].lstrip().startswith("#") and (fits or is_below_a_header):
            why = "this row has the cells of a record, but stands above the header, and is not read"
            reading.doubt_layout(snapshot, line, why)
        else:
            reading.account.leave_out(place, "it stands above the header")
        is_below_a_header |= not set(names).isdisjoint(map(fold, filled))


def _names(header: list[str], place: str) -> list[str]:
    names = [fold(cell) for cell in header]
    if repeated := sorted(name for name, times in Counter(names).items() if name and times > 1):
        message = f"{place}: two columns are named {listing(repeated)}"
        raise VecrunError(message, "letter case and outer spaces do not tell columns apart")
    while names and not names[-1]:
        names.pop()
    return names


def _is_spaced(text: str, header_line: int, delimiter: str) -> bool:
    """Whether the file is typed as `a, b, c`, so that those spaces are no part of any cell."""
    header = next(itertools.islice(io.StringIO(text, newline=""), header_line - 1, None), "")
    return delimiter != " " and 0 < header.count(delimiter) == header.count(f"{delimiter} ")


def _find_header(text: str, delimiters: str, wanted: frozenset[str]) -> tuple[str, int]:
    """The delimiter, and the line of the header.

    The header is the first row with most of the columns that the mapping names; where it names
    none, the first with several cells.
    """
    best = (-1, False, 0, 0), delimiters[0], 1
    for delimiter in delimiters:
        try:
            for line, cells in itertools.islice(
                _rows(text, delimiter, True, ""), _ROWS_BEFORE_HEADER
            ):
                names = {fold(cell) for cell in cells} - {""}
                named = len(names & wanted)
                score = named, len(names) > 1 and not named, -line, len(names)
                if names and score > best[0]:
                    best = score, delimiter, line
        except VecrunError:
            continue  # If this is the delimiter, reading the rows will say what is wrong.
    return best[1], best[2]


def _rows(text: str, delimiter: str, spaced: bool, label: str) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the line where it starts. A row of separators alone has no cells."""
    lines = io.StringIO(text, newline="")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=spaced, strict=True)
    line, start = 1, 0
    try:
        for cells in reader:
            end = lines.tell()
            if "".join(cells).strip() or '"' in text[start:end]:
                yield line, cells
            elif len(cells) > 1:
                yield line, []
            line, start = reader.line_num + 1, end
    except csv.Error as error:
        cause = "a quote is never closed" if "end of data" in str(error) else str(error)
        hint = 'inside a quoted cell, write a quote as ""'
        raise VecrunError(f"{label}, line {line}: not valid CSV: {cause}", hint) from None
