"""`vecrun init` and `vecrun add`."""

import itertools
import os
import re
from pathlib import Path

import click

from ...authoring.config_text import ConfigText
from ...authoring.replacement import Journal, Replacement
from ...base.command_lines import IS_POSIX_SHELL, quoted
from ...base.errors import VecrunError, listing
from ...base.jsontext import builtins
from ...base.paths import absolute, label_of
from ...base.toml_text import toml_value
from ..console import say
from ..project.config import find_config
from ..project.opening import Project
from ..setup.catalogue import Preset
from ..setup.starting import LANGUAGES, STARTERS, Adapter
from .flags import config_flag
from .printing import say_written
from .rerun import unlike_a_flag

_language_flag = click.option(
    "--language",
    type=click.Choice(list(LANGUAGES), case_sensitive=False),
    default="python",
    show_default=True,
    help="The adapter's language.",
)


@click.command()
@click.argument("folder", default=".", type=click.Path(path_type=Path, readable=False))
@_language_flag
def init(folder: Path, language: str) -> int:
    """Write a config, sample vectors and an adapter that passes them.

    It overwrites nothing. FOLDER defaults to the current folder.

    \b
    Example:
      vecrun init conformance --language node
    """
    adapter = Adapter(language, folder)
    tables = f'[suites.ports]\npath = "ports.json"\n\n[implementations.mine]\n{adapter.keys()}'
    files = {
        folder / "vecrun.toml": tables.encode(),
        folder / "ports.json": (STARTERS / "ports.json").read_bytes(),
        **adapter.files(),
    }
    hint = "name another folder, as in `vecrun init conformance`"
    if os.path.lexists(folder) and not folder.is_dir():
        raise VecrunError(f"{folder} is not a folder", hint)
    for file in files:
        if os.path.lexists(file):
            raise VecrunError(f"{file} already exists, so nothing was written", hint)
    if find_config(folder.absolute()) == folder.absolute() / "pyproject.toml":
        message = f"{folder / 'pyproject.toml'} has [tool.vecrun], and a folder has one config"
        raise VecrunError(message, hint)
    created = Replacement()  # All or none, because a second try would refuse any that were left.
    for file, content in files.items():
        created.add(file, None, content)
    created.carry_out(Journal(folder))
    steps = [f"cd {quoted(unlike_a_flag(str(folder)))}"] * (not folder.samefile(".")) + [
        "vecrun run"
    ]
    # Windows PowerShell has no `&&`.
    commands = (" && " if IS_POSIX_SHELL else "\nnext: ").join(steps)
    say("\n".join([*(f"wrote {file}" for file in files), "", f"next: {commands}"]))
    return 0


@click.command()
@click.argument("name")
@_language_flag
@config_flag
def add(name: str, language: str, config: Path | None) -> int:
    """Add a public suite to the config, and write an adapter for it.

    NAME is one of the suites that `vecrun formats` lists. Without a config, this makes one. If no
    implementation is set to run the suite, it also writes an adapter, which fails until you fill it
    in.

    \b
    Example:
      vecrun add commonmark
    """
    is_new = config is not None and not os.path.lexists(config)
    project = Project(None if is_new else config, discover=not is_new)
    path = absolute(config or (project.snapshot.path if project.snapshot else "vecrun.toml"))
    preset = Preset.named(name, project)
    text = ConfigText(path, project.snapshot)
    if preset.name in project.specs:
        message = f'{label_of(path)} has a suite "{preset.name}" already, so nothing was written'
        raise VecrunError(message, "`vecrun update` moves it to a newer commit")
    text.add_table("suites", preset.name, _suite_keys(preset, path.parent))
    files, steps = Replacement(), list[str]()
    if takers := [n for n, spec in project.implementations.items() if spec.takes(preset.name)]:
        steps.append(
            f"the suite goes to {listing(takers)}; `vecrun formats {name}` says what it asks"
        )
    else:
        adapter = _new_adapter(language, path.parent, preset, project)
        keys = f"{adapter.keys()}suites = {toml_value([preset.name])}\n"
        text.add_table("implementations", adapter.name, keys)
        for file, content in adapter.files().items():
            files.add(file, None, content)
        steps.append(f"every vector fails until you fill in {label_of(next(iter(files.files)))}")
    files.add(path, *text.contents())
    files.carry_out(Journal(path.parent))
    words = ["vecrun", "run", *(["--config", str(config)] if config else [])]
    words += ["--suite", preset.name] * bool(project.specs)
    say_written(
        files.lines(), "\n".join(["", *steps, f"next: {' '.join(map(quoted, words))}"]), True
    )
    return 0


def _suite_keys(preset: Preset, folder: Path) -> str:
    format, spec = preset.format, preset.spec
    if format.endswith(".toml"):
        format = Path(os.path.relpath(format, folder)).as_posix()
    lines = f"format = {toml_value(format)}\n"
    if not spec.source:
        raise VecrunError(
            f'the preset "{preset.name}" has no source, so only you can say where its files are',
            f'add to the config:\n[suites.{preset.name}]\n{lines}path = "..."',
        )
    lines += "".join(f"source.{k} = {toml_value(v)}\n" for k, v in builtins(spec.source).items())
    return lines + (f"count = {spec.count}\n" if spec.count else "")


def _new_adapter(language: str, folder: Path, preset: Preset, project: Project) -> Adapter:
    """One whose name and files are free."""
    word = re.sub(r"[^A-Za-z0-9]+", "_", preset.name)
    endings = itertools.chain([""], (f"_{number}" for number in itertools.count(2)))
    for stem in itertools.chain(["adapter"], (f"adapter_{word}{ending}" for ending in endings)):
        name = "mine" + stem.removeprefix("adapter")
        adapter = Adapter(language, folder, name, stem, preset)
        places = (folder / Path(file).parts[0] for file in adapter.file_names)
        if name not in project.implementations and not any(map(os.path.lexists, places)):
            return adapter
    raise AssertionError("the names never run out")
