"""jsonschema's validator for draft 2020-12, with the suite's remotes served from memory."""

from importlib.metadata import version
from typing import Any

from jsonschema import Draft202012Validator
from referencing import Registry, Resource
from referencing.jsonschema import DRAFT202012

__version__ = version("jsonschema")


def is_valid(schema: Any, data: Any, remotes: list[dict[str, Any]]) -> bool:
    registry = Registry().with_resources(
        (remote["uri"], Resource.from_contents(remote["schema"], DRAFT202012)) for remote in remotes
    )
    return Draft202012Validator(schema, registry=registry).is_valid(data)
