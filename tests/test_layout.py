"""The check of import directions can fail, and an install leaves no folder out."""

import shutil
import tomllib

from support import REPOSITORY

PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text(encoding="utf-8"))["tool"]
FOLDERS = PROJECT["setuptools"]["package-dir"].values()


def test_an_import_against_the_direction_is_found(work):
    shutil.copy(REPOSITORY / "pyproject.toml", work.path)
    for folder in FOLDERS:
        work.write(f"vecrun/{folder}/__init__.py", "")
    work.write("vecrun/adapters/fine.py", "from .. import vectors")
    work.write("vecrun/vectors/up.py", "def f():\n    from .. import runner")
    work.write("vecrun/authoring/sideways.py", "from .. import evidence")
    work.write("vecrun/envelope/across.py", "import vecrun.vectors")
    found = work.command("lint-imports", "--no-cache", env={"COLUMNS": "200"})
    assert found.code == 1
    assert sorted(line for line in found.stdout.splitlines() if "not allowed" in line) == [
        "vecrun.authoring is not allowed to import vecrun.evidence:",
        "vecrun.envelope is not allowed to import vecrun.vectors:",
        "vecrun.vectors is not allowed to import vecrun.runner:",
    ]


def test_every_package_is_installed():
    found = [file.parent for f in FOLDERS for file in (REPOSITORY / f).rglob("__init__.py")]
    names = [".".join(["vecrun", *folder.relative_to(REPOSITORY).parts]) for folder in found]
    assert sorted(names) == PROJECT["setuptools"]["packages"]
