"""Editing the gaps file. Only the tables that change are touched, and only where they change."""

import json
import re
import tomllib
from collections.abc import Mapping
from typing import Any, NamedTuple

import msgspec
import tomlkit
from msgspec import structs
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import KeyType, SingleKey

from ...base.errors import VecrunError
from ...base.text import cut
from ...base.values import is_array, is_object
from .file import Gap, as_meant
from .spelling import meant, spelled

_HEADER = re.compile(r"""^[ \t]*\[\[[ \t]*(?:gap|"gap"|'gap')[ \t]*\]\]""", re.MULTILINE)
_INVISIBLE = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]")
_QUOTED = r""""(?:[^"\\]|\\.)*"|'[^']*'"""
_PIN_LINE = re.compile(
    rf"(?P<start>(?P<prefix>\s*(?:pins\s*\.\s*)?)(?P<key>{_QUOTED})\s*=\s*)(?:{_QUOTED})"
)
_ARRAY_TOKEN = re.compile(
    rf"""(?s:"{{3}}(?:[^\\]|\\.)*?"{{3,5}}|'{{3}}.*?'{{3,5}})|{_QUOTED}|#.*|[ \t]+|[][,\n]"""
)
_MOST_ADDED_INLINE = 20
_ORDER = (
    "id",
    "reason",
    "link",
    "expires",
    "implementation",
    "versions",
    "platforms",
    "flaky",
    "observed",
)


class _Section(NamedTuple):
    gap: Gap
    table: str
    after: str
    """The comments and blank lines that follow it. They may be about the next table."""


def rewrite(text: str, wanted: list[Gap], causes: Mapping[str, str] = {}) -> str:
    """Edit a valid gaps file to hold the gaps `wanted`, which must be in the file's order.

    A new gap that is among `causes` gets its cause as a comment.
    """
    newline = "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"
    try:
        edited = _rewrite(text.replace("\r\n", "\n"), wanted, causes)
        if _gaps_in(edited) == wanted:
            return edited.replace("\n", newline)
    except (ValueError, LookupError, TOMLKitError, msgspec.ValidationError):
        pass
    raise VecrunError(
        "its layout cannot be edited safely, so it was left as it is",
        "write each gap as a [[gap]] table, and its pins under [gap.pins]",
    )


def _gaps_in(text: str) -> list[Gap]:
    return [*map(as_meant, msgspec.convert(tomllib.loads(text).get("gap", []), list[Gap]))]


def _rewrite(text: str, wanted: list[Gap], causes: Mapping[str, str]) -> str:
    start, sections = _sections(text if text.endswith("\n") or not text else text + "\n")
    old = {section.gap.id for section in sections}
    kept = {gap.id: gap for gap in wanted if gap.id in old}
    last = next(reversed(kept), None)
    followers: dict[str | None, list[Gap]] = {}
    previous = None
    for gap in wanted:
        if gap.id in old:
            previous = gap.id
        else:
            followers.setdefault(None if previous == last else previous, []).append(gap)
    edited = start
    for gap, table, after in sections:
        if gap.id in kept:
            edited += table if kept[gap.id] == gap else _edit(table, gap, kept[gap.id])
            edited += (
                "".join(f"\n{_new_table(new, causes)}" for new in followers.get(gap.id, ())) + after
            )
        else:
            edited += after.lstrip("\n") if edited.endswith("\n\n") or not edited else after
    for gap in followers.get(None, ()):
        edited += ("" if edited.endswith("\n\n") or not edited else "\n") + _new_table(gap, causes)
    return edited.rstrip("\n") + "\n" if edited else ""


def _lines(text: str) -> list[str]:
    """The lines of the text. `splitlines` would also cut at characters inside a TOML string."""
    return [line + "\n" for line in text.split("\n")[:-1]]


def _parses(text: str) -> bool:
    try:
        tomllib.loads(text)
    except ValueError:
        return False
    return True


def _sections(text: str) -> tuple[str, list[_Section]]:
    """What precedes the first gap, and each gap's own text.

    Cut here, because tomlkit would give the comments above a table to the table before it.
    """
    cuts = [0]
    for header in _HEADER.finditer(text):
        # Otherwise the header is inside a multi-line string.
        if _parses(text[cuts[-1] : header.start()]):
            cuts.append(header.start())
    sections: list[_Section] = []
    for begin, end in zip(cuts[1:], [*cuts[2:], len(text)], strict=False):
        lines = _lines(text[begin:end])
        count = len(lines)
        while lines[count - 1].strip()[:1] in ("", "#"):
            count -= 1
        while count < len(lines) and not _parses("".join(lines[:count])):
            count += 1
        table = "".join(lines[:count])
        sections.append(_Section(_gaps_in(table)[0], table, "".join(lines[count:])))
    start = text[: cuts[1]] if sections else text
    return re.sub(r"(?m)^gap *= *\[ *\] *\n", "", start), sections


def _edit(text: str, old: Gap, new: Gap) -> str:
    if old.pins != new.pins and (edited := _edit_pin_lines(text, old.pins, new.pins)):
        text, old = edited, structs.replace(old, pins=new.pins)
    if old == new:
        return text
    document = tomlkit.parse(text)
    tables: Any = document["gap"]
    table = tables[0]
    for name in ("implementation", "versions", "platforms"):
        if getattr(new, name) != getattr(old, name):
            table[name] = tomlkit.value(_written(getattr(new, name)))
    for name in ("vectors", "patterns"):
        before, after = getattr(old, name), getattr(new, name)
        if before == after:
            continue
        if before and after:
            table[name] = tomlkit.value(_edit_array(table[name].as_string(), before, after))
        elif after:
            table[name] = tomlkit.value(_written(after, one_a_line=True))
        else:
            del table[name]
    as_table: dict[str, str] = {}
    if old.pins != new.pins:
        if old.pins and new.pins and len(new.pins.keys() - old.pins.keys()) <= _MOST_ADDED_INLINE:
            _edit_inline_pins(table["pins"], old.pins, new.pins)
        else:
            table.pop("pins", None)
            as_table = new.pins
    return tomlkit.dumps(document).rstrip("\n") + "\n" + _pins_table(as_table)


def _edit_pin_lines(text: str, before: dict[str, str], after: dict[str, str]) -> str | None:
    """Edit the pins line by line, or return None if some pin has no line of its own.

    The library tomlkit would take quadratic time to add thousands of pins.
    """
    lines = _lines(text)
    found = {
        vector: (number, line)
        for number, line in enumerate(map(_PIN_LINE.match, lines))
        if line and _parses(line[0]) and (vector := _key_of(line["key"])) in before
    }
    if not found or len(found) != len(before):
        return None
    for vector, (number, line) in found.items():
        pin = after.get(vector)
        if pin != before[vector]:
            rest = line.string[line.end() :]
            lines[number] = "" if pin is None else f"{line['start']}{_written(pin)}{rest}"
    number, line = max(found.values(), key=lambda place: place[0])
    added = {vector: pin for vector, pin in after.items() if vector not in before}
    lines[number] += _pin_lines(added, line["prefix"])
    edited = "".join(lines)
    return edited if after else re.sub(r"\n+[ \t]*\[gap\.pins\][ \t]*\n", "\n", edited)


def _key_of(quoted: str) -> str:
    return meant(next(iter(tomllib.loads(f"{quoted} = 0"))))


def _edit_array(text: str, before: list[str], after: list[str]) -> str:
    """The array's new text. tomlkit would take quadratic time to add or remove thousands."""
    staying, present = set(after), set(before)
    lines = _array_without(text, [entry not in staying for entry in before])
    added = [_written(entry) for entry in after if entry not in present]
    tokens = [token for line in lines for token in line]
    last = max(n for n, token in enumerate(tokens[:-1]) if token[0] in "[,\"'")
    if len(lines) == 1:
        entries = "".join(tokens[1 : last + 1]).removesuffix(",")
        return (
            f"[{', '.join(filter(None, [entries, *added]))}{''.join(tokens[last + 1 :]).lstrip()}"
        )
    if not added:
        return "".join(tokens)
    tokens[last] += "" if tokens[last] in "[," else ","
    indent = found[1] if (found := re.search(r"""\n([ \t]*)["']""", text)) else "  "
    new_lines = "".join(f"{indent}{entry},\n" for entry in added)
    return f"{''.join(tokens[:-1]).rstrip()}\n{new_lines}]"


def _array_without(text: str, removed: list[bool]) -> list[list[str]]:
    """The tokens of each line, less the removed entries. A line that loses all its entries goes."""
    lines: list[list[str]] = [[]]
    shortened: set[int] = set()
    is_removed = iter(removed)
    drops_comma = drops_space = False
    for token in _ARRAY_TOKEN.findall(text):
        if token[0] in "\"'" and next(is_removed):
            shortened.add(len(lines) - 1)
            drops_comma = drops_space = True
        elif token == "," and drops_comma:
            drops_comma = False
        elif not (drops_space and token[0] in " \t"):
            lines[-1].append(token)
            drops_space = False
            if token == "\n":
                lines.append([])
    return [
        line
        for number, line in enumerate(lines)
        if number not in shortened or any(token[0] not in "# \t\n" for token in line)
    ]


def _edit_inline_pins(pins: Any, before: dict[str, str], after: dict[str, str]) -> None:
    for vector, pin in after.items():
        if vector not in before:
            pins[SingleKey(spelled(vector), KeyType.Basic, original=_written(vector))] = pin
        elif before[vector] != pin:
            pins[spelled(vector)] = pin
    for vector in before.keys() - after.keys():
        del pins[spelled(vector)]


def _new_table(gap: Gap, causes: Mapping[str, str]) -> str:
    stated = [name for name in _ORDER if getattr(gap, name) not in (None, False)]
    lines = ["[[gap]]", *(f"{name} = {_written(getattr(gap, name))}" for name in stated)]
    if gap.id in causes:
        lines.insert(1, f"# {cut(causes[gap.id], 400)}")
    for name, entries in (("vectors", gap.vectors), ("patterns", gap.patterns)):
        if entries:
            lines.append(f"{name} = {_written(entries, one_a_line=True)}")
    return "\n".join(lines) + "\n" + _pins_table(gap.pins)


def _pins_table(pins: dict[str, str]) -> str:
    return f"\n[gap.pins]\n{_pin_lines(pins)}" if pins else ""


def _pin_lines(pins: dict[str, str], prefix: str = "") -> str:
    return "".join(f"{prefix}{_written(name)} = {_written(pin)}\n" for name, pin in pins.items())


def _written(value: Any, one_a_line: bool = False) -> str:
    """A value in TOML 1.0. tomlkit's own strings can hold `\\e`, which Python cannot read."""
    if isinstance(value, str):
        quoted = json.dumps(spelled(value), ensure_ascii=False)
        return _INVISIBLE.sub(lambda found: f"\\u{ord(found[0]):04x}", quoted)
    if is_array(value):
        if one_a_line and len(value) > 1:
            return "".join(["[\n", *(f"  {_written(member)},\n" for member in value), "]"])
        return f"[{', '.join(map(_written, value))}]"
    if is_object(value):
        keys = [name if re.fullmatch(r"[a-z_]+", name) else _written(name) for name in value]
        members = [f"{key} = {_written(v)}" for key, v in zip(keys, value.values(), strict=True)]
        return f"{{ {', '.join(members)} }}"
    return str(value).lower()  # a number, a boolean or a date
