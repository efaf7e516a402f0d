"""Histories that cannot have happened."""

from collections.abc import Iterator

from ...reconstruct.suite import Suite
from ...reporter.judge.vocabulary import Vocabulary
from ..content import native_loader
from .findings import Finding


def rejected_givens(suite: Suite) -> Iterator[Finding]:
    """A vector in `given` counts as accepted earlier, so the suite must not want it rejected."""
    if not (loader := native_loader(suite)):
        return
    accepts = Vocabulary(suite).accepts
    rejected: set[str] = set()
    histories: dict[str, tuple[str, ...]] = {}
    for vector in (entry.vector for entry in loader.entries if not entry.vector.skip):
        if vector.expected and not any(map(accepts, vector.expected.verdicts)):
            rejected.add(vector.id)
        if vector.given:
            histories[vector.id] = vector.given
    for name, given in histories.items():
        for earlier in filter(rejected.__contains__, dict.fromkeys(given)):
            ids = [f"{suite.name}/{each}" for each in (name, earlier)]
            message = f"{ids[0]} is given {ids[1]} as accepted, but that vector must be rejected"
            yield Finding("rejected-given", message, ids)
