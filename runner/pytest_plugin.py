"""The pytest plugin's entry point. Every pytest run loads it, so it imports nothing until asked."""

import glob
import os
from pathlib import Path

import pytest


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("vecrun").addoption(
        "--vecrun-in-process",
        action="store_true",
        help="Call Python implementations in pytest's own process. --pdb and --trace imply it.",
    )


def pytest_configure(config: pytest.Config) -> None:
    start = config.invocation_params.dir
    given = [start / argument.partition("::")[0] for argument in config.args]
    named = {path.resolve() for path in given if _is_config(path)}
    in_folders = {
        path
        for path in _configs_in_testpaths(config)
        if any(path.is_relative_to(os.path.realpath(folder)) for folder in given)
    }
    if named or in_folders:
        from .pytest.hooks import VectorSession

        config.pluginmanager.register(VectorSession(config, named, in_folders), "vecrun-session")
    if in_folders - named:
        from .pytest.reaching import WayToConfigs

        config.pluginmanager.register(WayToConfigs(in_folders - named), "vecrun-way-to-configs")


def _configs_in_testpaths(config: pytest.Config) -> list[Path]:
    root = config.rootpath
    patterns: list[str] = [each for each in config.getini("testpaths") if each.endswith(".toml")]
    found = (root / n for p in patterns for n in glob.glob(p, root_dir=root, recursive=True))  # noqa: PTH207
    return [path.resolve() for path in found if _is_config(path)]


def _is_config(path: Path) -> bool:
    if path.name != "pyproject.toml":
        return path.name == "vecrun.toml"
    import tomllib

    try:
        return "vecrun" in tomllib.loads(path.read_text(encoding="utf-8")).get("tool", ())
    except (OSError, ValueError, TypeError):
        return False  # pytest then says that it found nothing there
