"""Temporary folders for a generator. Those that a killed run left are removed by the next one."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Generator
from pathlib import Path

from ...base.errors import VecrunError
from ...base.paths import absolute
from ...base.writing import locked

_PREFIX = "vecrun-generator-"


@contextlib.contextmanager
def scratch_folder() -> Generator[Path]:
    """A new folder. It is locked while in use, so any that is not locked was left behind."""
    temporary = absolute(tempfile.gettempdir())
    for earlier in temporary.glob(_PREFIX + "[0-9a-f]" * 16):
        with contextlib.suppress(VecrunError), locked(earlier, on_wait=_refuse_to_wait):
            shutil.rmtree(earlier, ignore_errors=True)
    folder = temporary / f"{_PREFIX}{os.urandom(8).hex()}"
    with locked(folder):
        folder.mkdir(mode=0o700)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def _refuse_to_wait() -> None:
    raise VecrunError("another run is using this folder")
