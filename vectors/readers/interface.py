"""What a reader is, what it is told of its suite, and what it gives."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, TypeVar

from msgspec import Struct, field

from ...base.account import Account
from ...base.jsontext import Repeat, identical
from ...base.limits import Limits
from ...base.snapshot import Snapshot
from ..mapping.expressions import Language
from ..mapping.reads import NOTHING, Reads, Tracer
from ..model import Origin
from ..sources.walking import Pairing

T = TypeVar("T")


class Repeated(NamedTuple):
    """An object with a repeated member. `anchor` finds its line."""

    repeat: Repeat
    anchor: Any

    @property
    def name(self) -> str:
        return self.repeat.names[0]

    def lost(self) -> dict[str, list[Any]]:
        """By name, the earlier values that differ from the last, which the object keeps."""
        lost: dict[str, list[Any]] = {}
        for name, value in self.repeat.written:
            if value is not (kept := self.repeat.owner[name]) and not identical(value, kept):
                lost.setdefault(name, []).append(value)
        return lost


class Document(NamedTuple):
    value: Any
    origin: Origin
    repeated: list[Repeated]
    tree: Any = None
    """The parser's own form of it, where the reader picks the records from that."""


class Group(NamedTuple):
    chain: list[Any]
    """The document, and each group down to this one."""
    key: str | None
    records: list[Any]
    keys: list[str] | None


class Picked(NamedTuple):
    """A document, from which a reader has picked records."""

    document: Any
    origin: Origin
    by: Callable[["Reader"], tuple[list[Any], list[Any]]]
    """The groups and the records that a reader picks from it."""
    is_like_records: Callable[[str, Any], bool]
    """Whether a member, by its name and value, is of the same sort as the one with the records."""
    has_aliases: bool


class Reading(Struct, kw_only=True):
    """What a reader may need to know of its suite."""

    limits: Limits
    language: Language
    encoding: str | None
    options: Mapping[str, Any]
    account: Account
    """A reader tells it of all that it passes over."""
    companions: Mapping[Path, Snapshot]
    fields: frozenset[str] = frozenset()
    """The members of `case` that the mapping names."""
    checked_fields: frozenset[str] = frozenset()
    """Those of `fields` that its `expect` rules name."""
    checked_names: frozenset[str] = frozenset()
    """The names that those rules read at any depth, by themselves or through `let`."""
    untrimmed_fields: frozenset[str] = frozenset()
    """Those of `fields` that are named by an expression without `trim`."""
    group_fields: frozenset[str] = frozenset()
    needs_file: bool = False
    """Whether the mapping may read the variable `file`."""
    allows_no_records: bool = False
    """Whether `cases` may find nothing in a file, as that of one among several operations may."""
    look_around: Callable[[Path, Picked], None] = lambda _file, _picked: None
    """A reader of documents calls it, so that what lies beside the records is accounted for."""
    latest: tuple[Snapshot, Any] | None = None

    def doubt_layout(self, snapshot: Snapshot, line: int, why: str) -> None:
        """The file seems to be split into records wrongly at this line."""
        self.account.doubt("layout", snapshot.relative, f"{snapshot.file}, line {line}", why)

    def parsed(self, snapshot: Snapshot, parse: Callable[[], T]) -> T:
        """Operations that pick different records from a file all see one parse of it."""
        if not self.allows_no_records:
            return parse()
        if not self.latest or self.latest[0] is not snapshot:
            self.latest = snapshot, parse()
        return self.latest[1]


class Records(Struct):
    """Consecutive records of one group."""

    origin: Origin
    values: list[Any]
    anchors: Sequence[Any]
    """For each record, its line, or what `origin` can find its line by."""
    scope: dict[str, Any] = field(default_factory=dict[str, Any])
    """The variables that expressions see beside `case`."""
    first_index: int = 0
    keys: list[str] | None = None
    """The records' names, where they are the members of an object."""

    def variables_of(self, index: int) -> dict[str, Any]:
        named = {"key": self.keys[index]} if self.keys else {}
        return {"case": self.values[index], "index": self.first_index + index, **named}


def anchors_of(values: list[Any]) -> list[Any]:
    """Parsed records are their own anchors, but a bare integer would pass for a line number."""
    return [None if type(value) is int else value for value in values]


class Reader(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A way of reading files. A subclass's fields are the config keys that only it takes."""

    description: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]] = ("",)
    """The endings of the files that it takes from a folder."""
    is_mapped: ClassVar[bool] = True
    """Whether its records need a mapping to become vectors."""
    takes_any_file: ClassVar[bool] = False
    """Whether it takes even a README from a folder."""
    field_types: ClassVar[tuple[type, ...]] = ()
    """The types of a record's fields, where the format has only some."""
    is_markup: ClassVar[bool] = False
    """Whether its records are elements, with the members `#text` and `#xml`."""
    includes_files: ClassVar[bool] = False
    """Whether a file can name others, which are then read with it."""

    def records(self, snapshot: Snapshot, reading: Reading) -> Iterator[Records]:
        raise NotImplementedError

    def reads(self, group: Reads, tracer: Tracer, language: Language) -> tuple[Reads, Reads]:
        """What picking the records reads of a document, and of each record.

        `group` is what the mapping reads of a group.
        """
        return NOTHING, NOTHING

    def parts_of(self, snapshot: Snapshot, reading: Reading) -> Iterable[Path]:
        """The files whose records come with this one's, and so are not read again."""
        return ()

    def gives_bytes(self) -> bool:
        """Whether a record can hold something that JSON cannot."""
        return False

    def field_name(self, written: str) -> str:
        """The name that records have for a field that an expression writes in this way."""
        return written

    @property
    def pairing(self) -> Pairing | None:
        """How a file's name gives that of another file, which is read together with it."""
        return None

    def may_expand(self, snapshot: Snapshot) -> bool:
        """Whether a record can be larger than its file."""
        return False
