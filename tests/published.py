"""Holding real output to the published schemas."""

import json

import jsonschema
from support import REPOSITORY


def _closed(node):
    """The schemas leave room for later members, but today's must all be described."""
    if "properties" in node and node.get("type") == "object":
        return {"additionalProperties": False} | node
    return node


def validate(name, *documents):
    (file,) = REPOSITORY.glob(f"[a-z]*/schemas/{name}.json")
    validator = jsonschema.Draft202012Validator(json.loads(file.read_text(), object_hook=_closed))
    assert documents
    for document in documents:
        validator.validate(document)
