"""Any file of lines, read with regular expressions."""

import contextlib
import re
import warnings
from collections.abc import Iterator
from functools import partial
from typing import Literal

from ...base.errors import VecrunError
from ...base.jsontext import show
from ...base.patterns import compile_pattern
from ...base.shapes import Texts, Word
from ...base.snapshot import Snapshot
from ...base.values import as_list
from ..model import Origin
from .interface import Reader, Reading, Records


class TextReader(Reader, frozen=True, kw_only=True):
    description = "any file of lines, by regular expressions"
    field_types = (str,)

    record: Word
    context: Texts | None = None
    ignore: Word | None = None
    newlines: Literal["keep"] | None = None

    def __post_init__(self) -> None:
        for key in ("record", "context", "ignore"):
            for pattern in as_list(getattr(self, key)):
                try:
                    names = compile_pattern(pattern, re.MULTILINE).groupindex
                except ValueError as error:
                    raise ValueError(f"`{key}`: {error}") from None
                if key != "ignore" and not names:
                    raise ValueError(f"`{key}` names no field: write (?P<name>...) in '{pattern}'")

    def records(self, snapshot: Snapshot, reading: Reading) -> Iterator[Records]:
        text = snapshot.text(reading.encoding)
        if not self.newlines:
            text = text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")
        return _Scanner(self, text, snapshot, reading).records()


class _Scanner:
    def __init__(self, reader: TextReader, text: str, snapshot: Snapshot, reading: Reading) -> None:
        self._text, self._origin, self._account = text, Origin.of(snapshot), reading.account
        self._doubt = partial(reading.doubt_layout, snapshot)
        self._record = compile_pattern(reader.record, re.MULTILINE)
        self._contexts = [compile_pattern(each, re.MULTILINE) for each in as_list(reader.context)]
        self._ignore = compile_pattern(reader.ignore, re.MULTILINE) if reader.ignore else None

    def records(self) -> Iterator[Records]:
        text, position, line = self._text, 0, 1
        lines: list[int] = []
        found = Records(self._origin, [], lines, {"group": {}, "group_index": 0})
        while position < len(text):
            if match := _taking(self._record, text, position):
                found.values.append(_fields(match))
                # A pattern that starts with white space can take the empty lines above its record.
                lines.append(line + match[0].count("\n", 0, len(match[0]) - len(match[0].lstrip())))
                self._doubt_swallowed_record(match, lines[-1])
                self._doubt_cut_word(match, lines[-1])
            elif match := next(
                filter(None, (_taking(c, text, position) for c in self._contexts)), None
            ):
                number = found.scope["group_index"] + bool(found.values)
                scope = {
                    "group": found.scope["group"] | _group_fields(match),
                    "group_index": number,
                }
                yield from [found] if found.values else ()
                lines = []
                found = Records(self._origin, [], lines, scope)
                self._doubt_record_below(position, match.end(), line, "context")
            end = match.end() if match else self._passed_over(position, line)
            following = end if end > position and text[end - 1] == "\n" else self._line_end(end) + 1
            if match and (rest := text[end:following].rstrip("\n")).strip():
                self._account_for_rest(rest, line + text.count("\n", position, end))
            line += text.count("\n", position, following)
            position = following
        if not (found.values or found.scope["group_index"]):
            why = f"record = '{self._record.pattern}' matches at none of its lines"
            self._account.note(f"{self._origin.label}: {why}")
        yield found

    def _line_end(self, position: int) -> int:
        end = self._text.find("\n", position)
        return len(self._text) if end < 0 else end

    def _passed_over(self, position: int, line: int) -> int:
        """Where an ignored or empty line ends. Any other line is an error."""
        shown = self._text[position : self._line_end(position)]
        if not shown.strip():
            return position
        ignored = self._ignore and self._ignore.match(self._text, position)
        if not ignored:
            raise VecrunError(
                f"{self._origin.place(line)}: no pattern takes this line: {show(shown, 80)}",
                self._nearest(position),
            )
        if not ignored[0].strip() and _takes_any_line(ignored.re):
            why = f"`ignore` passes over {show(shown, 60)} only because it can match nothing at all"
            self._doubt(line, f"{why}; end the pattern with $")
        elif self._account.lists_records:
            self._account.leave_out(self._origin.place_in_reports(line), "`ignore` takes it")
        self._doubt_record_below(position, ignored.end(), line, "ignore")
        return ignored.end()

    def _doubt_record_below(self, start: int, end: int, line: int, key: str) -> None:
        r"""`\s*` runs on over the end of a line, so a comment can take the record below it."""
        end = start + len(self._text[start:end].rstrip("\r\n"))
        last_line = self._text.rfind("\n", start, end) + 1
        record = last_line and _taking(self._record, self._text, last_line)
        if record and record.end() >= end:
            why = f"`{key}` runs on from here into a record; \\s also matches the end of a line"
            self._doubt(line, why)

    def _nearest(self, position: int) -> str:
        """How far `record` gets on this line, by the longest start of it that matches."""
        pattern, advice = self._record.pattern, "`ignore` takes lines that are no records"
        if self._text.endswith("\r", position, self._line_end(position)):
            advice = (
                "if git has changed the file's line ends, check it out with core.autocrlf=false"
            )
            return f'the line ends in CR, which is data under newlines = "keep"; {advice}'
        for size in range(len(pattern) - 1, 0, -1):
            with contextlib.suppress(re.error), warnings.catch_warnings(action="ignore"):
                match = re.compile(pattern[:size], re.MULTILINE).match(self._text, position)
                if match and match[0].strip():
                    after = show(self._text[match.end() : match.end() + 30])
                    return f"`record` fails at {after}, with '{pattern[size:]}'; {advice}"
        return f"record = '{pattern}' does not match its start; {advice}"

    def _account_for_rest(self, rest: str, line: int) -> None:
        if any(match[0].strip() for match in self._record.finditer(rest)):
            why = f"the line's rest, {show(rest, 60)}, is passed over, but `record` matches in it"
            self._doubt(line, why)
        elif self._account.lists_records:
            why = f"no pattern takes the rest of the line, {show(rest, 60)}"
            self._account.leave_out(self._origin.place_in_reports(line), why)

    def _doubt_cut_word(self, match: re.Match[str], line: int) -> None:
        """`[0-9a-f]+` takes only the start of 12AB, and the vector then holds only that."""
        end = match.end()
        if self._text[end : end + 1].isalnum() and match[0][-1:].isalnum():
            rest = show(self._text[end : self._line_end(end)], 60)
            why = f"`record` ends within a word, and {rest} is passed over"
            self._doubt(line, why)

    def _doubt_swallowed_record(self, match: re.Match[str], line: int) -> None:
        """A record that lacks its end can run on to the end of the next, which is then lost."""
        opening = self._text[match.start() : min(map(match.start, _fields(match)), default=0)]
        if not opening.strip():
            return
        within = self._text.find(f"\n{opening}", match.start(), match.end() - 1)
        other = self._record.match(self._text, within + 1) if within >= 0 else None
        if other and other.end() == match.end():
            why = "this record runs on over the start of another"
            self._doubt(line, why)


def _taking(pattern: re.Pattern[str], text: str, position: int) -> re.Match[str] | None:
    """The match at this line, unless it holds nothing at all, as `.*` does on an empty line."""
    match = pattern.match(text, position)
    return match if match and (match[0].strip("\r\n") or any(match.groups())) else None


def _takes_any_line(pattern: re.Pattern[str]) -> bool:
    """A pattern that looks ahead chooses its lines, although it takes none of their text."""
    return bool(pattern.match("")) and not re.search(r"\(\?[=!]", pattern.pattern)


def _fields(match: re.Match[str]) -> dict[str, str]:
    return {name: value for name, value in match.groupdict().items() if value is not None}


def _group_fields(match: re.Match[str]) -> dict[str, str]:
    fields = _fields(match)
    if "name" in fields and "value" in match.re.groupindex:
        name, value = fields.pop("name"), fields.pop("value", "")
        fields[name.lower()] = value
    return fields
