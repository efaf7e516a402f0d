"""Coverage of a `python` implementation, measured in its own process.

Where coverage.py is measuring vecrun or pytest, each child measures itself with the same settings,
and its data is then added to the parent's.
"""

from __future__ import annotations

import importlib
import os
import sys
import time
import warnings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_UNSEEN_SOURCE = ["module-not-imported", "no-data-collected"]
_MOST_TIME_SAVING = 0.1
"""The share of a child's time that may go into saving before its end."""
# A flag, or pytest-cov, may have set these over the config file. Older versions lack some.
_OPTIONS = (
    *("source", "source_pkgs", "source_dirs", "run_include", "run_omit", "cover_pylib"),
    *("branch", "timid", "concurrency", "relative_files"),
)
_NO_DATA = (
    "vecrun: an adapter left no coverage data; install coverage.py in the Python that runs it"
)


class Measurement:
    """The parent's side, for the processes of one implementation."""

    def __init__(self, coverage: Any, current: Any) -> None:
        import shutil
        import tempfile
        import weakref

        self._coverage, self._current = coverage, current
        self._folder = tempfile.mkdtemp(prefix="vecrun-coverage-")
        weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        config = current.config
        self.settings = {
            "packages": os.path.dirname(coverage.__path__[0]),
            "cwd": os.getcwd(),
            "folder": self._folder,
            "config_file": config.config_file or False,
            "options": {name: getattr(config, name) for name in _OPTIONS if hasattr(config, name)},
        }

    def collect(self) -> None:
        """Add what the children have measured to the parent's own data."""
        files = sorted(os.listdir(self._folder))
        if not files:
            warnings.warn(_NO_DATA, stacklevel=1)
            return
        # The parent need never import the library, so coverage.py must not warn of that.
        self._current.config.disable_warnings += _UNSEEN_SOURCE
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            data = self._current.get_data()
        for file in files:
            measured = self._coverage.CoverageData(os.path.join(self._folder, file))
            try:
                measured.read()
                data.update(measured)
            except self._coverage.CoverageException as error:
                warnings.warn(f"vecrun: the coverage of a process is lost: {error}", stacklevel=1)
            measured.erase()


def current_measurement() -> Measurement | None:
    coverage: Any = sys.modules.get("coverage")
    current = hasattr(coverage, "Coverage") and coverage.Coverage.current()
    return Measurement(coverage, current) if current else None


def measure_this_process(settings: dict[str, Any]) -> Callable[[bool], None]:
    """The child's side. Returns a function that saves the data, and is told if this is the end."""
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
        measuring.config.disable_warnings += [*_UNSEEN_SOURCE, "module-not-measured"]
        measuring.start()
    finally:
        os.chdir(own_folder)
        sys.path.pop()
    return measuring
