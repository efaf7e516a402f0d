"""Files that belong together by their names, such as an input and its expected output."""

import glob
from pathlib import Path
from typing import NamedTuple

from ...base.paths import absolute, fill
from .walking import Walk


class Pairing(NamedTuple):
    template: str
    """The companion's path from the file's folder. `{stem}` and `{name}` are the file's."""

    def companion_of(self, file: Path) -> Path | None:
        paired = absolute(file.parent / fill(self.template, {"stem": file.stem, "name": file.name}))
        return None if paired == file else paired

    def companions_near(self, folder: Path) -> list[Path]:
        """The existing files that are named as a companion of some file of this folder would be."""
        return Walk().take(folder, [fill(glob.escape(self.template), {"stem": "*", "name": "*"})])
