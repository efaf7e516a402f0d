"""What the expressions of one suite have in common."""

from collections.abc import Callable
from typing import NamedTuple

from ...base.account import Account
from .functions import FUNCTIONS, Functions
from .joins import Joins
from .watch import Watch


class Language(NamedTuple):
    functions: Functions
    watch: Watch
    joins: Joins
    field_name: Callable[[str], str] = str
    """The name that records have for a field, where a reader lets an expression spell it freely."""

    @staticmethod
    def plain() -> "Language":
        """For an expression that belongs to no suite."""
        return Language(FUNCTIONS, Watch(Account(""), has_only_text=False), Joins())

    def unwatched(self) -> "Language":
        return self._replace(watch=Language.plain().watch)
