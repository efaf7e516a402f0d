"""Coverage of a `python` implementation, measured in its own process.

Where coverage.py is measuring vecrun or pytest, each child measures itself with the same settings,
and its data is then added to the parent's.
"""

import sys
import warnings
from pathlib import Path
from typing import Any

from .worker.measuring import UNSEEN_SOURCE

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
            "packages": str(Path(coverage.__path__[0]).parent),
            "cwd": str(Path.cwd()),
            "folder": self._folder,
            "config_file": config.config_file or False,
            "options": {name: getattr(config, name) for name in _OPTIONS if hasattr(config, name)},
        }

    def collect(self) -> None:
        """Add what the children have measured to the parent's own data."""
        files = sorted(Path(self._folder).iterdir())
        if not files:
            warnings.warn(_NO_DATA, stacklevel=1)
            return
        # The parent need never import the library, so coverage.py must not warn of that.
        self._current.config.disable_warnings += UNSEEN_SOURCE
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            data = self._current.get_data()
        for file in files:
            measured = self._coverage.CoverageData(str(file))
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
