"""A native suite as it is written, before reconstruction."""

from collections.abc import Iterator
from typing import Any

from msgspec import UNSET

from ..reconstruct.derive import NativeSuite
from ..reconstruct.suite import FileSuite, Suite
from ..vectors.model import Vector


def native_loader(suite: Suite) -> NativeSuite | None:
    loader = suite.loader if isinstance(suite, FileSuite) else None
    return loader if isinstance(loader, NativeSuite) else None


def written_vectors(loader: NativeSuite) -> Iterator[tuple[Vector, dict[str, Any]]]:
    """Each with the members that its profile adds."""
    for batch in (batch for file in loader.files for batch in file.batches()):
        for index, vector in enumerate(batch.vectors):
            yield vector, batch.members[index] if batch.members else {}


def recipe(vector: Vector, members: dict[str, Any]) -> dict[str, Any]:
    """All of a vector that goes into what is asked."""
    parts = {
        "inputs": vector.inputs,
        "input": vector.input,
        "input_hex": vector.input_hex,
        "edit": vector.edit,
        "patch": vector.patch,
        "given": vector.given if vector.given is UNSET else list(vector.given),
        "given_inputs": vector.given_inputs,
        "operation": vector.operation,
        "members": members,
    }
    return {name: part for name, part in parts.items() if part is not UNSET}
