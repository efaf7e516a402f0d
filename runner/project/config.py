"""The config: `vecrun.toml`, or `[tool.vecrun]` in `pyproject.toml`."""

from pathlib import Path
from typing import Any

from msgspec import Struct, field

from ...base.errors import VecrunError
from ...base.limits import Limits
from ...base.paths import absolute, label_of
from ...base.shapes import convert, read_toml
from ...base.snapshot import Snapshot
from ...base.values import is_object, read_constant

CONFIG_NAMES = ("vecrun.toml", "pyproject.toml")
Tables = dict[str, dict[str, Any]]


class Config(Struct, forbid_unknown_fields=True):
    """The config's top level. Its named tables are checked later, so that errors can name them."""

    strict: bool = True
    """Whether a run fails on a doubt, a stale gap, a skip that the config does not declare, or a
    suite that no implementation runs. Every report says if it is off."""
    gaps: str | None = None
    """The path of the gaps file. Default: `known-gaps.toml`, if it exists."""
    allow_gaps: bool = False
    """If `true`, a run whose only failures are known gaps exits 0 and not 2."""
    limits: Limits = field(default_factory=Limits)
    """Bounds on the sizes of files, vectors and replies."""
    suites: Tables = field(default_factory=Tables)
    """The suites, each as a table `[suites.NAME]`."""
    implementations: Tables = field(default_factory=Tables)
    """What to test, each as a table `[implementations.NAME]`."""
    tolerances: Tables = field(default_factory=Tables)
    """Bounds for numbers that match rules can name, each as a table `[tolerances.NAME]`."""
    crosschecks: Tables = field(default_factory=Tables)
    """Programs to compare with each other, each set as a table `[crosschecks.NAME]`."""
    profiles: dict[str, str] = field(default_factory=dict[str, str])
    """Your plug-ins that finish a vector's input, as `NAME = "file.py:Class"`."""
    readers: dict[str, str] = field(default_factory=dict[str, str])
    """Your plug-ins that read a file format, as `NAME = "file.py:function"`."""
    comparators: dict[str, str] = field(default_factory=dict[str, str])
    """Your plug-ins that compare outputs, as `NAME = "file.py:function"`."""
    functions: dict[str, str] = field(default_factory=dict[str, str])
    """Your plug-ins that expressions can call, as `NAME = "file.py:function"`."""


def read_config(path: Path) -> tuple[Config, Snapshot]:
    snapshot = Snapshot(absolute(path), Limits())
    table: Any = read_toml(snapshot, read_constant)
    if path.name == "pyproject.toml":
        table = table["tool"].get("vecrun") if is_object(table.get("tool")) else None
        if table is None:
            raise VecrunError(f"{snapshot.label}: has no [tool.vecrun] table")
    for section in ("suites", "implementations", "tolerances", "crosschecks"):
        named = table.get(section) if is_object(table) else None
        for name, value in named.items() if is_object(named) else ():
            if not is_object(value):
                hint = f"each has a name: write [{section}.NAME], and `{name}` below it"
                raise VecrunError(f"{snapshot.label}: {section}.{name} is not a table", hint)
    return convert(table, Config, snapshot.label), snapshot


def find_config(start: Path) -> Path | None:
    """The nearest config, in this folder or above it, but not outside its repository."""
    for folder in (start, *start.parents):
        if (found := config_in(folder)) or (folder / ".git").exists():
            return found
    return None


def config_in(folder: Path) -> Path | None:
    own, pyproject = (folder / name for name in CONFIG_NAMES)
    found = [own] * own.is_file() + [pyproject] * _has_a_table_of_ours(pyproject)
    if found[1:]:
        raise VecrunError(
            f"{label_of(own)} and [tool.vecrun] in {label_of(pyproject)} are two configs",
            "move all into one of them, or name one with --config",
        )
    return next(iter(found), None)


def _has_a_table_of_ours(pyproject: Path) -> bool:
    if not (pyproject.is_file() and "vecrun" in (snapshot := Snapshot(pyproject, Limits())).text()):
        return False
    tools = read_toml(snapshot).get("tool")
    return is_object(tools) and "vecrun" in tools
