"""Rows of cells, as spreadsheets save them. Every cell stays text."""

import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterator
from typing import Annotated, NamedTuple

from msgspec import Meta

from ...base.errors import VecrunError, counted, listing
from ...base.shapes import Word
from ...base.snapshot import Snapshot
from ..model import Origin
from .interface import Reader, Reading, Records

_DELIMITERS = ",;\t|"
_ROWS_BEFORE_HEADER = 30


class CsvReader(Reader, frozen=True, kw_only=True):
    description = "rows of cells"
    suffixes = (".csv", ".tsv")
    field_types = (str,)

    delimiter: Annotated[str, Meta(min_length=1, max_length=1)] | None = None
    """The separator. By default it is the comma, semicolon, tab or vertical bar in the header."""
    columns: Annotated[list[str], Meta(min_length=1)] | None = None
    """The names of the columns, for a file that has no header. The name `""` leaves one out."""
    comment: Word | None = None
    """A mark such as `"#"`. Outside quotes, the mark and the rest of its line are dropped."""

    def __post_init__(self) -> None:
        if self.comment and (self.comment[0] in ('"', self.delimiter) or self.comment.isspace()):
            raise ValueError("`comment` cannot be a quote, white space or the delimiter")

    def field_name(self, written: str) -> str:
        return _fold(written)

    def records(self, snapshot: Snapshot, reading: Reading) -> Iterator[Records]:
        # The limit belongs to the whole process, which under the API or pytest is the user's.
        usual = csv.field_size_limit(2**31 - 1)
        try:
            return iter([_read(snapshot, reading, self)])
        finally:
            csv.field_size_limit(usual)


def _read(snapshot: Snapshot, reading: Reading, keys: CsvReader) -> Records:
    text = snapshot.text(reading.encoding)
    stated = re.match(r"sep=(.)(?=\r?\n)", text)  # Excel writes this line.
    text = text[stated.end() :] if stated else text
    delimiters = keys.delimiter or (stated[1] if stated else _DELIMITERS)
    if keys.comment:
        delimiters = delimiters.replace(keys.comment[0], "") or delimiters
        text = _without_comments(text, keys.comment, delimiters)
    if keys.columns:
        layout = _without_header(text, delimiters, keys.columns, snapshot.label)
    else:
        layout = _under_header(text, delimiters, snapshot, reading)
    names, known = layout.names, set(layout.names) - {""}
    found = Records(Origin.of(snapshot), [], lines := list[int]())
    empty: list[int] = []
    # An empty name in `columns` is the config's way to leave a column out.
    unnamed = [number for number, name in enumerate(names) if not (name or keys.columns)]
    for line, cells in layout.rows:
        if len(cells) < len(names) and not "".join(cells).strip():
            empty.append(line)
            continue
        # A short row may leave out only the last columns, and only if nothing reads them.
        lacking = names[len(cells) :]
        needed = lacking and (not reading.fields or reading.fields.intersection(lacking))
        if needed or "".join(cells[len(names) :]).strip():
            raise VecrunError(
                f"{snapshot.label}, line {line}: the row has {counted(len(cells), 'cell')}, "
                f"but {layout.named_by} has {len(names)}",
                f"quote a cell that holds {layout.delimiter!r}; `delimiter` names another one",
            )
        if (
            len(names) > 1
            and _fold(cells[0]) in known
            and sorted(map(_fold, cells[: len(names)])) == sorted(names)
        ):
            why = "this row is a header, but is read as a record"
            reading.doubt_layout(snapshot, line, why)
        if "\n" in "".join(cells) and _is_several_rows(cells, layout.delimiter):
            why = "a quoted cell runs over lines that each look like a row; is a quote unpaired?"
            reading.doubt_layout(snapshot, line, why)
        for number in (n for n in unnamed if n < len(cells) and cells[n].strip()):
            why = f"nothing reads column {number + 1}, which has no name"
            reading.account.doubt("field", f"[{number}]", f"{snapshot.file}, line {line}", why)
        found.values.append({name: cell for name, cell in zip(names, cells, strict=False) if name})
        lines.append(line)
    if empty:  # Such a row may be a spreadsheet's padding, or the vector of the empty input.
        rows_at = f"{snapshot.label}, line {listing(map(str, empty), 5)}"
        reading.account.note(f'{rows_at}: empty cells alone are no record; write "" to make one')
        for line in empty:
            reading.account.leave_out(f"{snapshot.file}, line {line}", "its cells are all empty")
    _note_outer_spaces(found, [name for name in names if name in reading.untrimmed_fields], reading)
    return found


def _is_several_rows(cells: list[str], delimiter: str) -> bool:
    lines = delimiter.join(cells).split("\n")
    return len(cells) > 1 and all(line.count(delimiter) == len(cells) - 1 for line in lines)


def _without_comments(text: str, mark: str, delimiters: str) -> str:
    """A quote counts only at the start of a cell, as it does for the parser."""
    starts_cell = rf"(?<![^\r\n{re.escape(delimiters)}])"
    quoted = rf'{starts_cell}(?:"[^"]*(?:""[^"]*)*"| +"[^"\r\n]*(?:""[^"\r\n]*)*")'
    return re.sub(rf"({quoted})|{re.escape(mark)}[^\r\n]*", lambda found: found[1] or "", text)


def _note_outer_spaces(found: Records, columns: list[str], reading: Reading) -> None:
    """Spaces around a cell may be the very thing under test, so they stay."""
    for row, line in zip(found.values, found.anchors, strict=True):
        for name in columns:
            if row[name] != row[name].strip():
                place = f'{found.origin.place(line)}: the cell under "{name}"'
                reading.account.note(f"{place} has outer spaces, which are kept; trim() drops them")
                return


class _Layout(NamedTuple):
    delimiter: str
    names: list[str]
    named_by: str
    """Where the names come from, for messages."""
    rows: Iterator[tuple[int, list[str]]]


def _fold(name: str) -> str:
    """A column's name, without the letter case and the spacing, which people vary."""
    return " ".join(name.split()).lower()


def _under_header(text: str, delimiters: str, snapshot: Snapshot, reading: Reading) -> _Layout:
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
    return _Layout(delimiter, names, f"the header on line {header_line}", rows)


def _without_header(text: str, delimiters: str, columns: list[str], label: str) -> _Layout:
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
    return _Layout(delimiter, names, "`columns`", _rows(text, delimiter, False, label))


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
        is_below_a_header |= not set(names).isdisjoint(map(_fold, filled))


def _names(header: list[str], place: str) -> list[str]:
    names = [_fold(cell) for cell in header]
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
                names = {_fold(cell) for cell in cells} - {""}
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
