"""What a cross-check's files say: its tolerances, its anchors and its schemas."""

import codecs
import hashlib
import json
from collections.abc import Callable
from typing import Any

from jsonschema import Draft202012Validator, SchemaError, ValidationError, validators
from msgspec import Struct
from referencing.exceptions import Unresolvable
from referencing.jsonschema import EMPTY_REGISTRY

from ...adapters.model import Fault
from ...adapters.replies import protocol_fault
from ...base import jsontext
from ...base.errors import VecrunError, listing
from ...base.limits import Limits
from ...base.pointers import pointer, pointer_steps, value_at
from ...base.shapes import convert
from ...base.table import Table
from ...base.values import ABSENT, is_object
from ...reporter.judge.matching import Matcher
from ...reporter.settings import Settings
from ...reporter.upgrading import rules_as_meant
from ...vectors.rules import Tolerance, resolve_rules
from ..bundles.stored import comparators_as_sealed
from .spec import CrosscheckSpec, Part


class StoredCrosscheck(Struct, frozen=True, omit_defaults=True):
    name: str
    spec: CrosscheckSpec
    settings: Settings
    limits: Limits
    tolerances: dict[str, Tolerance]
    """The tolerances under the config's `[tolerances]`."""
    files: dict[str, str]
    """From each file's name in `spec` to its copy in the bundle."""
    raw: dict[str, str]
    """Each producer's folder."""
    copies: dict[str, str]
    plugins: list[str] | None = None
    """The comparators of `spec` that are plug-ins."""


class Policy:
    """The rules, anchors and schemas of a cross-check.

    Making it refuses a faulty file. `read` gives the bytes of a file, by the name that the spec has
    for it.
    """

    def __init__(
        self,
        check: StoredCrosscheck,
        read: Callable[[str], bytes],
        offered: Table[Any],
        is_stored: bool = False,
    ) -> None:
        self._read, self._limits = read, check.limits
        spec = self._spec = check.spec
        self.optional = spec.optional
        self.inputs = {n: hashlib.sha256(read(file)).hexdigest() for n, file in spec.inputs.items()}
        stated = self._tolerances(spec.tolerances) if spec.tolerances else {}
        if twice := sorted(stated.keys() & check.tolerances.keys()):
            raise VecrunError(
                f"the tolerance {listing(twice)} is both in its file and under [tolerances]",
                "keep one, so that it is plain which holds",
            )
        tolerances = check.tolerances | stated
        comparators = comparators_as_sealed(check.plugins or (), offered)
        self.rules = resolve_rules(spec.match, tolerances, comparators, "match", is_stored)
        Matcher(self.rules)  # A plug-in that cannot be loaded is refused before any producer runs.
        used = {r.tolerance: r.bounds for r in self.rules if r.tolerance and r.bounds}
        self.tolerances = {name: tolerances.get(name, bounds) for name, bounds in used.items()}
        self.anchors = [(anchor, self._anchor(anchor)) for anchor in spec.anchors]
        files = [p.schema or spec.schema for p in spec.producers.values()]
        self._validators = {file: self._validator(file) for file in files if file}

    def expect(self, document: Any) -> None:
        """Take note of an anchor or of the reference's document, which can settle what `**` is."""
        self.rules = rules_as_meant(self.rules, [document])

    def _document(self, file: str) -> Any:
        try:
            return jsontext.loads(self._read(file).removeprefix(codecs.BOM_UTF8), self._limits)
        except jsontext.JsonError as error:
            raise error.at(f"{file}, line {error.line}") from None
        except VecrunError as error:
            raise error.at(file) from None

    def _tolerances(self, part: Part) -> dict[str, Tolerance]:
        table = value_at(_with_floats(self._document(part.file)), part.at)
        if not is_object(table):
            raise VecrunError(f"{part.file} has no table of tolerances at {part.at or 'its top'}")
        return {
            name: convert(bounds, Tolerance, f'{part.file}, tolerance "{name}"', "member")
            for name, bounds in table.items()
        }

    def _anchor(self, anchor: Part) -> Any:
        if not is_object(document := self._document(anchor.file)):
            raise VecrunError(f"the anchor {anchor.file} is not a JSON object")
        self.expect(document)
        optional = any(is_within(anchor.at, section) for section in self._spec.optional)
        if value_at(document, anchor.at) is ABSENT and not optional:
            raise VecrunError(f"the anchor {anchor.file} has nothing at {anchor.at}")
        if anchor.at and Matcher(self.rules).place(pointer_steps(anchor.at)).is_ignored:
            raise VecrunError(
                f"the anchor {anchor.file} would check nothing: `match` ignores {anchor.at}",
                "remove the anchor, or narrow the rule",
            )
        return document

    def why_idle(self, anchor: Part, document: Any) -> str | None:
        """Why an anchor can check nothing, whatever the reference prints."""
        part = value_at(document, anchor.at)
        if part is ABSENT:
            around = [section for section in self._spec.optional if is_within(anchor.at, section)]
            if any(value_at(document, section) is ABSENT for section in around):
                return None  # The config allows this section to be missing.
            return f"the anchor {anchor.file} has nothing at {anchor.at}"
        if not Matcher(self.rules).place(pointer_steps(anchor.at)).checks_anything(part):
            what = f"all that it has at {anchor.at}" if anchor.at else "all that it has"
            return f"the anchor {anchor.file} would check nothing: `match` ignores {what}"
        return None

    def _validator(self, file: str) -> Any:
        schema = _with_floats(self._document(file))
        if not is_object(schema) or not isinstance(schema.get("$schema", ""), str):
            raise VecrunError(f"{file} is not a JSON Schema")
        kind: Any = validators.validator_for(schema, Draft202012Validator)
        try:
            kind.check_schema(schema)
        except SchemaError as error:
            place = pointer(error.absolute_path) or "the top"
            raise VecrunError(f"{file} is not a JSON Schema: at {place}, {error.message}") from None
        # The empty registry keeps any `$ref` from being fetched.
        return kind(schema, registry=EMPTY_REGISTRY)

    def breach(self, producer: str, document: dict[str, Any]) -> Fault | None:
        """The fault of a document that breaks its schema, or does not name its implementation."""
        if file := self._spec.producers[producer].schema or self._spec.schema:
            plain = _with_floats(document)
            try:
                errors = sorted(map(_describe, self._validators[file].iter_errors(plain)))
            except Unresolvable as error:
                raise VecrunError(
                    f'{file}: the reference "{error.ref}" cannot be resolved',
                    "nothing is fetched; put what it refers to under $defs",
                ) from None
            except RecursionError:
                raise VecrunError(f"{file}: its references go round in a circle") from None
            if errors:
                return protocol_fault(f"its document breaks {file}", f": {listing(errors, 3)}")
        for member in ("name", "version", "revision") if self._spec.identity else ():
            text = value_at(document, f"/implementation/{member}")
            if not isinstance(text, str) or not text.strip():
                return protocol_fault(
                    f"its document has no text at /implementation/{member} (identity = true)"
                )
        return None


def _with_floats(value: Any) -> Any:
    """The value with each Decimal as a float, which tolerances and jsonschema need."""
    return json.loads(jsontext.dumps(value))


def _describe(error: ValidationError) -> str:
    """Describe a breach of the schema. The library's own wording can change between versions."""
    place, instance = pointer(error.absolute_path) or "the top", error.instance
    wanted: Any = error.validator_value
    schema: Any = error.schema
    if error.validator == "required" and is_object(instance) and isinstance(wanted, list):
        missing = [str(name) for name in schema["required"] if name not in instance]
        return f"{place} lacks {listing(missing)} (required)"
    if error.validator == "additionalProperties" and is_object(instance):
        others = [name for name in instance if name not in schema.get("properties", ())]
        return f"{place} has {listing(others)} (additionalProperties)"
    return (
        f"{place} is {jsontext.show(instance, 60)} ({error.validator}: {jsontext.show(wanted, 60)})"
    )


def is_within(place: str, section: str) -> bool:
    return f"{place}/".startswith(f"{section}/")
