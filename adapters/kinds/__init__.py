"""The kinds of implementation. Each is a subclass of `ImplementationSpec`, with a row here."""

from collections.abc import Collection
from typing import Any

from ...base.errors import VecrunError
from ...base.shapes import convert, joined
from ...base.table import Table
from ...base.values import is_object
from .interface import ImplementationSpec

KINDS: Table[type[ImplementationSpec]] = Table.of_modules(
    "kind",
    __package__,
    {
        "python": "python:PythonSpec",
        "stream": "stream:StreamSpec",
        "exec": "exec:ExecSpec",
        "http": "http.spec:HttpSpec",
    },
)


def read_spec(table: Any, place: str) -> ImplementationSpec:
    """Read an implementation's table of the config, as the spec of the kind that it names."""
    known = {key for kind in KINDS.values() for key in kind.__struct_fields__}
    stated: Any = table
    if is_object(table):  # A caller of the API may give None for a key that it does not use.
        stated = {k: v for k, v in table.items() if v is not None or k not in known}
    kinds = [kind for key, kind in KINDS.items() if is_object(stated) and key in stated]
    if len(kinds) == 1 and stated.keys() <= set(kinds[0].__struct_fields__):
        return convert(stated, kinds[0], place)
    convert(
        stated, joined("Implementation", ImplementationSpec, KINDS.values()), place
    )  # This finds a misspelt key.
    raise VecrunError(f"{place}: {why_no_kind_fits(stated)}")


def why_no_kind_fits(keys: Collection[str]) -> str | None:
    named = [name for name in KINDS if name in keys]
    if len(named) != 1:
        *others, last = (f"`{name}`" for name in KINDS)
        return f"an implementation has exactly one of {', '.join(others)} and {last}"
    for name, kind in KINDS.items():
        for key in keys:
            if key in kind.__struct_fields__ and key not in KINDS[named[0]].__struct_fields__:
                return f"`{key}` is only for a `{name}` implementation"
    return None
