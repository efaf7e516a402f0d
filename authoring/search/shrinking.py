"""Ever smaller and plainer forms of a value, with the largest cuts first.

The shrinkers of hypothesis and shrinkray could not be used: one works on its own record of
choices and not on a given value, and the other is a program with its own event loop.
"""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from ...base.text import TOKEN
from ...base.values import is_array, is_object
from .shape import Shape

T = TypeVar("T")
_PLAINEST = "ab012 "
"""A character gives way to those before it here, so that two finds of one bug end up alike."""
_FEW = 16
"""Every pair of so few pieces can be tried."""
_MOST_CHARACTERS = 80


def smaller(value: Any, shape: Shape) -> Iterator[Any]:
    if shape.is_choice:
        return
    if isinstance(value, bytes):
        texts = _smaller_texts(value.decode(errors="surrogateescape"))
        yield from (text.encode(errors="surrogateescape") for text in texts)
    elif shape.is_hex:
        pairs = [value[at : at + 2] for at in range(0, len(value), 2)]
        yield from map("".join, _without_a_part(pairs))
        yield from {"0" * len(value)} - {value}
    elif isinstance(value, str):
        yield from _smaller_texts(value)
    elif is_object(value) or is_array(value):
        yield from _smaller_structures(value, shape)
    elif value is not None and not isinstance(value, bool):
        yield from filter(shape.fits, _smaller_numbers(value))
    if value is not None and type(value) is not int and shape.fits(0):
        yield 0


def _without_a_part(pieces: Sequence[T]) -> Iterator[list[T]]:
    """Without all of them, then without each half, each quarter, and at last each one."""
    size = len(pieces)
    while size:
        for start in range(0, len(pieces), size):
            yield [*pieces[:start], *pieces[start + size :]]
        size = (size + 1) // 2 if size > 1 else 0


def _smaller_texts(text: str) -> Iterator[str]:
    tokens: list[str] = TOKEN.findall(text)
    yield from map("".join, _without_a_part(text.splitlines(keepends=True)))
    yield from map("".join, _without_a_part(tokens))
    # A name that is used twice must change in both places at once.
    for word in dict.fromkeys(token for token in tokens if token.isalnum() and token[1:]):
        numbers = _smaller_numbers(int(word)) if re.fullmatch("[0-9]{1,24}", word) else ()
        for short in ("a", "b", "0", "1", word[1:], word[:-1], *map(str, numbers)):
            yield "".join(short if token == word else token for token in tokens)
    for run in dict.fromkeys(found[0] for found in re.finditer(r"(\W)\1+", text)):
        yield text.replace(run, run[0])
    yield from map("".join, _without_a_part(text))
    if len(text) > _MOST_CHARACTERS:
        return
    for size, start in itertools.product((2, 3), range(len(text))):
        yield text[:start] + text[start + size :]
    for first, last in itertools.combinations(range(len(tokens)), 2):
        before, after = "".join(tokens[:first]), "".join(tokens[last + 1 :])
        if not (tokens[first].isalnum() or tokens[last].isalnum()) and len(tokens) <= 2 * _FEW:
            yield before + "".join(tokens[first + 1 : last]) + after  # They may be brackets.
            yield from (before + plain + after for plain in ("", "a", "0"))
        elif len(tokens) <= _FEW:
            yield before + after
    for character in dict.fromkeys(text):
        like = "\xe9" if character > "\x7f" else "" if character.isprintable() else "\x01"
        for plain in (_PLAINEST + like).partition(character)[0]:
            yield text.replace(character, plain)
            yield text.replace(character, plain, 1)


def _smaller_structures(value: Any, shape: Shape) -> Iterator[Any]:
    if is_object(value):
        for kept in map(set, _without_a_part([n for n in value if n not in shape.shared])):
            yield {n: value[n] for n in value if n in kept or n in shape.shared}
        yield from filter(shape.fits, value.values())
        for name, member in value.items():
            yield from (value | {name: less} for less in smaller(member, shape.below(name)))
    else:
        yield from _without_a_part(value)
        yield from filter(shape.fits, value)
        for at, item in enumerate(value):
            for less in smaller(item, shape.below(at)):
                yield [*value[:at], less, *value[at + 1 :]]


def _smaller_numbers(number: Any) -> Iterator[Any]:
    if not isinstance(number, int):
        plain = (0.0, 1.0, 0.5, float(f"{number:.0e}"), float(f"{number:.2e}"))
        yield from (less for less in plain if len(repr(less)) < len(str(number)) or less < number)
        return
    yield from (less for less in (0, 1, -number) if abs(less) < abs(number) or less == -number > 0)
    # Ever smaller steps towards zero end at the very bound that matters.
    step = abs(number) // 2
    while step:
        yield number - step if number > 0 else number + step
        step //= 2
