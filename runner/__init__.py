"""vecrun's public Python API. Every other name in the package is private."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..adapters.spec import Implementation
    from ..base.errors import VecrunError
    from ..reporter.report import Report, Result
    from ..vectors.keys import Key
    from ..vectors.profile import Draft, Profile
    from .api import run

__version__ = "1.0.0"
__all__ = ["Draft", "Implementation", "Key", "Profile", "Report", "Result", "VecrunError", "run"]

_HOMES = {
    "Draft": "..vectors.profile",
    "Implementation": "..adapters.spec",
    "Key": "..vectors.keys",
    "Profile": "..vectors.profile",
    "Report": "..reporter.report",
    "Result": "..reporter.report",
    "VecrunError": "..base.errors",
    "run": ".api",
}


def __getattr__(name: str) -> Any:
    # Lazy, because every pytest run imports this package for the plugin.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name], __name__), name)
