"""`vecrun schema`. All but two schemas are made from the types that read or write the files."""

import ast
import inspect
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any

import click
import msgspec
from msgspec import UNSET

from ...adapters.kinds import KINDS
from ...adapters.kinds.interface import ImplementationSpec
from ...adapters.process.record import ProcessRecord
from ...authoring.diff.render import DiffReport
from ...authoring.lint.findings import Finding, Lint, LintReport
from ...authoring.mutation.mutants import MutantsReport
from ...base.jsontext import pretty
from ...base.limits import Limits
from ...base.shapes import joined
from ...evidence.bundles.manifest import Manifest
from ...evidence.bundles.stored import StoredAttempt, StoredCase, StoredRun
from ...evidence.compare.comparison import Comparison, Comparisons, Differences
from ...evidence.crosscheck.judging import Findings
from ...evidence.crosscheck.policy import StoredCrosscheck
from ...evidence.crosscheck.spec import CrosscheckSpec, Part, Producer
from ...reporter.gaps.file import Gap
from ...reporter.results import Counts
from ...vectors.model import Then
from ...vectors.readers import READERS
from ...vectors.resolving import every_suite_key
from ...vectors.rules import RuleSpec, Tolerance
from ...vectors.sources.pinned.source import Source
from ...vectors.spec import ExpectRule, FileCheck, Operation, SuiteKeys
from ..console import say, write
from ..project.config import Config
from ..project.opening import require_among

_DIALECT = "https://json-schema.org/draft/2020-12/schema"
_BY_HAND = {"report": "reporter/schemas/report.json", "suite": "vectors/schemas/suite.json"}
"""These tie members to each other, which no type can say. A test holds them to the types."""
_IN_A_BUNDLE = "in a vecrun.bundle/1"
_WRITTEN: dict[str, tuple[str, list[Any]]] = {
    "bundle-answer": (f"A line of raw/NAME/answers.jsonl {_IN_A_BUNDLE}", [StoredAttempt]),
    "bundle-case": (f"A line of inputs/cases/SUITE.jsonl {_IN_A_BUNDLE}", [StoredCase]),
    "bundle-manifest": (f"manifest.json {_IN_A_BUNDLE}", [Manifest]),
    "bundle-process": (
        f"A line of raw/NAME/processes.jsonl, or raw/NAME/process.json, {_IN_A_BUNDLE}",
        [ProcessRecord],
    ),
    "bundle-settings": (f"inputs/settings.json {_IN_A_BUNDLE}", [StoredRun, StoredCrosscheck]),
    "comparison": ("vecrun.comparison/1", [Comparison, Comparisons]),
    "crosscheck": ("The member `crosscheck` of a cross-check's summary.json", [Findings]),
    "diff": ("vecrun.diff/1", [DiffReport]),
    "lint": ("vecrun.lint/1", [LintReport]),
    "mutants": ("vecrun.mutants/1", [MutantsReport]),
}
"""Each format that vecrun writes: its title, and the types of which a document has one."""
_WRITTEN_WHOLE = (Comparison, Differences, Counts, Lint, Finding)
"""Every release has written each member of these that has a default, so readers may rely on it."""
_TABLES = (
    *(Config, Limits, Source, RuleSpec, Tolerance, ExpectRule, FileCheck, Operation, Then),
    *(CrosscheckSpec, Producer, Part, Gap),
)
"""The tables that users write, apart from suites and implementations, which join several types."""


def published_schemas() -> dict[str, Callable[[], bytes]]:
    package = Path(__file__).parents[2]
    schemas: dict[str, Callable[[], bytes]] = {"config": _config, "gaps": _gaps}
    schemas |= {name: (package / file).read_bytes for name, file in _BY_HAND.items()}
    schemas |= {name: partial(_written, *format) for name, format in _WRITTEN.items()}
    return dict(sorted(schemas.items()))


def _written(title: str, types: list[Any]) -> bytes:
    references, definitions = msgspec.json.schema_components(types)
    for definition in definitions.values():
        definition.pop("additionalProperties", None)  # A later release may add members.
    for whole in _WRITTEN_WHOLE:
        if definition := definitions.get(whole.__name__):
            fields = msgspec.structs.fields(whole)
            definition["required"] = [f.encode_name for f in fields if f.default is not UNSET]
    root = {"oneOf": references} if types[1:] else definitions.pop(types[0].__name__)
    return pretty({"$schema": _DIALECT} | root | {"title": title, "$defs": definitions}).encode()


def meanings(shape: type) -> dict[str, str]:
    """The docstring of each field that this very class declares, by the field's name as a key."""
    keys = {field.name: field.encode_name for field in msgspec.structs.fields(shape)}
    declaration: Any = ast.parse(inspect.getsource(shape)).body[0]
    return {
        keys[name]: " ".join(ast.literal_eval(following.value).split())
        for field, following in pairwise(declaration.body)
        if isinstance(field, ast.AnnAssign) and isinstance(following, ast.Expr)
        if (name := ast.unparse(field.target)) in keys
    }


def _describe(name: str, table: dict[str, Any]) -> None:
    """Give each key of a table's schema its meaning, which an editor then shows."""
    shapes: dict[str, list[type]] = {shape.__name__: [shape] for shape in _TABLES}
    shapes |= {"Suite": [SuiteKeys, *READERS.values()], "Implementation": [*KINDS.values()]}
    for shape in dict.fromkeys(base for each in shapes.get(name, ()) for base in each.__mro__):
        if issubclass(shape, msgspec.Struct) and shape.__struct_fields__:
            for key, meaning in meanings(shape).items():
                table["properties"][key]["description"] = meaning


def _config() -> bytes:
    exact = {
        "suites": dict[str, every_suite_key()],
        "implementations": dict[str, joined("Implementation", ImplementationSpec, KINDS.values())],
        "tolerances": dict[str, Tolerance],
        "crosschecks": dict[str, CrosscheckSpec],
    }
    fields = msgspec.structs.fields(Config)
    keys = {field.name: exact.get(field.name, field.type) for field in fields}
    return _schema_of("vecrun.toml", keys, "Config")


def _gaps() -> bytes:
    return _schema_of("known-gaps.toml", {"gap": list[Gap]})


def _schema_of(title: str, keys: dict[str, Any], top: str = "") -> bytes:
    schemas, definitions = msgspec.json.schema_components(list(keys.values()))
    schema = {
        "$schema": _DIALECT,
        "title": title,
        "type": "object",
        "properties": dict(zip(keys, schemas, strict=True)),
        "additionalProperties": False,
        "$defs": definitions,
    }
    for name, table in {top: schema, **definitions}.items():
        _describe(name, table)
    return pretty(schema).encode()


@click.command()
@click.argument("name", required=False)
def schema(name: str | None) -> int:
    """Print the JSON Schema of one of vecrun's files, or list them.

    \b
    Example:
      vecrun schema config > vecrun.schema.json
    """
    schemas = published_schemas()
    if name is None:
        say("\n".join(schemas))
    else:
        require_among(schemas, name, "schema")
        write(schemas[name]())
    return 0
