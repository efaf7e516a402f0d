"""The pytest plugin's entry point. Every pytest run loads it, so it imports nothing until asked."""

from pathlib import Path

import pytest


def pytest_configure(config: pytest.Config) -> None:
    start = config.invocation_params.dir
    named = [start / argument.partition("::")[0] for argument in config.args]
    if configs := {path.resolve() for path in named if _is_config(path)}:
        from .pytest.hooks import VectorSession

        config.pluginmanager.register(VectorSession(config, configs), "vecrun-session")


def _is_config(path: Path) -> bool:
    if path.name != "pyproject.toml":
        return path.name == "vecrun.toml"
    import tomllib

    try:
        return "vecrun" in tomllib.loads(path.read_text(encoding="utf-8")).get("tool", ())
    except (OSError, ValueError, TypeError):
        return False  # pytest then says that it found nothing there
