"""Users' text, made safe to show: it is read, never obeyed."""

import json
import re
from collections.abc import Sequence

_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_MARKUP = re.compile(r'[&<>"]|:(?=:)|#(?=#(?:vso)?\[)')
TOKEN = re.compile(
    r"&#?\w+;|</?[A-Za-z]\w*(?: ?/?>)?|%[0-9A-Fa-f]{2}|\\u[0-9A-Fa-f]{4}|[^\W_]+|\r\n|.",
    re.DOTALL,
)
"""A piece of a text in any format: an escape, the start of a tag, a word, or one character."""
_NAMED = {"&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;"}


def visible(text: str) -> str:
    """Control characters, and all that XML or UTF-8 cannot hold, as escapes. Lines are kept."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text)


def one_line(text: str) -> str:
    return visible(text).replace("\n", "\\n").replace("\t", "\\t")


def for_log(text: str) -> str:
    """Also harmless to a CI service, which reads `::` at a line's start and `##[` anywhere."""
    text = re.sub(r"##(vso)?\[", r"##\1\\[", visible(text))
    return re.sub(r"(?m)^([^\S\n]*)::", r"\1\\::", text)


def cut(text: str, width: int = 200) -> str:
    """One line of bounded length. Both ends are kept, as ids often differ only at the last."""
    if len(text) > width:
        text = f"{text[: width - width // 4 - 3]}...{text[-(width // 4) :]}"
    return one_line(text)


def first_difference(left: Sequence[str], right: Sequence[str]) -> int:
    """The length of the start that two texts share. Whole blocks are compared first, for speed."""
    at, shorter = 0, min(len(left), len(right))
    for step in (4096, 64, 8, 1):
        while at + step <= shorter and left[at : at + step] == right[at : at + step]:
            at += step
    return at


def columns_of(text: str) -> int:
    """How wide a terminal shows the text."""
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def tail(text: str, most: int) -> list[str]:
    """The last lines of what a process printed, marked as quoted."""
    lines = [line.rstrip("\r") for line in text.rstrip().split("\n")] if text.strip() else []
    left_out = ["| ..."] if len(lines) > most else []
    return left_out + [f"| {cut(line.expandtabs(4), 300)}" for line in lines[-most:]]


def markup(text: str) -> str:
    """For XML and HTML. Entities also hide a CI service's commands, should this reach a log."""
    if not _MARKUP.search(text) and text.isprintable():
        return text
    return _MARKUP.sub(lambda found: entities(found[0]), visible(text))


def code_span(text: str) -> str:
    """For Markdown. It is HTML where the text could end the span or a cell, or look like a tag."""
    line = one_line(text)
    if line.strip() and not re.search(r"[`|<\\]|::|##", line):
        return f"`{line}`"
    return "<code>" + re.sub(r"[!-/:-@\[-`{-~]", lambda found: entities(found[0]), line) + "</code>"


def entities(text: str) -> str:
    return "".join(_NAMED.get(character) or f"&#{ord(character)};" for character in text)


def unhidden(text: str) -> str:
    """Each character that shows as nothing or as a space, such as a BOM, becomes its escape."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else _escape(c) for c in text)


def _escape(character: str) -> str:
    """The escape is JSON's, so that a value that is shown as JSON stays JSON."""
    return "\\u007f" if character == "\x7f" else json.dumps(character)[1:-1]


def with_pairs_joined(text: str) -> str:
    """Two halves of a character are that character, as they would be once sent as JSON."""
    return text.encode("utf-16-le", "surrogatepass").decode("utf-16-le", "surrogatepass")
