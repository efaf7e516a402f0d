"""What loading a suite draws on beside its files: the limits, and the parts that have names."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from ..base.limits import Limits
from ..base.snapshot import Snapshot
from .mapping.functions import Functions
from .profile import Profile
from .readers.interface import Reading
from .spec import SuiteSpec


class Toolkit(NamedTuple):
    limits: Limits
    functions: Functions
    find_profile: Callable[[str], Profile]

    def reading(self, spec: SuiteSpec, companions: Mapping[Path, Snapshot]) -> Reading:
        return Reading(
            limits=self.limits,
            functions=self.functions,
            encoding=spec.encoding,
            options=spec.options,
            notes={},
            companions=companions,
        )
