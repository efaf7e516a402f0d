"""jsonschema's validator for draft 2020-12, with the suite's remotes served from memory."""

import json
import os
from importlib.metadata import version
from pathlib import Path
from typing import Any

from jsonschema import Draft202012Validator
from referencing import Registry, Resource
from referencing.jsonschema import DRAFT202012

__version__ = version("jsonschema")

_REMOTES = Path(os.environ["VECRUN_SUITES"], "json-schema", "remotes")
_REGISTRY = Registry().with_resources(
    (
        f"http://localhost:1234/{file.relative_to(_REMOTES).as_posix()}",
        Resource.from_contents(json.loads(file.read_bytes()), default_specification=DRAFT202012),
    )
    for file in _REMOTES.rglob("*.json")
)


def is_valid(schema: Any, data: Any) -> bool:
    return Draft202012Validator(schema, registry=_REGISTRY).is_valid(data)
