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
    """The command, as a list of words."""
    schema: Word | None = None
    """This program's own `schema`, in place of the cross-check's."""
    timeout: Seconds | None = None
    """This program's own `timeout`."""
    cwd: str | None = None
    """This program's own `cwd`."""
    env: dict[str, str] | None = None
    """Environment variables to set."""
    pass_env: list[str] | None = None
    """Names or patterns of further variables to inherit."""


class Part(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A JSON file, or the place in it that `at` points to."""

    file: Word
    """The path of a JSON file."""
    at: str = ""
    """A JSON Pointer to the part to use. Default: the whole file. For an anchor it picks the same
    part of the reference's document, and `match` must not ignore that part."""

    def __post_init__(self) -> None:
        if self.at and not self.at.startswith("/"):
            raise ValueError(f'`at` is a JSON Pointer: write "/{self.at}"')


class CrosscheckSpec(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """Whole-document producers, compared with a reference."""

    reference: Producer
    """The program that the others must match."""
    candidates: Annotated[dict[Word, Producer], Meta(min_length=1)]
    """The other programs, by name."""
    inputs: dict[str, Word] = field(default_factory=dict[str, Word])
    """Files, by name, of which each program gets its own copies. The path of one called `protocol`
    is `{protocol}` in `exec`, and `$VECRUN_INPUT_PROTOCOL` in the environment."""
    schema: Word | None = None
    """A JSON Schema for each document. Nothing is fetched, so a `$ref` must point inside it."""
    identity: bool = False
    """If `true`, each document's `/implementation` needs a `name`, a `version` and a `revision`."""
    anchors: list[Part] = field(default_factory=list[Part])
    """Committed documents that the reference must match."""
    optional: list[str] = field(default_factory=list[str])
    """JSON Pointers, without `*`, to sections that a document may lack. A section is skipped if
    neither program prints it, and fails if only one does."""
    tolerances: Part | None = None
    """A place in a JSON file that holds named tolerances. Their names must differ from the
    config's."""
    match: list[RuleSpec] = field(default_factory=list[RuleSpec])
    """Match rules, as for a suite. Whatever they do not cover must be equal."""
    timeout: Seconds = 300
    """Seconds for each program."""
    cwd: str = "."
    """The programs' working folder, relative to the config."""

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
