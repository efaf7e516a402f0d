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
    verdict: Texts | None = None
    verdict_from: Word | None = None
    output: Word | Annotated[dict[str, Any], Meta(min_length=1)] | None = None
    output_any_of: Word | None = None
    skip: Word | None = None
    error: Word | None = None

    def __post_init__(self) -> None:
        if self.verdict and self.verdict_from:
            raise ValueError("a rule takes `verdict` or `verdict_from`, not both")
        if self.output and self.output_any_of:
            raise ValueError("a rule takes `output` or `output_any_of`, not both")


class FileCheck(Struct, frozen=True, forbid_unknown_fields=True):
    that: str
    otherwise: str


class Operation(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """One of several things that a suite asks. What it does not state comes from the suite."""

    cases: Word | None = None
    where: Word | None = None
    each: dict[str, Word] | None = None
    let: dict[str, str] | None = None
    id: Texts | None = None
    input: str | dict[str, Any] | None = None
    expect: list[ExpectRule] | None = None
    match: list[RuleSpec] | None = None
    then: Then | None = None


class _FileKeys(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The keys of a suite that are no part of a mapping."""

    path: Texts | None = None
    source: Source | None = None
    format: str = "native"
    include: Texts | None = None
    exclude: str | list[str] | None = None
    listed_in: Word | None = None
    options: dict[str, Any] = field(default_factory=dict[str, Any])
    count: Annotated[int, Meta(ge=1)] | None = None
    match: list[RuleSpec] = field(default_factory=list[RuleSpec])
    then: Then | None = None
    generate: Command | None = None
    generate_timeout: Seconds = 300
    encoding: Word | None = None
    settled: str | list[Word] | None = None


class SuiteKeys(_FileKeys, frozen=True, kw_only=True):
    """The keys that a suite can have, whatever its reader."""

    check: list[FileCheck] | None = None
    where: Word | None = None
    each: dict[str, Word] | None = None
    let: dict[str, str] | None = None
    id: Texts | None = None
    input: str | dict[str, Any] | None = None
    given: str | list[Any] | None = None
    description: Word | None = None
    tags: Texts | None = None
    requires: Texts | None = None
    expect: list[ExpectRule] | None = None
    operations: dict[OperationName, Operation] | None = None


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
