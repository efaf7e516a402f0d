"""Presets: mappings kept in a file, under a format's name."""

from pathlib import Path
from typing import Any

from msgspec import Struct, field

from ...base.errors import VecrunError, listing, suggest
from ...base.limits import Limits
from ...base.paths import expand_variables
from ...base.shapes import convert, read_toml
from ...base.snapshot import Snapshot
from ...base.values import is_object
from ..readers import READERS, mapping_hint, reader_for
from ..spec import MAPPING_KEYS, SuiteSpec

_PACKAGED = Path(__file__).parent


class About(Struct, forbid_unknown_fields=True):
    """A preset's `[preset]` table."""

    description: str = ""
    looks_like: str | None = None
    """An expression over `file` and `name` that holds for files of this format."""
    choices: dict[str, list[Any]] = field(default_factory=dict[str, list[Any]])
    """The values that an option, or each member of an option that is a table, may take."""


def packaged_presets() -> dict[str, About]:
    return {path.stem: _read(path)[1] for path in sorted(_PACKAGED.glob("*.toml"))}


def _read(path: Path) -> tuple[dict[str, Any], About]:
    snapshot = Snapshot(path, Limits())
    table = read_toml(snapshot)
    about = convert(table.pop("preset", {}), About, f"{snapshot.label}, [preset]")
    convert({"path": "."} | table, SuiteSpec, snapshot.label)
    return table, about


def resolve_spec(table: dict[str, Any], project: Path, place: str) -> SuiteSpec:
    """A suite's table with its preset filled in, so that `format` names a reader."""
    spec = convert(table, SuiteSpec, place)
    followed: list[Path] = []
    while spec.format not in READERS:
        path = _preset_path(spec.format, project, place)
        if path in followed:
            raise VecrunError(f'{place}: the preset "{spec.format}" builds on itself')
        followed.append(path)
        preset, about = _read(path)
        options = _options(preset.get("options", {}), spec, about, place)
        table = preset | table | {"format": preset.get("format", "native"), "options": options}
        spec = convert(table, SuiteSpec, place)
        project = path.parent
    _refuse_idle_keys(spec, place)
    return spec


def _preset_path(name: str, project: Path, place: str) -> Path:
    if name.endswith(".toml"):
        return project / expand_variables(name)
    if not (path := _PACKAGED / f"{name}.toml").is_file():
        hint = suggest(name, [*READERS, *packaged_presets()])
        raise VecrunError(f'{place}: there is no format "{name}"', hint)
    return path


def _options(defaults: dict[str, Any], spec: SuiteSpec, about: About, place: str) -> dict[str, Any]:
    for name, value in spec.options.items():
        if name not in defaults:
            message = f'{place}: the format "{spec.format}" has no option "{name}"'
            raise VecrunError(message, suggest(name, defaults))
        for chosen in value.values() if is_object(value) else [value]:
            if name in about.choices and chosen not in about.choices[name]:
                hint = f"it takes {listing(map(repr, about.choices[name]))}"
                raise VecrunError(f'{place}: the option "{name}" cannot be {chosen!r}', hint)
    return defaults | spec.options


def _refuse_idle_keys(spec: SuiteSpec, place: str) -> None:
    idle = {key for reader in READERS.values() for key in reader.keys}
    idle -= set(READERS[spec.format].keys)
    if spec.format == "native":
        idle |= {*MAPPING_KEYS, "options"}
    for key in sorted(idle):
        if getattr(spec, key):
            message = f'{place}: the format "{spec.format}" does not take "{key}"'
            raise VecrunError(message, "`vecrun formats` lists what `format` can be")


def guess_format(snapshot: Snapshot, document: Any) -> str:
    """A hint that names the format that a file looks like."""
    from ..mapping.expressions import Expression

    for name, about in packaged_presets().items():
        scope = {"file": document, "name": snapshot.relative}
        if about.looks_like and Expression(about.looks_like, scope).evaluate(scope) is True:
            return f'it looks like {name}: pass --format {name}, or set format = "{name}"'
    if is_object(document) and "vectors" in document:
        return 'add that member; for a file of another kind, set format = "json" and map its fields'
    if is_object(document) and str(document.get("schema")).startswith("vecrun."):
        return "it looks like a report of vecrun's: keep reports outside the suite's folder"
    return mapping_hint(reader_for(snapshot.path.name))
