"""The table in which parts of one sort, such as readers or comparators, are found by name."""

import importlib
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")


class Imported(NamedTuple):
    """A row whose module is imported only when the row is used, which keeps start-up short."""

    package: str | None
    target: str
    """Written "module:attribute"."""

    def load(self) -> Any:
        module, _, attribute = self.target.partition(":")
        return getattr(importlib.import_module(f".{module}", self.package), attribute)


class Table(Mapping[str, T]):
    def __init__(self, noun: str, rows: Mapping[str, T | Imported]) -> None:
        """`noun` names one row in messages, as in "reader"."""
        self.noun, self._rows = noun, rows

    @staticmethod
    def of_modules(noun: str, package: str | None, rows: dict[str, str]) -> "Table[Any]":
        return Table(noun, {name: Imported(package, target) for name, target in rows.items()})

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def __contains__(self, name: object) -> bool:
        return name in self._rows

    def __getitem__(self, name: str) -> T:
        row: Any = self._rows[name]
        return row.load() if type(row) is Imported else row
