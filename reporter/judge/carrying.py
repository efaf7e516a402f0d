"""What a result carries of its vector, so that a report can explain it alone."""

from typing import Any

from msgspec import UNSET, structs

from ...base.jsontext import builtins, dumps
from ...base.limits import MIB
from ...vectors.model import Case
from ..results import ReportedMismatch, Result

LARGEST_CARRIED = 16 * 1024
"""In bytes of JSON. Of a larger input, or a larger `given`, a result has only an excerpt."""
_ALLOWANCE = 32 * MIB
_ALLOWANCE_OF_PASSES = 8 * MIB
_START, _END = 800, 200


def carry_vector(case: Case, result: Result) -> None:
    result.description = _bounded(case.description) or None
    result.operation = case.operation or None
    result.based_on = case.based_on
    if case.change and len(dumps(case.change)) <= LARGEST_CARRIED:
        result.change = case.change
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


def carry_product(output: Any, result: Result) -> None:
    if output is UNSET or len(written := dumps(output)) <= LARGEST_CARRIED:
        result.produced = output
    else:
        result.produced_excerpt = _excerpt(written)


def has_its_vector(result: Result) -> bool:
    return result.input is not UNSET or result.input_hex is not None or bool(result.input_excerpt)


class PassAllowance:
    """A site shows and searches the vectors that pass, so passes carry theirs too.

    They do so until they fill an allowance, which bounds what this adds to a report.
    """

    def __init__(self) -> None:
        self._left = _ALLOWANCE_OF_PASSES

    def carry(self, case: Case, result: Result) -> None:
        if self._left > 0:
            carry_vector(case, result)
            if case.expected and len(dumps(case.expected)) <= LARGEST_CARRIED:
                result.expected = builtins(case.expected)
            self._left -= len(dumps(result))

    def as_in_one_run(self, result: Result) -> Result:
        """Each shard had an allowance of its own, so together they may carry more."""
        if result.status != "pass" or not has_its_vector(result):
            return result
        if self._left <= 0:
            bare = Result(result.id, result.implementation, "pass", result.suite)
            return structs.replace(bare, file=result.file, tags=result.tags, reason=result.reason)
        self._left -= len(dumps(result))
        return result


class OutputAllowance:
    """Results keep their large outputs whole until these fill an allowance.

    Later ones keep only an excerpt, so that memory does not grow with the size of the failures.
    Their pins still cover the whole output.
    """

    def __init__(self) -> None:
        self._left = _ALLOWANCE

    def charge(self, result: Result) -> None:
        observed, mismatch = result.observed or {}, result.mismatch
        size = len(dumps([observed.get("output"), result.expected, result.detail or None]))
        if size <= LARGEST_CARRIED:
            return
        self._left -= size
        if self._left >= 0:
            return
        if "output" in observed:
            result.output_excerpt = _as_excerpt(observed.pop("output"))
        result.expected = result.expected and {"verdict": result.expected["verdict"]}
        result.detail = result.detail and _as_excerpt(result.detail)
        if mismatch:
            result.mismatch = ReportedMismatch(mismatch.path, mismatch.rule)


def bounded_detail(detail: Any) -> Any:
    return detail if len(dumps(detail)) <= LARGEST_CARRIED else _as_excerpt(detail)


def _as_excerpt(value: Any) -> str:
    written = dumps(value)
    return _excerpt(written) if len(written) > _START + _END else written.decode()


def _bounded(text: str) -> str:
    return text if len(text) <= LARGEST_CARRIED else f"{text[:LARGEST_CARRIED]}..."


def _excerpt(written: bytes) -> str:
    start, end = (part.decode(errors="ignore") for part in (written[:_START], written[-_END:]))
    return f"{start} ... {end} ({len(written)} bytes of JSON)"
