"""A plug-in's `read(data, options)`, as a reader."""

from collections.abc import Iterator

from ...base.errors import VecrunError
from ...base.plugins import Plugin, type_in_words
from ...base.snapshot import Snapshot
from ...base.values import depth
from ..model import Origin
from .interface import Reader, Reading, Records


class PluginReader(Reader, frozen=True, kw_only=True):
    plugin: Plugin

    def gives_bytes(self) -> bool:
        return True

    def records(self, snapshot: Snapshot, reading: Reading) -> Iterator[Records]:
        try:
            found = self.plugin.call(snapshot.content(), dict(reading.options))
            if not isinstance(found, list | tuple):
                raise self.plugin.error(f"returned {type_in_words(found)}, not a list of records")
            records = self.plugin.plain(found)
        except VecrunError as error:
            raise error.at(snapshot.label) from None
        if depth(records) > reading.limits.nesting:
            raise reading.limits.exceeded("nesting", "the nesting").at(snapshot.label)
        yield Records(Origin.of(snapshot), records, [None] * len(records))
