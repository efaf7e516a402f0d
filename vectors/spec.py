"""A suite's table in the config: where its files are, and how they become vectors."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, field, structs

from ..base.shapes import Command, Seconds, Texts, Word
from .model import OperationName, Then
from .readers.interface import Reader
from .rules import RuleSpec
from .sources.pinned.source import Source

_NAMES_A_FILE = re.compile(r"(load|load_all|exists)(\s|\\[nt])*\(")


class ExpectRule(Struct, frozen=True, forbid_unknown_fields=True):
    when: Word | None = None
    """A condition. A rule without one fits every record."""
    verdict: Texts | None = None
    """The expected verdict, or a list of acceptable ones, as plain words. Default: `valid`."""
    verdict_from: Word | None = None
    """An expression that gives the verdict, a list of verdicts, or a boolean, where `true` means
    `valid`."""
    output: Word | Annotated[dict[str, Any], Meta(min_length=1)] | None = None
    """An expression for the expected output, or a table as for `input`."""
    output_any_of: Word | None = None
    """An expression that gives a list of acceptable outputs."""
    skip: Word | None = None
    """A reason to skip the record. A skipped record needs no input."""
    error: Word | None = None
    """A message with which to refuse the suite. `{expression}` in it is filled in."""

    def __post_init__(self) -> None:
        if self.verdict and self.verdict_from:
            raise ValueError("a rule takes `verdict` or `verdict_from`, not both")
        if self.output and self.output_any_of:
            raise ValueError("a rule takes `output` or `output_any_of`, not both")


class FileCheck(Struct, frozen=True, forbid_unknown_fields=True):
    that: str
    """A condition that each file must meet."""
    otherwise: str
    """The message of the error if a file does not. `{expression}` in it is filled in."""


class Operation(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """One of several things that a suite asks. What it does not state comes from the suite."""

    cases: Word | None = None
    """Picks the operation's own records. A file need not have any."""
    where: Word | None = None
    """A further condition, which applies after the suite's."""
    each: dict[str, Word] | None = None
    """Replaces the suite's `each`."""
    let: dict[str, str] | None = None
    """Further variables, which are worked out after the suite's."""
    id: Texts | None = None
    """Replaces the suite's `id`."""
    input: str | dict[str, Any] | None = None
    """Replaces the suite's `input`."""
    expect: list[ExpectRule] | None = None
    """Replaces the suite's `expect`."""
    match: list[RuleSpec] | None = None
    """Replaces the suite's `match`. A native suite can state this too."""
    then: Then | None = None
    """Replaces the suite's `then`. A native suite can state this too."""


class _FileKeys(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The keys of a suite that are no part of a mapping."""

    path: Texts | None = None
    """A file, a folder, a glob, `builtin:envelope`, or a list of these."""
    source: Source | None = None
    """A git commit or a download to fetch the files from. `path` is then a path within it."""
    format: str = "native"
    """A reader, a preset, or the path of a preset's `.toml` file."""
    include: Texts | None = None
    """Globs that pick the files of a folder. Default: those with the format's extensions, at any
    depth."""
    exclude: str | list[str] | None = None
    """Patterns for files or folders to leave out, relative to the suite's root."""
    listed_in: Word | None = None
    """A file in the suite's folder that lists the suite's files. `{NAME}` is that option's
    value."""
    options: dict[str, Any] = field(default_factory=dict[str, Any])
    """Values for the preset's options. A mapping's expressions read them as `options.NAME`."""
    count: Annotated[int, Meta(ge=1)] | None = None
    """How many vectors the suite has. Any other number is an error, which catches a deleted
    file."""
    match: list[RuleSpec] = field(default_factory=list[RuleSpec])
    """Match rules, which change how outputs are compared."""
    then: Then | None = None
    """The operation that reads each output back, in every implementation."""
    generate: Command | None = None
    """The command with which `vecrun regenerate` makes the suite's files."""
    generate_timeout: Seconds = 300
    """Seconds for that command."""
    encoding: Word | None = None
    """The encoding of the files, such as `cp1252`. UTF-8 and UTF-16 need none."""
    settled: str | list[Word] | None = None
    """The ids of the doubts that you have checked and found harmless. `*` is any text."""


class SuiteKeys(_FileKeys, frozen=True, kw_only=True):
    """The keys that a suite can have, whatever its reader."""

    check: list[FileCheck] | None = None
    """Conditions that each file must meet, each with `that` and `otherwise`."""
    where: Word | None = None
    """A condition. Only the records that meet it become vectors, and a note counts the others."""
    each: dict[str, Word] | None = None
    """Variables whose expressions give lists. A record becomes one vector for each item, or for
    each combination of items. The item's number is added to the default id."""
    let: dict[str, str] | None = None
    """Further variables, which are worked out in the order written, after `where` and `each`."""
    id: Texts | None = None
    """An expression, or a list of them whose values are joined by `/`. Default: `path`,
    `group_index` and `index`. If an id repeats, the later ones end in `#2`, `#3` and so on."""
    input: str | dict[str, Any] | None = None
    """An expression for the input, or a table of expressions and constants that builds an object.
    If a record lacks a field, that member is left out."""
    given: str | list[Any] | None = None
    """An expression for the list of inputs that were accepted earlier."""
    description: Word | None = None
    """An expression for a text that is shown with the vector."""
    tags: Texts | None = None
    """Expressions that give the vector's tags, each as a word or a list of words."""
    requires: Texts | None = None
    """Expressions that give the features which the vector needs."""
    expect: list[ExpectRule] | None = None
    """A list of rules. The first rule that fits a record decides what is expected."""
    operations: dict[OperationName, Operation] | None = None
    """A table for each thing that the suite asks. Its vectors' ids are `SUITE/OPERATION/ID`."""


# A native suite can have `operations` too, for their match rules and `then`.
MAPPING_KEYS = frozenset(SuiteKeys.__struct_fields__) - {*_FileKeys.__struct_fields__, "operations"}


class SuiteSpec(SuiteKeys, frozen=True, kw_only=True):
    """A suite with its presets filled in, so that `format` is the name of its reader."""

    reader: Reader
    own_keys: frozenset[str] = frozenset()
    """The keys that the suite states itself, and does not have from a preset."""
    own_settled: tuple[str, ...] = ()
    """The part of `settled` that the suite states itself."""
    preset_knows_its_files: bool = False
    """Whether its preset was written for one known suite, of which `path` may name a part."""
    preset_path: tuple[str, ...] = ()
    """Where the files are, if `path` is a copy of the whole of the preset's source."""
    preset_files: tuple[Path, ...] = ()
    branch: str = "HEAD"
    """What `vecrun update` follows."""
    preset_description: str = ""
    preset_reject_codes: tuple[int, ...] = ()
    """The exit codes that state a rejection in the protocol of the preset's suite."""

    def at(self, paths: Iterable[Path | str]) -> "SuiteSpec":
        """The same suite, read from these places on this machine."""
        return structs.replace(self, path=[*map(str, paths)], source=None)

    @property
    def _expressions(self) -> str:
        return repr([self.reader, *(getattr(self, key) for key in (*MAPPING_KEYS, "operations"))])

    @property
    def loads_files(self) -> bool:
        """Whether an expression may ask for a file by its name."""
        return bool(_NAMES_A_FILE.search(self._expressions))

    @property
    def names_other_files(self) -> bool:
        """Whether only reading the suite shows which files it has."""
        return self.loads_files or self.reader.includes_files

    @property
    def reads_whole_files(self) -> bool:
        """Whether the mapping takes the bytes of its files, which may then be of any format."""
        return self.reader.takes_any_file and bool(re.search(r"case\W+bytes", self._expressions))

    @property
    def has_then(self) -> bool:
        return bool(self.then) or any(each.then for each in (self.operations or {}).values())

    @property
    def readers(self) -> dict[str | None, Reader]:
        """The suite's own reader under None, and that of each operation with `cases` of its own."""
        operations = (self.operations or {}).items()
        own = {n: structs.replace(self.reader, cases=o.cases) for n, o in operations if o.cases}
        return {None: self.reader, **own}
