"""Rows of cells, as spreadsheets save them. Every cell stays text."""

import csv
import re
from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta

from ...base.errors import VecrunError, counted, listing
from ...base.shapes import Word
from ...base.snapshot import Snapshot
from ..model import Origin
from .csv_layout import fold, under_header, without_header
from .interface import Reader, Reading, Records

_DELIMITERS = ",;\t|"


class CsvReader(Reader, frozen=True, kw_only=True):
    description = "rows of cells"
    suffixes = (".csv", ".tsv")
    field_types = (str,)

    delimiter: Annotated[str, Meta(min_length=1, max_length=1)] | None = None
    columns: Annotated[list[str], Meta(min_length=1)] | None = None
    comment: Word | None = None

    def __post_init__(self) -> None:
        if self.comment and (self.comment[0] in ('"', self.delimiter) or self.comment.isspace()):
            raise ValueError("`comment` cannot be a quote, white space or the delimiter")

    def field_name(self, written: str) -> str:
        return fold(written)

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
        layout = without_header(text, delimiters, keys.columns, snapshot.label)
    else:
        layout = under_header(text, delimiters, snapshot, reading)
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
            and fold(cells[0]) in known
            and sorted(map(fold, cells[: len(names)])) == sorted(names)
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
