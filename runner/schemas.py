"""The published schemas. Those of TOML files are made from the types that check those files."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from ..adapters.kinds import KINDS
from ..adapters.kinds.interface import ImplementationSpec
from ..base.jsontext import pretty
from ..base.shapes import joined
from ..evidence.crosscheck.spec import CrosscheckSpec
from ..reporter.gaps.file import Gap
from ..vectors.resolving import every_suite_key
from ..vectors.rules import Tolerance
from .config import Config

_FOLDERS = ("vectors", "reporter", "evidence", "authoring")


def published_schemas() -> dict[str, Callable[[], bytes]]:
    package = Path(__file__).parent.parent
    files = [file for folder in _FOLDERS for file in (package / folder).glob("schemas/*.json")]
    schemas: dict[str, Callable[[], bytes]] = {file.stem: file.read_bytes for file in files}
    return dict(sorted((schemas | {"config": _config, "gaps": _gaps}).items()))


def _config() -> bytes:
    exact = {
        "suites": dict[str, every_suite_key()],
        "implementations": dict[str, joined("Implementation", ImplementationSpec, KINDS.values())],
        "tolerances": dict[str, Tolerance],
        "crosschecks": dict[str, CrosscheckSpec],
    }
    fields = msgspec.structs.fields(Config)
    return _schema_of("vecrun.toml", {f.name: exact.get(f.name, f.type) for f in fields})


def _gaps() -> bytes:
    return _schema_of("known-gaps.toml", {"gap": list[Gap]})


def _schema_of(title: str, keys: dict[str, Any]) -> bytes:
    schemas, definitions = msgspec.json.schema_components(list(keys.values()))
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": title,
        "type": "object",
        "properties": dict(zip(keys, schemas, strict=True)),
        "additionalProperties": False,
        "$defs": definitions,
    }
    return pretty(schema).encode()
