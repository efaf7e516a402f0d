"""Which Python runs the user's Python code."""

import os
import site
import sys
from collections.abc import Mapping
from pathlib import Path

from ...base.paths import absolute

INTERPRETER_VARIABLE = "VECRUN_INTERPRETER"


def find_python(project: Path | None) -> str:
    """`VECRUN_INTERPRETER`, the active virtual environment, the project's, or else this Python.

    A program that calls vecrun has chosen its environment already, and passes no `project`.
    """
    if named := os.environ.get(INTERPRETER_VARIABLE):
        return named if Path(named).name == named else str(absolute(named))
    environment = project and _environment_of(project)
    if not environment or os.path.realpath(environment) == os.path.realpath(sys.prefix):
        return sys.executable
    # An environment that has lost its Python is an error, for vecrun's own may have the library.
    places = ("Scripts/python.exe", "python.exe") if os.name == "nt" else ("bin/python",)
    files = [absolute(environment / place) for place in places]
    return str(next(filter(Path.exists, files), files[0]))


def _environment_of(project: Path) -> Path | None:
    # conda activates its base environment in every shell, which says nothing of this project.
    conda = os.environ.get("CONDA_DEFAULT_ENV") != "base" and os.environ.get("CONDA_PREFIX")
    if active := os.environ.get("VIRTUAL_ENV") or conda:
        return Path(active)
    # A config is often kept in a sub-folder of its repository, and the environment at the top.
    folders = [project, *absolute(project).parents]
    top = next((n for n, folder in enumerate(folders) if (folder / ".git").exists()), 0)
    for folder in folders[: top + 1]:
        if (hidden := folder / ".venv").is_dir() or hidden.is_symlink():
            return hidden
        if (folder / "venv/pyvenv.cfg").exists():
            return folder / "venv"
    return None


def own_package_folders() -> list[str]:
    """Where vecrun's own Python has its installed packages."""
    return [*site.getsitepackages(), *[site.getusersitepackages()] * bool(site.ENABLE_USER_SITE)]


def variables_to_import_vecrun(environment: Mapping[str, str], python: str) -> dict[str, str]:
    """What to add to a child's variables, so that `import vecrun.envelope` works in any Python."""
    if python == sys.executable:
        return {}
    folders = [environment.get("PYTHONPATH"), str(Path(__file__).with_name("importable"))]
    return {
        "PYTHONPATH": os.pathsep.join(filter(None, folders)),
        "VECRUN_PACKAGES": os.pathsep.join(own_package_folders()),
    }
