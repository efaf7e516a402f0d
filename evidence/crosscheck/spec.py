"""A cross-check's table in the config."""

import re
from typing import Annotated

from msgspec import Meta, Struct, field, structs

from ...base.secrets import without_url_secrets
from ...base.shapes import Command, Seconds, Word
from ...vectors.rules import RuleSpec

REFERENCE = "reference"


def variable_of(input_name: str) -> str:
    return f"VECRUN_INPUT_{input_name.upper().replace('-', '_')}"


class Producer(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A command that prints one JSON object."""

    exec: Command
    schema: Word | None = None
    timeout: Seconds | None = None
    cwd: str | None = None
    env: dict[str, str] | None = None
    pass_env: list[str] | None = None


class Part(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A JSON file, or the place in it that `at` points to."""

    file: Word
    at: str = ""

    def __post_init__(self) -> None:
        if self.at and not self.at.startswith("/"):
            raise ValueError(f'`at` is a JSON Pointer: write "/{self.at}"')


class CrosscheckSpec(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Whole-document producers, compared with a reference. See docs/evidence-reference.md."""

    reference: Producer
    candidates: Annotated[dict[Word, Producer], Meta(min_length=1)]
    inputs: dict[str, Word] = field(default_factory=dict[str, Word])
    schema: Word | None = None
    identity: bool = False
    anchors: list[Part] = field(default_factory=list[Part])
    optional: list[str] = field(default_factory=list[str])
    tolerances: Part | None = None
    match: list[RuleSpec] = field(default_factory=list[RuleSpec])
    timeout: Seconds = 300
    cwd: str = "."

    def __post_init__(self) -> None:
        if REFERENCE in self.candidates:
            raise ValueError(f'a candidate cannot be named "{REFERENCE}"')
        for name in self.inputs:
            if not re.fullmatch(r"[A-Za-z_][\w-]*", name, re.ASCII):
                raise ValueError(f'an input\'s name has letters, digits, _ and -, unlike "{name}"')
        if len({*map(variable_of, self.inputs)}) < len(self.inputs):
            raise ValueError("two inputs would share one VECRUN_INPUT_ variable")
        for section in self.optional:
            if not section.startswith("/"):
                raise ValueError(f'`optional` lists JSON Pointers: write "/{section}"')
            if "*" in section.split("/"):
                raise ValueError(f'`optional` names sections without *, unlike "{section}"')

    @property
    def producers(self) -> dict[str, Producer]:
        return {REFERENCE: self.reference, **self.candidates}

    @property
    def files(self) -> list[str]:
        """Every file that it names, as written."""
        schemas = [self.schema, *(producer.schema for producer in self.producers.values())]
        parts = [part.file for part in (*self.anchors, self.tolerances) if part]
        return list(dict.fromkeys([*self.inputs.values(), *parts, *filter(None, schemas)]))

    def without_variables(self) -> "CrosscheckSpec":
        """The spec without `env` and what its URLs hold, which may be secrets."""
        bare = {
            name: structs.replace(p, env=None, exec=[*map(without_url_secrets, p.exec)])
            for name, p in self.producers.items()
        }
        return structs.replace(self, reference=bare.pop(REFERENCE), candidates=bare)
