import json
import os
from pathlib import Path

from jsonschema import Draft202012Validator
from referencing import Registry
from referencing.jsonschema import DRAFT202012

REMOTES = Path(os.environ["VECRUN_SUITES"], "json-schema", "remotes")
REGISTRY = Registry().with_contents(
    [
        (
            f"http://localhost:1234/{file.relative_to(REMOTES).as_posix()}",
            json.loads(file.read_bytes()),
        )
        for file in REMOTES.rglob("*.json")
    ],
    default_specification=DRAFT202012,
)


def validate(case: dict) -> bool:
    return Draft202012Validator(case["schema"], registry=REGISTRY).is_valid(case["data"])
