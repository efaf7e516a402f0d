"""The published schemas take what 1.0 wrote, and the hand-written ones agree with the code."""

import json
import re
import zipfile
from pathlib import Path
from typing import get_args

import jsonschema
import pytest
from bundles import validate_bundle
from msgspec import inspect
from published import validate
from vecrun.adapters.model import FaultKind
from vecrun.reconstruct.profiles.envelope import EnvelopeProfile
from vecrun.reporter.gaps.file import PARTICULARS, UNSTABLE
from vecrun.reporter.render.json_report import _Clue, _Head, _Observed
from vecrun.reporter.results import Result
from vecrun.runner.commands.schema import published_schemas
from vecrun.vectors.key_algorithms import ALGORITHMS
from vecrun.vectors.keys import _KeySpec
from vecrun.vectors.model import Expected, Vector
from vecrun.vectors.native import _Header

STORED = Path(__file__).parent.parent / "evidence/stored"
SCHEMAS = {name: json.loads(make()) for name, make in published_schemas().items()}


def nodes_within(node, schema):
    """A node with all that applies at its place, or to its items or values."""
    if not isinstance(node, dict):
        return []
    inner = [*node.get("anyOf", []), *node.get("oneOf", [])]
    inner += [node.get("items"), node.get("additionalProperties")]
    inner += [schema["$defs"][node["$ref"].rpartition("/")[2]]] if "$ref" in node else []
    return [node, *(found for each in inner for found in nodes_within(each, schema))]


def types_within(kind):
    inner = [*getattr(kind, "types", ())]
    inner += [getattr(kind, n) for n in ("type", "item_type", "value_type") if hasattr(kind, n)]
    return [kind, *(found for each in inner for found in types_within(each))]


def disagreements(node, kind, schema, path=""):
    """The paths of the members and listed values that only the schema or only the type has."""
    nodes, kinds = nodes_within(node, schema), types_within(kind)
    described = {n: inner for each in nodes for n, inner in each.get("properties", {}).items()}
    typed = {f.encode_name: f.type for each in kinds for f in getattr(each, "fields", ())}
    if typed:
        yield from (f"{path}/{name}" for name in described.keys() ^ typed.keys())
        for name in described.keys() & typed.keys():
            yield from disagreements(described[name], typed[name], schema, f"{path}/{name}")
    listed = {value for each in nodes for value in each.get("enum", ())}
    allowed = {value for each in kinds for value in getattr(each, "values", ())}
    if listed and allowed:
        yield from (f"{path}={value}" for value in listed ^ allowed)


def differing(name, shape, *steps):
    node = SCHEMAS[name]
    for step in steps:
        node = node[step]
    return {*disagreements(node, inspect.type_info(shape), SCHEMAS[name])}


def paths(*names):
    return {f"/{name}" for name in names}


def test_the_report_schema_has_the_members_of_the_code():
    private = {path for path in differing("report", _Head) if path.startswith("/details/")}
    assert differing("report", _Head) - private == paths("results")
    only_for_people = paths("stderr", "printed", "detail", "remark", "hint", "trace")
    assert differing("report", Result, "$defs", "result") == only_for_people
    member = ("$defs", "result", "properties")
    assert not differing("report", Expected, *member, "expected")
    assert not differing("report", _Clue, *member, "canonical_hex")
    assert differing("report", _Observed, *member, "observed") == paths("output", *PARTICULARS)
    fault = SCHEMAS["report"]["$defs"]["result"]["properties"]["observed"]["oneOf"][-1]
    assert {*fault["properties"]["error"]["enum"]} == {*get_args(FaultKind), UNSTABLE}


def test_the_suite_schema_has_the_members_of_the_code():
    assert differing("suite", _Header) == paths("vectors")
    assert not differing("suite", Vector, "$defs", "fullVector")
    assert not differing("suite", _KeySpec, "$defs", "key")
    assert differing("suite", Vector, "$defs", "envelopeVector") == paths(*EnvelopeProfile.members)
    added_to_keys = paths(*EnvelopeProfile.key_members)
    assert differing("suite", _KeySpec, "$defs", "envelopeKey") == added_to_keys
    pattern = SCHEMAS["suite"]["$defs"]["key"]["properties"]["algorithm"]["pattern"]
    assert all(re.search(pattern, name) for name in ALGORITHMS)


@pytest.mark.slow
@pytest.mark.parametrize("name", SCHEMAS)
def test_each_is_a_valid_schema(name):
    jsonschema.Draft202012Validator.check_schema(SCHEMAS[name])


@pytest.mark.parametrize("file", sorted(STORED.glob("*.zip")), ids=lambda file: file.stem)
def test_the_schemas_take_the_bundles_of_the_first_release(file, tmp_path):
    with zipfile.ZipFile(file) as archive:
        archive.extractall(tmp_path)
    (manifest,) = tmp_path.rglob("manifest.json")
    validate_bundle(manifest.parent)
    validate("report", json.loads((manifest.parent / "summary.json").read_bytes()))
