"""The table in which parts of one sort, such as readers or comparators, are found by name."""

import importlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple, TypeVar

from .plugins import Plugin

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
    def __init__(
        self,
        noun: str,
        rows: Mapping[str, T | Imported],
        installed: Callable[[], Mapping[str, T]] = dict[str, Any],
    ) -> None:
        """`noun` names one row in messages, as in "reader".

        `installed` gives the rows of installed packages. Looking for those is slow, so it is done
        only for a name that `rows` lacks.
        """
        self.noun, self.own_rows, self._installed = noun, rows, installed

    @staticmethod
    def of_modules(noun: str, package: str | None, rows: dict[str, str]) -> "Table[Any]":
        return Table(noun, {name: Imported(package, target) for name, target in rows.items()})

    def extended(
        self, configured: Mapping[str, Plugin], installed: Callable[[], Mapping[str, Plugin]]
    ) -> "Table[T | Plugin]":
        """The config's name wins over any other, and a package cannot replace a built-in."""
        return Table[T | Plugin](self.noun, {**self.own_rows, **configured}, installed)

    def __iter__(self) -> Iterator[str]:
        return iter(dict.fromkeys([*self.own_rows, *self._installed()]))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __contains__(self, name: object) -> bool:
        return name in self.own_rows or name in self._installed()

    def __getitem__(self, name: str) -> T:
        row: Any = self.own_rows[name] if name in self.own_rows else self._installed()[name]
        return row.load() if type(row) is Imported else row

    def plugin(self, name: str) -> Plugin | None:
        """The plug-in of this name, even where a built-in has the name too."""
        row = self.own_rows.get(name)
        row = row if isinstance(row, Plugin) else self._installed().get(name)
        return row if isinstance(row, Plugin) else None
