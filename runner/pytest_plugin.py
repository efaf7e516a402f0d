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
    given = [_as_collected(start / argument.partition("::")[0]) for argument in config.args]
    named = {path for path in given if _is_config(path)}
    in_folders = {
        folder / path.relative_to(base)
        for listed in _configs_in_testpaths(config)
        for folder in given
        for path, base in ((listed, folder), (listed.resolve(), os.path.realpath(folder)))
        if path.is_relative_to(base)
    }
    if named or in_folders:
        from .pytest.hooks import VectorSession
        from .pytest.reaching import WayToConfigs

        config.pluginmanager.register(VectorSession(config, named, in_folders), "vecrun-session")
        config.pluginmanager.register(WayToConfigs(named, in_folders), "vecrun-way-to-configs")


def _as_collected(path: Path) -> Path:
    """pytest removes `..` from a path, but keeps its symbolic links."""
    return Path(os.path.normpath(path))


def _configs_in_testpaths(config: pytest.Config) -> list[Path]:
    root = config.rootpath
    patterns: list[str] = [each for each in config.getini("testpaths") if each.endswith(".toml")]
    found = (root / n for p in patterns for n in glob.glob(p, root_dir=root, recursive=True))  # noqa: PTH207
    return [_as_collected(path) for path in found if _is_config(path)]


def _is_config(path: Path) -> bool:
    if path.name != "pyproject.toml":
        return path.name == "vecrun.toml"
    import tomllib

    try:
        return "vecrun" in tomllib.loads(path.read_text(encoding="utf-8")).get("tool", ())
    except (OSError, ValueError, TypeError):
        return False  # pytest then says that it found nothing there
