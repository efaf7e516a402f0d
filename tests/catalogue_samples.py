"""What the tests know of each preset. It is in files that are found by the preset's name.

For a preset `a-b`, `catalogue/suites/a_b.py` may set any field of `Known`. The adapter of its
library is `catalogue/libraries/with_a_b.py` or `.mjs`, with a function for each of its tasks.
"""

import runpy
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from vecrun.vectors.presets import PRESETS

HOME = Path(__file__).with_name("catalogue")


class Known(NamedTuple):
    FOLDER: str
    """The copy of the suite's repository, in VECRUN_SUITES. By default it has the preset's name."""
    files: Callable | None = None
    """In place of that folder: takes the workspace, and gives a folder that it has filled."""
    COUNT: int | None = None
    """The number of vectors, for files that are not those of the preset's source."""
    SAMPLE: dict | None = None
    """A small, good suite: its files, by name."""
    loop: Callable | None = None
    """Reads the folder as the suite's README says, with no code of vecrun's.

    It yields the operation (or None), the input and what is wanted: a value, a function that
    judges the value, or one of the constants of `plain_loops`.
    """
    KEYS: str = ""
    """Further keys of the suite in the library's run, such as options."""
    OPTIONS: Mapping[str, dict] = {}
    """By the adapter's function, the options of one more run. `loop` gets them as keywords."""
    REJECTIONS: Sequence[str] = ("ValueError",)
    """The exceptions by which a Python library rejects. A Node adapter exports `rejects`."""
    FILES_RUN_ALONE: bool = True
    """False where a file loads others from a folder above its own, which is refused."""
    NOTICES_NEW_FIELDS: bool = True
    """False where the records are lists, or go whole into the input."""


def _known(name):
    file = HOME / f"suites/{name.replace('-', '_')}.py"
    stated = runpy.run_path(file) if file.exists() else {}
    return Known(**{"FOLDER": name} | {key: stated[key] for key in Known._fields if key in stated})


KNOWN = {name: _known(name) for name in PRESETS}
CATALOGUE = {name: known.SAMPLE for name, known in KNOWN.items() if known.SAMPLE}
