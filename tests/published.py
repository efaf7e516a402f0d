"""Holding real output to the published schemas."""

import functools
import json

import jsonschema
from vecrun.runner.commands.schema import published_schemas


def _closed(node):
    """The schemas leave room for later members, but today's must all be described."""
    if "properties" in node and node.get("type") == "object":
        return {"additionalProperties": False} | node
    return node


@functools.cache
def _validator(name):
    schema = json.loads(published_schemas()[name](), object_hook=_closed)
    return jsonschema.Draft202012Validator(schema)


def validate(name, *documents):
    assert documents
    for document in documents:
        _validator(name).validate(document)
