"""Measuring the coverage of this process, with the settings of the parent's."""

from __future__ import annotations

import importlib
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

UNSEEN_SOURCE = ["module-not-imported", "no-data-collected"]
_MOST_TIME_SAVING = 0.1
"""The share of a child's time that may go into saving before its end."""


def measure_this_process(settings: dict[str, Any]) -> Callable[[bool], None]:
    """Returns a function that saves the data, and is told if this is the end."""
    try:
        measuring = _started(settings)
    except Exception as error:
        print(f"vecrun cannot measure coverage here: {error!r}", file=sys.stderr)
        return lambda _at_end: None
    next_time, real_exit = 0.0, os._exit

    def save(at_end: bool) -> None:
        """It also saves now and then, because a process that crashes or hangs saves nothing."""
        nonlocal next_time
        if at_end or time.monotonic() > next_time:
            began = time.monotonic()
            measuring.save()
            next_time = began + (time.monotonic() - began) / _MOST_TIME_SAVING

    def exit_after_saving(status: int) -> None:
        try:
            save(True)
        finally:
            real_exit(status)

    os._exit = exit_after_saving
    return save


def _started(settings: dict[str, Any]) -> Any:
    # Another Python may lack coverage.py, and then borrows the parent's, but nothing else of it.
    sys.path.append(settings["packages"])
    own_folder = os.getcwd()
    os.chdir(settings["cwd"])  # The settings' paths are relative to the parent's folder.
    try:
        measuring = importlib.import_module("coverage").Coverage(
            data_file=os.path.join(settings["folder"], "data"),
            data_suffix=True,
            config_file=settings["config_file"],
        )
        for name, value in settings["options"].items():
            setattr(measuring.config, name, value)
        measuring.config.disable_warnings += [*UNSEEN_SOURCE, "module-not-measured"]
        measuring.start()
    finally:
        os.chdir(own_folder)
        sys.path.pop()
    return measuring
