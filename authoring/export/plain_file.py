"""The exported file: a native suite in which every vector is written out in full."""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from msgspec import UNSET

from ...base.errors import VecrunError
from ...base.file_kinds import FileKind
from ...base.jsontext import dump_lines, pretty
from ...reconstruct.suite import Suite
from ...vectors.model import Case
from ...vectors.native import FORMAT
from ...vectors.readers import needs_a_mapping
from ...vectors.readers.json_values import JSON_LINES
from ...vectors.readers.yaml_values import YAML


def check_name(file: Path) -> None:
    """A file's name decides how it is read, so it must be one that JSON can have."""
    if needs_a_mapping(file.name) or file.suffix.lower() in (*YAML, ".toml"):
        hint = "end its name in .json or, for JSON Lines, in .jsonl"
        raise VecrunError(f"{file}: an exported suite is JSON, and not {file.suffix}", hint)


def plain_vector(case: Case, suite: Suite) -> dict[str, Any]:
    asked = case.question()
    members: dict[str, Any] = {
        "id": case.id.removeprefix(f"{suite.name}/"),
        "description": case.description or UNSET,
        "tags": case.tags or UNSET,
        "requires": case.requires or UNSET,
        "skip": case.skip,
        "operation": case.operation,
        **{name: asked[name] for name in ("input", "input_hex") if name in asked},
        "given_inputs": case.given or [],
        "expected": case.expected,
    }
    return {name: value for name, value in members.items() if value is not UNSET}


def plain_file(suite: Suite, name: Path) -> Iterator[bytes]:
    """The bytes depend on the suite alone: they hold no date, path or version of vecrun."""
    stated = {"format": FORMAT, "version": suite.version, "description": suite.description}
    header = {member: text for member, text in stated.items() if text}
    batches = ([plain_vector(case, suite) for case in batch] for batch in suite.batches())
    if _is_json_lines(name):
        yield dump_lines([header])
        yield from map(dump_lines, batches)
        return
    yield pretty(header).removesuffix("\n}\n").encode() + b',\n  "vectors": ['
    for number, vectors in enumerate(batches):
        items = pretty(vectors).removeprefix("[").removesuffix("\n]\n").replace("\n", "\n  ")
        yield (f",{items}" if number else items).encode()
    yield b"\n  ]\n}\n"


def _is_json_lines(name: Path) -> bool:
    return name.suffix.lower() in JSON_LINES


def _is_exported(file: Path) -> bool:
    """A suite that a person wrote does not have `given_inputs` in every vector, even when empty."""
    with contextlib.suppress(ValueError, LookupError, TypeError, RecursionError):
        data = file.read_bytes()
        if _is_json_lines(file):
            header, *vectors = map(json.loads, data.splitlines())
        else:
            header = json.loads(data)
            vectors = header["vectors"]
        is_plain = ("given_inputs" in vector and "inputs" not in vector for vector in vectors)
        return header["format"] == FORMAT and bool(vectors) and all(is_plain)
    return False


EXPORTED = FileKind("exported suite", _is_exported, b"\\u005b", may_be_a_suite=True)
