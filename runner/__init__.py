"""vecrun's public Python API. Every other name in the package is private."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ..base.errors import VecrunError
    from ..reporter.report import Report
    from ..reporter.results import Result
    from ..vectors.keys import Key
    from ..vectors.profile import Draft, Profile
    from .api import Implementation, run

__version__ = "2.0.0"
__all__ = ["Draft", "Implementation", "Key", "Profile", "Report", "Result", "VecrunError", "run"]

_HOMES = {
    "Draft": "..vectors.profile",
    "Implementation": ".api",
    "Key": "..vectors.keys",
    "Profile": "..vectors.profile",
    "Report": "..reporter.report",
    "Result": "..reporter.results",
    "VecrunError": "..base.errors",
    "run": ".api",
}


def __getattr__(name: str) -> Any:
    # The names are imported late, because every pytest run imports this package for the plugin.
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(_HOMES[name], __name__), name)
