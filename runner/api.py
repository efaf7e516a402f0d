"""`run` and `Implementation`, by which a caller in Python makes a run."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import structs

from ..adapters.kinds import KINDS, read_spec, why_no_kind_fits
from ..adapters.kinds.interface import ImplementationSpec
from ..base.errors import VecrunError
from ..base.limits import restoring_host_limits
from ..base.shapes import joined
from ..base.values import as_list
from ..reporter.conclusion import conclude
from ..reporter.report import Report
from ..reporter.selection import Selection
from .project.opening import Project
from .running.plan import Options, Plan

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


PathLike = str | os.PathLike[str]
Supplied = Implementation | Callable[..., Any] | ModuleType | Mapping[str, Any]
_CODE: Any = (Callable, ModuleType)


@restoring_host_limits
def run(
    *paths: PathLike,
    config: PathLike | None = None,
    format: str | None = None,
    implementations: Mapping[str, Supplied] | None = None,
    registry: bool | Sequence[str] | None = None,
    suites: Sequence[str] = (),
    only: Sequence[str] = (),
    tags: Sequence[str] = (),
    gaps: PathLike | None = None,
    strict: bool | None = None,
    allow_gaps: bool = False,
    timeout: float | None = None,
    jobs: int | None = None,
) -> Report:
    """Run the suites at `paths`, or the config's, and return the report.

    The implementations are the config's (`registry` can name some of them) or the caller's own:
    each an `Implementation`, an importable function, a module whose functions are operations, or
    a dict of the config's keys in which `python` may be such a function or module. To test one's
    own on the suites of a config that has implementations too, pass `registry=False`.

    Raises VecrunError where the run cannot be made. Failures are in the report.
    """
    if os.environ.get("VECRUN_IMPORTING"):
        hint = 'call run() only under `if __name__ == "__main__":`'
        raise VecrunError("run() was called while its own implementation was being imported", hint)
    own = implementations is not None
    project = Project(Path(config) if config else None, discover=not (own and paths))
    if own and (registry or (registry is None and project.implementations)):
        raise VecrunError(
            "implementations come both from the registry and from the caller",
            "leave out `implementations`, or pass registry=False to set the config's aside",
            code="VERIFIER_WIRING_AMBIGUOUS",
        )
    if registry is False and not own:
        raise VecrunError("registry=False leaves nothing to test", "pass `implementations`")
    named = [] if registry is None or isinstance(registry, bool) else as_list(registry)
    options = Options(
        paths=[os.fspath(path) for path in paths],
        format=format,
        selection=Selection(as_list(suites), named, as_list(only), as_list(tags)),
        implementations={n: _spec(n, s) for n, s in implementations.items()} if own else None,
        caller_supplied=own,
        is_embedded=True,
        import_path=tuple(str(Path(entry).absolute()) for entry in sys.path) if own else (),
        given_as_code=[n for n, s in (implementations or {}).items() if _code_in(s) is not None],
        gaps=Path(gaps) if gaps else None,
        strict=strict,
        allow_gaps=allow_gaps,
        timeout=timeout,
        jobs=jobs,
    )
    return conclude(Plan(project, options).perform())


def _spec(name: str, supplied: Supplied) -> ImplementationSpec:
    place = f'implementation "{name}"'
    table: Any = msgspec.to_builtins(supplied) if isinstance(supplied, Implementation) else supplied
    if (code := _code_in(table)) is not None:
        keys: Any = {} if code is table else table
        table = {**keys, "python": _target(code, place)}
    return read_spec(dict(table) if isinstance(table, Mapping) else table, place)  # pyright: ignore[reportUnknownArgumentType]


def _code_in(supplied: Any) -> Any:
    """The function or the module, if the caller gave one and not its name."""
    if isinstance(supplied, _CODE):
        return supplied
    code = supplied.get("python") if hasattr(supplied, "get") else None
    return code if isinstance(code, _CODE) else None


def _target(function: Any, place: str) -> str:
    """The value of `python` by which another process can import this function or module."""
    if isinstance(function, ModuleType):
        is_imported = sys.modules.get(function.__name__) is function
        return _name_of(function, place) if is_imported else str(getattr(function, "__file__", ""))
    module = sys.modules.get(getattr(function, "__module__", None) or "")
    name = getattr(function, "__qualname__", "")
    found: Any = module
    for step in name.split("."):
        found = getattr(found, step, None)
    file = getattr(module, "__file__", None)
    if module is None or found != function or (module.__name__ == "__main__" and not file):
        raise VecrunError(
            f"{place}: {name or 'it'} cannot be imported, so it cannot run in another process",
            "a closure or a lambda will not do: define the function at a module's top level",
        )
    return f"{_name_of(module, place)}:{name}"


def _name_of(module: ModuleType, place: str) -> str:
    # A script or a pytest test module cannot be imported by its name, so its file is used.
    by_file = module.__name__ == "__main__" or "@pytest_ar" in vars(module)
    file = getattr(module, "__file__", None)
    if not by_file and (namesake := _namesake_of(module)):
        if "." in module.__name__ or hasattr(module, "__path__") or not str(file).endswith(".py"):
            raise VecrunError(
                f"{place}: another process would import {namesake} in place of {file}",
                "put the folder that holds its package first on sys.path",
            )
        by_file = True
    return (by_file and file) or module.__name__


def _namesake_of(module: ModuleType) -> str | None:
    """Another file that a fresh import of the module's package would find first, if any."""
    top = module.__name__.partition(".")[0]
    loaded = getattr(sys.modules.get(top), "__spec__", None)
    found = PathFinder.find_spec(top, [*sys.path, str(Path.cwd())])
    if not (loaded and loaded.has_location and found and found.origin):
        return None
    return (
        None if os.path.realpath(found.origin) == os.path.realpath(loaded.origin) else found.origin
    )
