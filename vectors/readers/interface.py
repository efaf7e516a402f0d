"""What a reader is, what it is told of its suite, and what it gives."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar

from msgspec import Struct, field

from ...base.account import Account
from ...base.limits import Limits
from ...base.snapshot import Snapshot
from ..mapping.expressions import Language
from ..model import Origin


class Reading(Struct, kw_only=True):
    """What a reader may need to know of its suite."""

    limits: Limits
    language: Language
    encoding: str | None
    options: Mapping[str, Any]
    account: Account
    """A reader tells it of all that it passes over."""
    other_readers: Callable[[Path], list["Reader"]]
    """The readers with which the config's other suites read a file."""
    companions: Mapping[Path, Snapshot]
    fields: frozenset[str] = frozenset()
    """The members of `case` that the mapping names."""
    checked_fields: frozenset[str] = frozenset()
    """Those of `fields` that its `expect` rules name."""
    group_fields: frozenset[str] = frozenset()
    names_read: frozenset[str] = frozenset()
    """The names that the mapping reads from the document or a group, at any depth."""
    needs_file: bool = False
    """Whether the mapping reads the variable `file`."""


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


class Reader(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """A way of reading files. A subclass's fields are the config keys that only it takes."""

    description: ClassVar[str]
    suffixes: ClassVar[tuple[str, ...]] = ("",)
    """The endings of the files that it takes from a folder."""
    is_mapped: ClassVar[bool] = True
    """Whether its records need a mapping to become vectors."""
    gives_bytes: ClassVar[bool] = False
    """Whether a record can hold something that JSON cannot."""
    field_types: ClassVar[tuple[type, ...]] = ()
    """The types of a record's fields, where the format has only some."""

    def records(self, snapshot: Snapshot, reading: Reading) -> Iterator[Records]:
        raise NotImplementedError

    def field_name(self, written: str) -> str:
        """The name that records have for a field that an expression writes in this way."""
        return written

    def companion_of(self, file: Path) -> Path | None:
        """Another file that is read together with this one."""
        return None

    def companions_near(self, folder: Path) -> Iterable[Path]:
        """The existing files that are named as a companion of some file of this folder would be."""
        return ()

    def why_absent(self, variable: str) -> str | None:
        """Why a record lacks a variable that this reader can give, if a setting explains it."""
        return None

    def may_expand(self, snapshot: Snapshot) -> bool:
        """Whether a record can be larger than its file."""
        return False
