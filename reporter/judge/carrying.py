"""What a result that is no pass carries of its vector, so that a report can explain it alone."""

from ...base.jsontext import dumps
from ...vectors.model import Case
from ..results import Result

LARGEST_CARRIED = 16 * 1024
"""In bytes of JSON. Of a larger input, or a larger `given`, a result has only an excerpt."""
_START, _END = 800, 200


def carry_vector(case: Case, result: Result) -> None:
    result.description = _bounded(case.description) or None
    result.operation = case.operation or None
    if type(case.input) is bytes:
        if 2 * len(case.input) <= LARGEST_CARRIED:
            result.input_hex = case.input.hex()
        else:
            start, end = case.input[: _START // 2].hex(), case.input[-_END // 2 :].hex()
            result.input_excerpt = f"{start} ... {end} (hex of {len(case.input)} bytes)"
    elif len(written := dumps(case.input)) <= LARGEST_CARRIED:
        result.input = case.input
    else:
        result.input_excerpt = _excerpt(written)
    if case.given:
        if len(written := dumps(case.given)) <= LARGEST_CARRIED:
            result.given = case.given
        else:
            result.given_excerpt = _excerpt(written)


def _bounded(text: str) -> str:
    return text if len(text) <= LARGEST_CARRIED else f"{text[:LARGEST_CARRIED]}..."


def _excerpt(written: bytes) -> str:
    start, end = (part.decode(errors="ignore") for part in (written[:_START], written[-_END:]))
    return f"{start} ... {end} ({len(written)} bytes of JSON)"
