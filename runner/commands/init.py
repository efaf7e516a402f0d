"""`vecrun init`."""

import contextlib
import json
import os
import shlex
from pathlib import Path

import click

from ...adapters.process.interpreter import other_active_environment
from ...base.errors import VecrunError
from ...base.paths import absolute
from ..config import find_config
from ..console import say
from .flags import unlike_a_flag

_STARTERS = Path(__file__).parent.parent / "starters"
_ADAPTERS = {
    "python": {"adapter.py": "adapter.py"},
    "node": {"adapter.mjs": "adapter.mjs"},
    "rust": {
        "adapter/Cargo.toml": "manifest.toml",
        "adapter/.gitignore": "gitignore",
        "adapter/src/main.rs": "main.rs",
        "adapter/src/json.rs": "json.rs",
    },
}


@click.command()
@click.argument("folder", default=".", type=click.Path(path_type=Path, readable=False))
@click.option(
    "--language",
    type=click.Choice(list(_ADAPTERS), case_sensitive=False),
    default="python",
    show_default=True,
    help="The adapter's language.",
)
def init(folder: Path, language: str) -> int:
    """Write a config, sample vectors and an adapter that passes them.

    It overwrites nothing. FOLDER is this one by default.

    \b
    Example:
      vecrun init conformance --language node
    """
    starters = {"vecrun.toml": ["config.toml", f"{language}.toml"], "ports.json": ["ports.json"]}
    starters |= {name: [starter] for name, starter in _ADAPTERS[language].items()}
    files = {
        folder / name: b"".join((_STARTERS / part).read_bytes() for part in parts)
        for name, parts in starters.items()
    }
    if language == "python" and (active := other_active_environment()):
        line = f"interpreter = {json.dumps(_python_of(active, folder), ensure_ascii=False)}"
        files[folder / "vecrun.toml"] += f"{line} # the Python that has your library\n".encode()
    hint = "name another folder, as in `vecrun init conformance`"
    for file in files:
        if os.path.lexists(file):
            raise VecrunError(f"{file} already exists, so nothing was written", hint)
    if find_config(folder.absolute()) == folder.absolute() / "pyproject.toml":
        message = f"{folder / 'pyproject.toml'} has [tool.vecrun], which a vecrun.toml would hide"
        raise VecrunError(message, hint)
    _create_all(files)
    enter = "" if folder.samefile(".") else f"cd {shlex.quote(unlike_a_flag(str(folder)))} && "
    say("\n".join([*(f"wrote {file}" for file in files), "", f"next: {enter}vecrun run"]))
    return 0


def _python_of(environment: Path, folder: Path) -> str:
    """An environment outside the project has a different path on each machine, so PATH finds it."""
    if not environment.is_relative_to(Path.cwd()) and not environment.is_relative_to(
        absolute(folder)
    ):
        return "python"
    python = environment / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    return Path(os.path.relpath(python, folder)).as_posix()


def _create_all(files: dict[Path, bytes]) -> None:
    """Create all of the files or none, because a second try would refuse any that were left."""
    with contextlib.ExitStack() as undo:
        for file, content in files.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            with file.open("xb") as stream:
                undo.callback(file.unlink)
                stream.write(content)
        undo.pop_all()
