"""`Implementation`, by which a caller of the API describes an implementation of any kind."""

from typing import TYPE_CHECKING, Any

from msgspec import structs

from ..adapters.kinds import KINDS, why_no_kind_fits
from ..adapters.kinds.interface import ImplementationSpec
from ..base.shapes import joined

if TYPE_CHECKING:

    class _KeysOfEveryKind:
        def __init__(self, **keys: Any) -> None: ...

        def __getattr__(self, key: str) -> Any: ...

else:
    _KeysOfEveryKind = joined("_KeysOfEveryKind", ImplementationSpec, KINDS.values())


class Implementation(_KeysOfEveryKind):
    """How to reach an implementation. Its keywords are the keys of docs/implementations.md."""

    def __post_init__(self) -> None:
        every: Any = self
        stated = {key: v for key, v in structs.asdict(every).items() if v is not None}
        if fault := why_no_kind_fits(stated):
            raise ValueError(fault)
        next(kind for name, kind in KINDS.items() if name in stated)(**stated)
