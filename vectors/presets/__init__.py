"""Presets: mappings kept in a file, under a format's name."""

from pathlib import Path
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

from ...base.limits import Limits
from ...base.paths import absolute
from ...base.plugins import Plugin, type_in_words
from ...base.shapes import convert, read_toml
from ...base.snapshot import Snapshot
from ...base.table import Table
from ...base.values import is_object, read_constant
from ..model import OperationName
from ..readers import mapping_hint

PRESETS = Table(
    "preset", {file.stem: file for file in sorted(Path(__file__).parent.glob("*.toml"))}
)


class Example(Struct, forbid_unknown_fields=True):
    """One of the suite's vectors, as `vecrun list -v` shows it. An ellipsis stands for any text."""

    input: str | None = None
    """This, `output` and `expected` are JSON, because TOML has no null."""
    input_hex: str | None = None
    output: str | None = None
    expected: str | None = None
    """The whole expectation, where that is not one output."""


class Task(Struct, forbid_unknown_fields=True):
    """One thing that a preset asks of an implementation."""

    name: OperationName
    """The operation or, in a preset that has none, the name for an adapter's function."""
    takes: str
    gives: str
    example: Example | None = None

    @property
    def function(self) -> str:
        return self.name.replace("-", "_")


class About(Struct, forbid_unknown_fields=True):
    """A preset's `[preset]` table."""

    description: str = ""
    """One line about the suite, which reports and the site show."""
    licence: str = ""
    """The licence of the suite's files."""
    tasks: list[Task] = field(default_factory=list[Task])
    """A table for each operation, with its `name`, what the adapter `takes` and `gives`, and an
    `example`. That has `input` or `input_hex`, and `output` or `expected`, as JSON text."""
    returns: Literal["output", "bool", "reply"] = "output"
    """The `returns` that suits a Python adapter."""
    reject_codes: tuple[Annotated[int, Meta(ge=1, le=255)], ...] = ()
    """The exit codes that state a rejection, where the suite's own protocol fixes them."""
    options: dict[str, str] = field(default_factory=dict[str, str])
    """What each option means."""
    unchecked: str = ""
    """What the suite states that the preset cannot check."""
    branch: str | None = None
    """The branch that holds the suite, where that is not the repository's default."""
    looks_like: str | None = None
    """An expression over `file` and `name` that holds for files of this format."""
    choices: dict[str, list[Any]] = field(default_factory=dict[str, list[Any]])
    """The values that an option, or each member of an option that is a table, may take."""
    includes: dict[str, list[str]] = field(default_factory=dict[str, list[str]])
    """By option, the globs that are added to `include` while the option is true."""


def preset_file(row: Path | Plugin) -> Path:
    """A package's preset is an entry point whose value is the path of a TOML file."""
    if not isinstance(row, Plugin):
        return row
    path: Any = row.value
    if not (isinstance(path, str) or hasattr(path, "__fspath__")):
        raise row.error(f"is {type_in_words(path)}, not the path of a TOML file")
    if not (file := absolute(path)).is_file():
        raise row.error(f"is the path {file}, where there is no file")
    return file


def read_preset(path: Path) -> tuple[dict[str, Any], About]:
    """A preset's keys of a suite, and what it says of itself."""
    snapshot = Snapshot(path, Limits())
    table = read_toml(snapshot, read_constant)
    return table, convert(table.pop("preset", {}), About, f"{snapshot.label}, [preset]")


def guess_format(snapshot: Snapshot, document: Any) -> str:
    """A hint that names the format that a file looks like."""
    from ..mapping.expressions import Expression, Language

    for name, about in ((name, read_preset(file)[1]) for name, file in PRESETS.items()):
        scope = {"file": document, "name": snapshot.relative}
        if (
            about.looks_like
            and Expression(about.looks_like, scope, Language.plain()).evaluate(scope) is True
        ):
            return f'it looks like {name}: pass --format {name}, or set format = "{name}"'
    if is_object(document) and "vectors" in document:
        return 'add that member; for a file of another kind, set format = "json" and map its fields'
    if is_object(document) and str(document.get("schema")).startswith("vecrun."):
        return "it looks like a report of vecrun's: keep reports outside the suite's folder"
    return mapping_hint(snapshot.path.name)
