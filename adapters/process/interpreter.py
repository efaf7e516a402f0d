"""Which Python runs the user's Python code: `VECRUN_INTERPRETER`, or else vecrun's own."""

import os
import site
import sys
from collections.abc import Mapping
from pathlib import Path

from ...base.paths import absolute

INTERPRETER_VARIABLE = "VECRUN_INTERPRETER"


def default_interpreter() -> str:
    """A relative path starts in the current folder. A bare name is looked for on PATH."""
    named = os.environ.get(INTERPRETER_VARIABLE) or sys.executable
    return named if Path(named).name == named else str(absolute(named))


def own_package_folders() -> list[str]:
    """Where vecrun's own Python has its installed packages."""
    return [*site.getsitepackages(), *[site.getusersitepackages()] * bool(site.ENABLE_USER_SITE)]


def other_active_environment() -> Path | None:
    """The active virtual environment, where vecrun is in another and nothing says which to use."""
    # conda activates its base environment in every shell, which says nothing of this project.
    conda = os.environ.get("CONDA_DEFAULT_ENV") != "base" and os.environ.get("CONDA_PREFIX")
    active = os.environ.get("VIRTUAL_ENV") or conda
    if not active or os.environ.get(INTERPRETER_VARIABLE):
        return None
    return None if os.path.realpath(active) == os.path.realpath(sys.prefix) else absolute(active)


def variables_to_import_vecrun(environment: Mapping[str, str]) -> dict[str, str]:
    """What to add to a child's variables, so that `import vecrun.envelope` works in any Python."""
    if default_interpreter() == sys.executable:
        return {}
    folders = [environment.get("PYTHONPATH"), str(Path(__file__).with_name("importable"))]
    return {
        "PYTHONPATH": os.pathsep.join(filter(None, folders)),
        "VECRUN_PACKAGES": os.pathsep.join(own_package_folders()),
    }
