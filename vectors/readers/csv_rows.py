"""Rows under a header, as spreadsheets save them. Every cell stays text."""

import csv
import io
import itertools
import re
from collections.abc import Iterator

from ..errors import VecrunError, counted, listing
from ..expressions import fold
from ..model import Origin
from ..sources import Source
from . import Reading, Records

_DELIMITERS = ",;\t|"
_HEADER_WITHIN = 30  # rows


def records(source: Source, reading: Reading) -> Iterator[Records]:
    csv.field_size_limit(max(csv.field_size_limit(), min(source.size, 2**31 - 1)))
    text = source.text(reading.spec.encoding)
    stated = re.match(r"sep=(.)\r?\n", text)  # as Excel writes it
    candidates = reading.spec.delimiter or (stated[1] if stated else _DELIMITERS)
    delimiter, above = _find_header(text, candidates, reading.fields, int(bool(stated)))
    rows = itertools.islice(_rows(text, delimiter, source.label), above, None)
    header_line, header = next(rows, (1, list[str]()))
    if above > bool(stated):
        reading.notes[f"{source.label}: the header is taken from line {header_line}"] = None
    names = [fold(cell) for cell in header]
    if repeated := sorted({name for name in names if name and names.count(name) > 1}):
        message = f"{source.label}, line {header_line}: two columns are named {listing(repeated)}"
        raise VecrunError(message, "letter case and outer spaces do not tell columns apart")
    while names and not names[-1]:
        names.pop()
    values: list[dict[str, str]] = []
    lines: list[int] = []
    for line, cells in rows:
        # A short row may leave out only the last columns, and only if nothing reads them.
        lacking = names[len(cells) :]
        needed = lacking and (not reading.fields or reading.fields.intersection(lacking))
        if needed or any(cell.strip() for cell in cells[len(names) :]):
            raise VecrunError(
                f"{source.label}, line {line}: the row has {counted(len(cells), 'cell')}, "
                f"but the header on line {header_line} has {len(names)}",
                f"quote a cell that holds {delimiter!r}; `delimiter` states another separator",
            )
        values.append({name: cell for name, cell in zip(names, cells, strict=False) if name})
        lines.append(line)
    yield Records(Origin.of(source), values, lines)


def _rows(text: str, delimiter: str, label: str) -> Iterator[tuple[int, list[str]]]:
    """The rows that are not empty, each with the line where it starts."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
    line = 1
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        cause = "a quote is never closed" if "end of data" in str(error) else str(error)
        hint = 'inside a quoted cell, write a quote as ""'
        raise VecrunError(f"{label}, line {line}: not valid CSV: {cause}", hint) from None


def _find_header(text: str, delimiters: str, wanted: frozenset[str], skip: int) -> tuple[str, int]:
    """The delimiter, and how many rows stand above the header.

    The header is the first row with most of the columns that the mapping names; where it names
    none, the first with several cells.
    """
    best = (-1, False, 0, 0), delimiters[0], skip
    for delimiter in delimiters:
        try:
            rows = itertools.islice(enumerate(_rows(text, delimiter, "")), skip, _HEADER_WITHIN)
            for above, (_, cells) in rows:
                names = {fold(cell) for cell in cells} - {""}
                score = (
                    len(names & wanted),
                    len(names) > 1 and not names & wanted,
                    -above,
                    len(names),
                )
                if score > best[0]:
                    best = score, delimiter, above
        except VecrunError:
            continue  # if this is the delimiter, reading the rows says what is wrong
    return best[1], best[2]
