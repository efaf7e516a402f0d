"""From a suite's table in the config to its spec: presets filled in, and the reader set up."""

from pathlib import Path
from typing import Any

from msgspec import Struct, structs

from ..base.errors import VecrunError, listing, suggest
from ..base.paths import absolute, expand_variables, fill, label_of
from ..base.plugins import Plugin
from ..base.shapes import convert, joined
from ..base.table import Table
from ..base.values import as_list, is_object
from .presets import PRESETS, About, preset_file, read_preset
from .readers import READERS
from .readers.interface import Reader
from .readers.plugin import PluginReader
from .spec import MAPPING_KEYS, Operation, SuiteKeys, SuiteSpec

# A suite that states one of these has other vectors than its preset has counted.
_CHOOSING_KEYS = (
    *("source", "path", "include", "exclude", "listed_in"),
    *("groups", "cases", "where", "each", "operations"),
)


class NoPath(VecrunError):
    """A suite has neither a `path` nor a `source`."""


def resolve_spec(
    table: dict[str, Any],
    project: Path,
    place: str,
    readers: Table[type[Reader] | Plugin],
    presets: Table[Path | Plugin],
) -> SuiteSpec:
    keys = _common_keys(table, place)
    own_keys, places, format = frozenset(table), dict.fromkeys(table, place), keys.format
    own_settled, followed = tuple(as_list(keys.settled)), list[Path]()
    from_presets: dict[str, Any] = {}
    while path := _preset_named(keys.format, project, place, readers, presets):
        if path in followed:
            raise VecrunError(f'{place}: the preset "{keys.format}" builds on itself')
        followed.append(path)
        preset, about = read_preset(path)
        settled = as_list(_common_keys(preset, label_of(path)).settled)
        options = _options(preset.get("options", {}), keys, about, place)
        if added := [
            glob for name, globs in about.includes.items() if options.get(name) for glob in globs
        ]:
            preset["include"] = as_list(preset.get("include")) + added
        if "source" in preset or "path" in preset or path in PRESETS.values():
            from_presets["preset_knows_its_files"] = True
        preset, aside = _with_its_location(preset, table, options, path.parent)
        from_presets = aside | ({"branch": about.branch} if about.branch else {}) | from_presets
        if about.reject_codes:
            from_presets.setdefault("preset_reject_codes", about.reject_codes)
        if about.description:
            # It names the format, because the files need not be those that the preset describes.
            described = (
                f"Format {Path(keys.format).name.removesuffix('.toml')}: {about.description}"
            )
            from_presets.setdefault("preset_description", described)
        table = preset | table | {"format": preset.get("format", "native"), "options": options}
        table["settled"] = settled + as_list(keys.settled)
        places = dict.fromkeys(preset, label_of(path)) | places
        keys, project = _common_keys(table, place), path.parent
        if path in PRESETS.values():  # The catalogue is written for the built-in readers.
            readers = READERS.extended({}, dict)
    reader = _reader(readers[keys.format], keys.format, table, places, place)
    _check_operations(keys, reader, place)
    if not (keys.path or keys.source):
        message = f'{place}: the key "path" is missing'
        raise NoPath(message, f'the format "{format}" has no source, so say where its files are')
    if keys.source and keys.generate:
        message = f"{place}: the files of a `source` are fetched, so nothing can `generate` them"
        raise VecrunError(message, "give the suite a `path` and no `source`")
    return SuiteSpec(
        **structs.asdict(keys),
        reader=reader,
        own_keys=own_keys,
        own_settled=own_settled,
        preset_files=tuple(followed),
        **from_presets,
    )


def _with_its_location(
    preset: dict[str, Any], suite: dict[str, Any], options: dict[str, Any], folder: Path
) -> tuple[dict[str, Any], dict[str, Any]]:
    """The preset with only as much of its `source`, `path` and `count` as holds for this suite.

    The second table has what the spec keeps of the rest.
    """
    preset, paths = dict(preset), [fill(path, options) for path in as_list(preset.get("path"))]
    if "source" in preset:
        is_whole = options == preset.get("options", {}) and suite.keys().isdisjoint(_CHOOSING_KEYS)
        if not is_whole:
            preset.pop("count", None)
        if "path" in suite:
            del preset["source"]
        elif (git := preset["source"].get("git", "")).startswith("."):
            preset["source"] = preset["source"] | {"git": str(absolute(folder / git))}
    if "path" in suite:
        # A suite's own globs start at the `path` that it states.
        may_be_a_clone = suite.keys().isdisjoint(("source", "include"))
        return preset, {"preset_path": tuple(paths)} if may_be_a_clone else {}
    if paths and not ("source" in preset or "source" in suite):
        paths = [str(folder / expand_variables(path)) for path in paths]
    return preset | ({"path": paths} if paths else {}), {}


def _check_operations(keys: SuiteKeys, reader: Reader, place: str) -> None:
    for name, operation in (keys.operations or {}).items():
        stated = [key for key in Operation.__struct_fields__ if getattr(operation, key)]
        of_any_format = {"match", "then"}
        idle = (
            {"cases"} - {*reader.__struct_fields__}
            if reader.is_mapped
            else {*stated} - of_any_format
        )
        for key in idle.intersection(stated):
            raise VecrunError(
                f'{place}, operation "{name}": the format "{keys.format}" does not take "{key}"'
            )


def _preset_named(
    format: str, project: Path, place: str, readers: Table[Any], presets: Table[Path | Plugin]
) -> Path | None:
    """The file of the preset that a format names, or None if it names a reader."""
    if format in readers.own_rows:
        return None
    if format.endswith(".toml"):
        return project / expand_variables(format)
    if format not in presets.own_rows and format in readers:
        return None
    if format not in presets:
        hint = suggest(format, [*readers, *presets])
        raise VecrunError(f'{place}: there is no format "{format}"', hint)
    return preset_file(presets[format])


def _common_keys(table: dict[str, Any], place: str) -> SuiteKeys:
    common = {key: value for key, value in table.items() if key in SuiteKeys.__struct_fields__}
    return convert(common, SuiteKeys, place)


def every_suite_key() -> type[Struct]:
    """One shape with the keys of all the built-in readers too, for hints and for the schema."""
    return joined("Suite", SuiteKeys, READERS.values())


def _options(defaults: dict[str, Any], spec: SuiteKeys, about: About, place: str) -> dict[str, Any]:
    for name, value in spec.options.items():
        if name not in defaults:
            message = f'{place}: the format "{spec.format}" has no option "{name}"'
            raise VecrunError(message, suggest(name, defaults))
        for chosen in value.values() if is_object(value) else [value]:
            if name in about.choices and chosen not in about.choices[name]:
                hint = f"it takes {listing(map(repr, about.choices[name]))}"
                raise VecrunError(f'{place}: the option "{name}" cannot be {chosen!r}', hint)
    return defaults | spec.options


def _reader(
    row: type[Reader] | Plugin,
    format: str,
    table: dict[str, Any],
    places: dict[str, str],
    place: str,
) -> Reader:
    """`places` says of each key whether the config or a preset's file states it."""
    kind = Reader if isinstance(row, Plugin) else row
    taken = {*SuiteKeys.__struct_fields__, *kind.__struct_fields__}
    if not kind.is_mapped:
        taken -= {*MAPPING_KEYS, "options"}
    for key in sorted(table.keys() - taken):
        convert({key: table[key]}, every_suite_key(), places.get(key, place))
        if table[key]:
            message = f'{place}: the format "{format}" does not take "{key}"'
            raise VecrunError(message, "`vecrun formats` lists what `format` can be")
    if isinstance(row, Plugin):
        return PluginReader(plugin=row)
    own = {key: table[key] for key in kind.__struct_fields__ if key in table}
    stated_in = {places[key] for key in own}
    return convert(own, kind, stated_in.pop() if len(stated_in) == 1 else place)
