"""Fields that a mapping reads and that no record has. A part of a suite may well lack some."""

from ...base.account import Account
from ...base.errors import listing
from ...base.values import is_object
from ..readers.interface import Records
from .expressions import Expression


class AbsentFields:
    def __init__(self, expressions: list[Expression]) -> None:
        self._absent = {field for each in expressions for field in each.fields}
        self._lacks_pair = any("pair" in each.variables for each in expressions)

    def look_at(self, records: Records) -> None:
        self._lacks_pair = self._lacks_pair and "pair" not in records.scope
        owners = {"case": records.values, "group": [records.scope.get("group")]}
        self._absent -= {
            (variable, name)
            for variable, name in self._absent
            if any(is_object(owner) and name in owner for owner in owners[variable])
        }

    def tell(self, account: Account) -> None:
        reads = f'suite "{account.suite}": the mapping reads'
        for variable, owner in (("case", "record"), ("group", "group")):
            if names := sorted(f'"{name}"' for v, name in self._absent if v == variable):
                account.note(f"{reads} {listing(names)}, which no {owner} has")
        if self._lacks_pair:
            account.note(f"{reads} `pair`, but no file has one")
