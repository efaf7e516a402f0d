"""A result that is no pass, explained in lines that hold no control character."""

from collections.abc import Iterator
from typing import Any

from msgspec import UNSET

from ...base.jsontext import show
from ...base.text import cut
from ...vectors.model import VALID
from ..gaps.remarks import answer_of
from ..grouping import cause_of, wanted_verdicts
from ..results import NOT_RUN, Result, members_of
from .contrast import contrast, contrast_clue, is_shown_whole
from .excerpts import FULL, Room, printed_lines, shortened, text_of_hex, value_lines

_LONGEST_DESCRIPTION = 400


def details_of(result: Result, room: Room = FULL) -> list[str]:
    """The whole explanation, for a report that shows each result by itself."""
    lines = [cut(cause_of(result), 1000), *vector_lines(result, room), *answer_lines(result, room)]
    if result.gap:
        lines.append(f'known gap "{cut(result.gap)}": {cut(result.reason or "", 1000)}')
    return lines


def why_not_run(result: Result) -> str:
    return f"{NOT_RUN}: {cut((result.observed or {}).get('message', ''), 600)}"


def place_of(result: Result, file: str | None = None) -> str:
    """The result's place as `file:line`. `file` replaces the result's own name for the file."""
    file = file or result.file or ""
    return f"{file}:{result.line}" if file and result.line else file


def labelled(label: str, lines: list[str]) -> list[str]:
    return [f"{label}: {lines[0]}", *(f"  {line}" for line in lines[1:])]


def beside(label: str, lines: list[str]) -> list[str]:
    """The lines in a column to the right of the label, which stands before the first alone."""
    return [(" " * len(label) if number else label) + line for number, line in enumerate(lines)]


def vector_lines(result: Result, room: Room) -> Iterator[str]:
    """What the vector is about, what it asks and what it expects."""
    if description := " ".join((result.description or "").split()):
        yield f"description: {cut(description, max(2 * room.width, _LONGEST_DESCRIPTION))}"
    for label, lines in (*derivation_fields(result, room), *question_fields(result, room)):
        yield from labelled(label, lines)
    verdicts, outputs = wanted_verdicts(result), expected_outputs(result)
    # The cause of a wrong verdict names both verdicts, and an expected output implies `valid`.
    is_in_cause = "verdict" in (result.observed or {}) and not result.mismatch
    if result.expected and not is_in_cause and (verdicts != [VALID] or not outputs):
        yield f"expected verdict: {cut(' or '.join(verdicts), room.width)}"
    if len(outputs) > 1:
        yield from labelled("expected any of", value_lines(outputs, room))
    elif outputs and not _difference_shows_outputs(result):
        yield from labelled("expected output", value_lines(outputs[0], room))
    if (reference := result.reference) and result.expected:
        said = f", which said: {cut(reference.message, room.width)}" if reference.message else ""
        yield f"expected by the reference {cut(reference.name)}{said}"


def derivation_fields(result: Result, room: Room) -> Iterator[tuple[str, list[str]]]:
    """A derived vector's base, and what it changes, as its file states them."""
    if result.based_on:
        yield "based on", [cut(result.based_on)]
    for member, value in (result.change or {}).items():
        yield "with" if member == "inputs" else cut(member), value_lines(value, room)


def question_fields(
    result: Result, room: Room, fits: int | None = None
) -> Iterator[tuple[str, list[str]]]:
    """All that the implementation was asked, each with a label. `fits` is as for `value_lines`."""
    if result.operation:
        yield "operation", [shortened(result.operation, room.width)]
    for label, value, excerpt in (
        ("given", result.given or UNSET, result.given_excerpt),
        ("input", result.input, result.input_excerpt),
    ):
        if excerpt:
            yield label, [shortened(excerpt, room.width)]
        elif value is not UNSET:
            yield label, value_lines(value, room, fits)
    if result.input_hex is not None:
        # Short bytes that happen to be printable may well be binary data, so both forms are shown.
        text = text_of_hex(result.input_hex)
        if text:
            yield "input as text", value_lines(text, room, fits)
        if not text or len(result.input_hex) <= 32:
            yield "input as hex", [shortened(result.input_hex, room.width) or "(no bytes)"]


def expected_outputs(result: Result) -> list[Any]:
    expected = result.expected or {}
    return [expected["output"]] if "output" in expected else expected.get("output_any_of", [])


def _difference_shows_outputs(result: Result) -> bool:
    """Whether the lines of the difference make it needless to show the outputs themselves."""
    mismatch = result.mismatch
    if not mismatch or mismatch.path:
        return False
    sides = mismatch.expected, mismatch.observed
    return all(isinstance(side, str) for side in sides) or is_shown_whole(*sides)


def answer_lines(result: Result, room: Room) -> list[str]:
    """What was answered, where that differs from what was expected, and what may help."""
    observed, lines = result.observed or {}, list[str]()
    label = f"produced by {cut(members_of(result.implementation)[0])}"
    if result.produced_excerpt:
        lines.append(f"{label}: {shortened(result.produced_excerpt, room.width)}")
    elif result.produced is not UNSET:
        lines += labelled(label, value_lines(result.produced, room))
    if "error" in observed and not cause_of(result).endswith(observed.get("message", "")):
        lines.append(cut(observed["message"], max(2 * room.width, 600)))
    has_output = observed.get("output") is not None or result.mismatch
    if has_output and "output" in observed and not _difference_shows_outputs(result):
        lines += labelled("observed output", value_lines(observed["output"], room))
    if result.output_excerpt:
        lines.append(f"observed output: {shortened(result.output_excerpt, room.width)}")
    lines += difference_lines(result, room)
    if detail := detail_lines(result, room):
        lines += ["detail:", *detail] if len(detail) > 1 else labelled("detail", detail)
    whose = "the reference's " * bool(result.reference and result.cause == NOT_RUN)
    for label, text in (("printed: ", result.printed), (f"{whose}stderr: ", result.stderr)):
        lines += beside(label, printed_lines(text or "", room.lines))
    return lines + advice_lines(result)


def difference_lines(result: Result, room: Room) -> list[str]:
    lines: list[str] = []
    if result.mismatch and result.output_excerpt:
        lines.append(cut(result.reason or "", 600))
    elif mismatch := result.mismatch:
        lines.append(f"at {cut(mismatch.path) or 'the top'} ({cut(mismatch.rule)})")
        lines += contrast(mismatch.expected, mismatch.observed, room)
    if clue := result.canonical_hex:
        lines += contrast_clue(clue["expected"], clue["observed"])
    return lines


def detail_lines(result: Result, room: Room) -> list[str]:
    """What the implementation said beside its answer."""
    detail, width = result.detail, max(room.width, 300)
    if detail is UNSET or detail in (None, "", {}):
        return []
    if not isinstance(detail, str):
        return [cut(show(detail, width), width)]
    if "\n" in detail.strip():
        return printed_lines(detail, room.lines)
    return [shortened(detail.rstrip(" \n"), width)]


def advice_lines(result: Result) -> list[str]:
    lines = [cut(result.remark, 400)] if result.remark else []
    if result.was:
        lines += [f"  was: {cut(result.was, 300)}", f"  is:  {answer_of(result)}"]
    if reached_a_breakpoint(result):
        lines.append("hint: to stop there, run with --in-process; under pytest, with --pdb")
        lines.append(
            "hint: if it needs another Python, use the command that `vecrun explain` prints"
        )
    if result.rounds and not result.gap:
        lines.append("hint: if it is steady when run alone, it depends on the vectors before it")
    if result.hint:
        lines.append(f"hint: {cut(result.hint.replace(chr(10), ' '), 600)}")
    return lines


def reached_a_breakpoint(result: Result) -> bool:
    return (result.observed or {}).get("error") == "breakpoint"
