"""What loading a suite draws on beside its own files."""

from collections.abc import Callable
from typing import NamedTuple

from ..base.account import Account
from ..base.limits import Limits
from .mapping.functions import Functions
from .mapping.joins import Joins
from .mapping.language import Language
from .mapping.watch import Watch
from .profile import Profile
from .readers.file_record import FileRecord
from .readers.interface import Reading
from .sources.local import OtherSuites, SuiteFiles
from .spec import SuiteSpec


class Toolkit(NamedTuple):
    limits: Limits
    functions: Functions
    find_profile: Callable[[str], Profile]
    other_suites: OtherSuites

    def reading(self, spec: SuiteSpec, files: SuiteFiles, account: Account) -> Reading:
        watch = Watch(account, has_only_text=bool(spec.reader.field_types))
        joins = Joins(files.named, lambda snapshot: FileRecord(snapshot, reading))
        reading = Reading(
            limits=self.limits,
            language=Language(self.functions, watch, joins, spec.reader.field_name),
            encoding=spec.encoding,
            options=spec.options,
            account=account,
            companions=files.companions,
        )
        return reading
