"""Editing the gaps file. Only the statements that change are touched, and only where they change.

tomlkit is not used. It takes quadratic time to add or remove thousands of entries, and it gives
the comments above a table to the table before it.
"""

import itertools
import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import msgspec

from ...base.errors import VecrunError
from ...base.text import cut
from ...base.toml_text import meant, toml_key, toml_table, toml_value
from ...base.values import is_object
from .file import Gap, as_meant
from .remarks import CAUSE, pinned_answers, with_answers

_STRING = r"""(?s:"{3}(?:[^\\]|\\.)*?"{3,5}|'{3}.*?'{3,5})|"(?:[^"\\]|\\.)*"|'[^']*'"""
_TOKEN = re.compile(rf"{_STRING}|#.*|[][{{}}=\n]|[^][{{}}=\n#\"']+")
_KEY = rf"(?:{_STRING}|[\w-]+)[ \t]*=[ \t]*"
_ENTRY = re.compile(
    rf"#.*|(?P<entry>(?:{_KEY})?(?:{_STRING}))(?P<comma>(?P<between>(?:\s|#.*+)*+),[ \t]*)?"
)
_MOST_ADDED_INLINE = 20
_TERMS = ("link", "expires", "implementation", "versions", "platforms", "flaky")
_KEYS = ("id", "reason", *_TERMS, "observed", "vectors", "patterns")
"""The keys of a gap but `pins`, in the order in which they are written."""


class _Statement(NamedTuple):
    """A table's header, or a key with its value, up to the end of its last line."""

    path: list[str]
    """The keys from the top of the file. A blank line or a comment has none."""
    text: str

    @property
    def is_header(self) -> bool:
        return self.text.lstrip().startswith("[")


def rewrite(
    text: str, wanted: list[Gap], causes: Mapping[str, str] = {}, answers: Mapping[str, str] = {}
) -> str:
    """Edit a valid gaps file to hold the gaps `wanted`, which must be in the file's order.

    A new gap that is among `causes` gets its cause as a comment, and so does a pin its answer.
    """
    newline = "\r\n" if 2 * text.count("\r\n") > text.count("\n") else "\n"
    try:
        edited = _rewrite(text.replace("\r\n", "\n"), wanted, causes)
        edited = with_answers(edited, {**pinned_answers(text), **answers})
        if _gaps_in(edited) == wanted:
            return edited.replace("\n", newline)
    except (ValueError, msgspec.ValidationError):
        pass
    raise VecrunError(
        "its layout cannot be edited safely, so it was left as it is",
        "write each gap as a [[gap]] table, and its pins under [gap.pins]",
    )


def causes_in(text: str) -> list[str]:
    """For each gap of a valid file, the cause that a comment gives it, or an empty text."""
    _, *tables = _tables(text.replace("\r\n", "\n") + "\n")
    lines = ((each.text.strip() for each in table) for table in tables)
    return [
        next((s.removeprefix(CAUSE) for s in some if s.startswith(CAUSE)), "") for some in lines
    ]


def _gaps_in(text: str) -> list[Gap]:
    return [*map(as_meant, msgspec.convert(tomllib.loads(text).get("gap", []), list[Gap]))]


def _rewrite(text: str, wanted: list[Gap], causes: Mapping[str, str]) -> str:
    start, *tables = _tables(text.rstrip("\n") + "\n" if text else "")
    olds = _gaps_in(text)
    kept = {gap.id: gap for gap in wanted}
    new_after = _new_tables(wanted, {gap.id for gap in olds}, causes)
    edited = re.sub(r"(?m)^gap *= *\[ *\] *\n", "", _text_of(start))
    for old, table in zip(olds, tables, strict=True):
        # The comments and blank lines after a table may be about the next one, so they stay.
        end = max(number for number, each in enumerate(table, 1) if each.path)
        table, after = table[:end], _text_of(table[end:])
        if new := kept.get(old.id):
            edited += _text_of(table) if new == old else _edited(table, old, new)
            edited += "".join(f"\n{each}" for each in new_after.get(old.id, ())) + after
        else:
            edited += after.lstrip("\n") if edited.endswith("\n\n") or not edited else after
    for each in new_after.get(None, ()):
        edited += ("" if edited.endswith("\n\n") or not edited else "\n") + each
    return edited.rstrip("\n") + "\n" if edited else ""


def _new_tables(
    wanted: list[Gap], old: set[str], causes: Mapping[str, str]
) -> dict[str | None, list[str]]:
    """The text of each new gap, by the old gap that it follows. None stands for the file's end."""
    last = next((gap.id for gap in reversed(wanted) if gap.id in old), None)
    tables: dict[str | None, list[str]] = {}
    previous = None
    for gap in wanted:
        if gap.id in old:
            previous = None if gap.id == last else gap.id
            continue
        comment = f"{CAUSE}{cut(causes[gap.id], 400)}\n" if gap.id in causes else ""
        lines = "".join(_line(name, getattr(gap, name)) for name in _KEYS)
        tables.setdefault(previous, []).append(f"[[gap]]\n{comment}{lines}{_pins_table(gap.pins)}")
    return tables


def _tables(text: str) -> list[list[_Statement]]:
    """What precedes the first gap, and then the statements of each gap."""
    tables: list[list[_Statement]] = [[]]
    header: list[str] = []
    for written in _statements(text):
        path: list[str] = []
        if written.lstrip().startswith("["):
            path = header = _path_in(written)
            if header == ["gap"]:
                tables.append([])
        elif written.strip()[:1] not in ("", "#"):
            path = header + _path_in(f"{_around_value(written)[0]}0")
        tables[-1].append(_Statement(path, written))
    return tables


def _statements(text: str) -> Iterator[str]:
    """The text, cut at each line end that is outside strings and brackets."""
    start = depth = 0
    for token in _TOKEN.finditer(text):
        depth += (token[0] in "[{") - (token[0] in "]}")
        if token[0] == "\n" and not depth:
            yield text[start : token.end()]
            start = token.end()


def _path_in(statement: str) -> list[str]:
    path: list[str] = []
    value: Any = tomllib.loads(statement)
    while is_object(value) and value:
        [(key, value)] = value.items()
        path.append(meant(key))
    return path


def _around_value(statement: str) -> tuple[str, str, str]:
    """What stands before a statement's value, the value, and its comment with the line end."""
    tokens: list[str] = _TOKEN.findall(statement)
    first, last = tokens.index("=") + 1, -2 if tokens[-2].startswith("#") else -1
    spaced = "".join(tokens[first:last])
    before, value, after = spaced.partition(spaced.strip())
    return "".join(tokens[:first]) + before, value, after + "".join(tokens[last:])


def _text_of(statements: list[_Statement]) -> str:
    return "".join(each.text for each in statements)


def _edited(table: list[_Statement], old: Gap, new: Gap) -> str:
    texts = [each.text for each in table]
    places = {each.path[1]: number for number, each in enumerate(table) if each.path[1:]}
    own = itertools.takewhile(lambda number: not table[number].is_header, range(1, len(table)))
    last_own = max(number for number in own if table[number].path)
    pins_table = _edit_pins(table, texts, old.pins, new.pins) if old.pins != new.pins else ""
    added = ""
    for name in _KEYS:
        before, after = getattr(old, name), getattr(new, name)
        if before == after:
            continue
        if name not in places:
            added += _line(name, after)
            continue
        start, value, end = _around_value(texts[places[name]])
        if name in ("vectors", "patterns"):
            staying, present = set(after), set(before)
            fates = [entry in staying for entry in before]
            value = _edited_list(value, fates, [toml_value(e) for e in after if e not in present])
        else:
            value = toml_value(after)
        texts[places[name]] = start + value + end if after else ""
    texts[last_own] += added
    return "".join(texts).rstrip("\n") + "\n" + pins_table


def _edit_pins(
    table: list[_Statement], texts: list[str], before: dict[str, str], after: dict[str, str]
) -> str:
    """Edit the pins in `texts`. If they have no place there, return a table for them."""
    added = [f"{toml_key(n)} = {toml_value(pin)}" for n, pin in after.items() if n not in before]
    places = [number for number, each in enumerate(table) if each.path[1:2] == ["pins"]]
    is_inline = bool(places) and len(table[places[0]].path) == 2 and not table[places[0]].is_header
    if not (before and after) or (is_inline and len(added) > _MOST_ADDED_INLINE):
        for number in places:
            texts[number] = ""
        return _pins_table(after)
    if is_inline:
        start, value, end = _around_value(texts[places[0]])
        fates = [
            name in after
            and (after[name] == pin or f"{toml_key(name)} = {toml_value(after[name])}")
            for name, pin in before.items()
        ]
        texts[places[0]] = start + _edited_list(value, fates, added) + end
        return ""
    for number in places:
        for name in table[number].path[2:]:
            if (pin := after.get(name)) != before[name]:
                start, _, end = _around_value(texts[number])
                texts[number] = "" if pin is None else start + toml_value(pin) + end
    prefix = re.findall(r"^[ \t]*(?:pins[ \t]*\.[ \t]*)?", table[places[-1]].text)[0]
    texts[places[-1]] += "".join(f"{prefix}{entry}\n" for entry in added)
    return ""


def _edited_list(text: str, fates: Sequence[bool | str], added: list[str]) -> str:
    """An array or an inline table, whose entries each stay (True), go, or get a new text."""
    opening, body, closing = text[0], text[1:-1], text[-1]
    entries = [found for found in _ENTRY.finditer(body) if found["entry"]]
    written = {
        found.start(): found["entry"] if fate is True else fate
        for found, fate in zip(entries, fates, strict=True)
        if fate
    }
    if "\n" not in body:
        space = " " * body.startswith(" ")
        return f"{opening}{space}{', '.join([*written.values(), *added])}{space}{closing}"

    def edited(found: re.Match[str]) -> str:
        if found.start() in written:
            return written[found.start()] + (found["comma"] or "," * bool(added))
        return f"\0{found['between'] or ''}" if found["entry"] else found[0]

    # A NUL, which TOML never holds, marks where an entry was. A line that has lost all of its
    # entries goes, with its comment.
    body = re.sub(r"\n[ \t]*\0[\0 \t]*(#.*)?(?=\n)", "", _ENTRY.sub(edited, body)).replace("\0", "")
    if added:
        indent = found[1] if (found := re.search(r"""\n([ \t]*)["']""", text)) else "  "
        body = body.rstrip() + "".join(f"\n{indent}{entry}," for entry in added) + "\n"
    return opening + body + closing


def _line(name: str, value: Any) -> str:
    one_a_line = name in ("vectors", "patterns")
    return "" if value in (None, False, []) else f"{name} = {toml_value(value, one_a_line)}\n"


def _pins_table(pins: dict[str, str]) -> str:
    return f"\n{toml_table(['gap', 'pins'], pins)}" if pins else ""
