"""Finding the functions and the exceptions that the config names in the user's module."""

from __future__ import annotations

import builtins
import importlib
import os
import sys
from types import BuiltinFunctionType, FunctionType, ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def find_exception(name: str, module: Any) -> type:
    first, *rest = name.split(".")
    found: Any = getattr(module, first, None) or getattr(builtins, first, None)
    for step in rest:
        found = getattr(found, step, None)
    if found is None and rest:
        try:
            found = getattr(importlib.import_module(name.rpartition(".")[0]), rest[-1], None)
        except (ImportError, ValueError):
            found = sys.modules.get(first)  # The last steps may be classes, not modules.
            for step in rest:
                found = getattr(found, step, None)
    if not (isinstance(found, type) and issubclass(found, BaseException)):
        sys.exit(
            f'"{name}" is not an exception class; name it with its module: json.JSONDecodeError'
        )
    return found


def find_function(name: str, module: Any, where: str) -> Callable[..., Any]:
    found: Any = module
    for step in name.split("."):
        found = getattr(found, step, None)
    if not callable(found):
        sys.exit(f'{os.path.basename(where)} has no function "{name}"')
    return found


def operations_of(module: Any, configured: list[str] | None, where: str) -> list[str]:
    """The names of the functions that a suite may call."""
    members: dict[str, Any] = module.__dict__
    stated: Any = members.get("operations") if configured is None else configured
    if stated is not None and not isinstance(stated, (FunctionType, ModuleType)):
        is_a_list = stated.__class__ in (list, tuple, set, frozenset)
        if not (is_a_list and all(isinstance(name, str) for name in stated)):
            sys.exit(f"`operations` in {os.path.basename(where)} is not a list of names")
        return sorted(name.replace("-", "_") for name in stated)
    if "__all__" in members:
        return sorted(name for name in members["__all__"] if callable(getattr(module, name, None)))
    public = (name for name in members if not name.startswith("_"))
    return sorted(name for name in public if is_function_of(module, members[name]))


def is_function_of(module: Any, value: Any) -> bool:
    """Whether the module itself defines the function, or the one that a decorator wrapped."""
    for _ in range(100):  # Some objects answer to every attribute.
        # Its `__module__` would not tell, as an adapter may be named like what it imports.
        if isinstance(value, FunctionType) and value.__globals__ is vars(module):
            return True
        if isinstance(value, BuiltinFunctionType):
            return value.__self__ is module
        if not callable(value):
            break
        value = getattr(value, "__wrapped__", None)
    return False
