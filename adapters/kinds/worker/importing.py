"""Importing the user's modules apart from Python's own, and finding what the config names."""

from __future__ import annotations

import builtins
import importlib
import os
import re
import sys
from importlib.machinery import (
    BuiltinImporter,
    FrozenImporter,
    ModuleSpec,
    PathFinder,
    SourceFileLoader,
)
from types import BuiltinFunctionType, FunctionType, ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from types import CodeType
    from typing import Any

    CodeOf = Callable[[str, str], CodeType]
    """Gives the code of a module, from its name and its file."""

_OWN_PATH = list(sys.path)
_FINDERS = (BuiltinImporter, FrozenImporter, PathFinder)
# Much of Python needs these, and many projects have an unrelated file with such a name.
_FOUNDATIONS = {
    *("collections", "contextlib", "copyreg", "enum", "functools", "importlib", "keyword"),
    *("operator", "reprlib", "types", "warnings"),
}
_displaced: dict[str, Any] = {}


def own_import(name: str) -> Any:
    """The user's folder may hold a token.py, or the like, which must not stand in for Python's."""
    users_path, sys.path = sys.path, _OWN_PATH
    users_modules = {each: sys.modules[each] for each in _displaced if each in sys.modules}
    sys.modules.update(_displaced)
    try:
        return importlib.import_module(name)
    finally:
        sys.path = users_path
        for each in _displaced:
            del sys.modules[each]
        sys.modules.update(users_modules)


def folders_for(settings: dict[str, Any]) -> list[str]:
    """Where the user's modules are looked for, in order. They start in the working folder."""
    where = settings["target"].rpartition(":")[0]
    return [os.path.dirname(where)] * where.endswith(".py") + settings["path"]


def hidden_modules(folders: list[str], target: str) -> list[str]:
    """The modules in `folders` that an import would miss, as a namesake is imported already."""
    hidden: list[str] = []
    for name in sys.modules.keys() & _names_in(f for f in folders if f not in _OWN_PATH):
        loaded = getattr(sys.modules[name], "__spec__", None)
        if name == "__main__" or not (loaded and loaded.has_location):
            continue
        found = PathFinder.find_spec(name, folders)
        if not (found and found.origin) or found.origin == loaded.origin:
            continue
        where = target.rpartition(":")[0]
        is_named = not where.endswith(".py") and where.partition(".")[0] == name
        if is_named or (found.origin != where and _is_a_replacement(name, found.origin)):
            hidden.append(name)
    return hidden


def _names_in(folders: Iterable[str]) -> set[str]:
    names: set[str] = set()
    for folder in folders:
        try:
            names.update(entry.partition(".")[0] for entry in os.listdir(folder))
        except OSError:
            continue
    return names


def _is_a_replacement(name: str, file: str) -> bool:
    """A json.py that imports json is an adapter for that library, and no replacement of it."""
    if name in _FOUNDATIONS:
        return False
    if os.path.basename(file) != f"{name}.py":
        return True
    with open(file, encoding="utf-8", errors="replace") as source:
        return not re.search(rf"(?m)^\s*(from |import ([\w.]+, *)*){name}\b", source.read())


def put_first(folders: list[str], target: str) -> None:
    """Let the user's modules win, even over those that this process has imported for itself."""
    hidden = hidden_modules(folders, target)
    for name in [name for name in sys.modules if name.partition(".")[0] in hidden]:
        _displaced[name] = sys.modules.pop(name)
    sys.path[:0] = folders


def load_module(name: str, code_of: CodeOf | None = None) -> Any:
    if not name.endswith(".py"):
        return importlib.import_module(name)
    # importlib.util would do this too, but importing it takes longer than all of the worker.
    stem = os.path.basename(name)[:-3]
    module: Any = ModuleType(stem)
    module.__file__, module.__package__ = name, stem.rpartition(".")[0]
    module.__loader__ = SourceFileLoader(stem, name)
    module.__spec__ = ModuleSpec(stem, module.__loader__, origin=name)
    module.__spec__.has_location = True
    # A file named like the library that it adapts must not stand in for that library.
    if stem not in sys.modules:
        specs = (finder.find_spec(stem.partition(".")[0], None) for finder in _FINDERS)
        if next((spec.origin for spec in specs if spec), None) == name:
            sys.modules[stem] = module
    exec((code_of or _compiled)(stem, name), module.__dict__)
    return module


def _compiled(_module: str, file: str) -> CodeType:
    """Cached bytecode would miss an edit that keeps the size and is made within a second."""
    with open(file, "rb") as source:
        return compile(source.read(), file, "exec", dont_inherit=True)


def list_modules(file: str | None, adapter: Any) -> None:
    """Add the file of each imported module to `file`. Python's own go with its executable."""
    if not file:
        return
    modules = {**sys.modules, adapter.__name__: adapter}
    files = {
        name: getattr(module, "__dict__", {}).get("__file__") for name, module in modules.items()
    }
    own = os.path.dirname(os.__file__) + os.sep
    listed = {
        name: path
        for name, path in files.items()
        # The finder of an editable install holds the path of its checkout.
        if isinstance(path, str) and not name.startswith("__editable__")
        if "-packages" in path or not path.startswith(own)
    }
    with open(file, "ab", buffering=0) as stream:
        stream.write(own_import("json").dumps(listed).encode() + b"\n")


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
    return sorted(name for name in public if _is_function_of(module, members[name]))


def _is_function_of(module: Any, value: Any) -> bool:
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
