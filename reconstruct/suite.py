"""A suite, open for reading: every command gets its cases from here."""

import contextlib
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from msgspec import UNSET, Struct

from ..base.account import Account
from ..base.errors import Doubt, VecrunError, counted
from ..base.jsontext import dumps
from ..base.limits import MIB, Limits
from ..base.values import as_list
from ..vectors.mapping.expressions import Language
from ..vectors.mapping.functions import Functions
from ..vectors.mapping.joins import Joins
from ..vectors.mapping.watch import Watch
from ..vectors.model import Case
from ..vectors.native import FoundIn
from ..vectors.profile import Profile
from ..vectors.readers.files import FileRecord
from ..vectors.readers.interface import Reading
from ..vectors.rules import Rule, RuleReach, RuleSpec
from ..vectors.sources.local import OtherSuites, SuiteFiles
from ..vectors.spec import SuiteSpec
from ..vectors.verdicts import StatedVerdicts, doubt_verdicts, stated_verdicts
from .derive import NativeSuite
from .handover import Handover

if TYPE_CHECKING:
    from ..vectors.mapping.suite import MappedSuite

_HELD_WHOLE, _HELD_IF_READ_OFTEN = 4 * MIB, 48 * MIB


class Toolkit(NamedTuple):
    """What loading a suite draws on beside its own files."""

    limits: Limits
    functions: Functions
    find_profile: Callable[[str], Profile]
    other_suites: OtherSuites
    find_rules: Callable[[list[RuleSpec], dict[str, list[RuleSpec]], str], list[Rule]]
    """Takes the rules of a suite, those of its operations, and their place."""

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


class LeftOut(Struct, frozen=True):
    """All that a run keeps of the vectors that its filters leave out. They may be private."""

    vectors: int
    digest: str
    gap_entries: list[str]
    """The ids and the patterns of known gaps that name any vector of the suite."""
    filters: list[tuple[str, str]]
    """The flags, each with its word, that match any vector."""
    verdicts: list[str]
    accepting_verdicts: list[str]
    tagged: dict[str, int] = {}
    """For each requirement, how many of them have its tag."""


class Suite:
    """Cases that can be read more than once, and the rules that they are matched by."""

    source: dict[str, str] | None = None
    """Where its files were fetched from, as reports state it."""
    left_out: LeftOut | None = None
    """Of a suite in a bundle, the vectors that the bundle does not hold."""

    def __init__(self, name: str, rules: list[Rule], settled: Iterable[str] = ()) -> None:
        self.name, self._stated_rules, self.account = name, rules, Account(name, settled)
        self.settled = list(settled)
        """The ids that the config itself lists for the suite, without those of its preset."""
        self.reject_codes: tuple[int, ...] = ()

    def batches(self) -> Iterator[list[Case]]:
        raise NotImplementedError

    @cached_property
    def handover(self) -> Handover | None:
        """None for a suite without `then`."""
        return None

    @cached_property
    def rules(self) -> list[Rule]:
        return self._stated_rules

    @property
    def found_in(self) -> FoundIn | None:
        """Where its vectors come from, if a search wrote all of them."""
        return None

    @cached_property
    def operations_in_json(self) -> set[str | None]:
        """Those with an input that is neither text nor bytes, whatever the filters leave."""
        own = {c.operation or None for c in self.cases() if not isinstance(c.input, str | bytes)}
        return own.union(self.found_in.json_operations if self.found_in else ())

    @property
    def doubts(self) -> list[Doubt]:
        """They are complete once the suite has been read to its end."""
        return self.account.doubts

    @property
    def version(self) -> str | None:
        """The version that the suite states of itself, if any."""
        return None

    @property
    def description(self) -> str:
        return ""

    @property
    def requirements(self) -> dict[str, str]:
        """For each tag that stands for one, the sentence of the specification."""
        return {}

    def cases(self) -> Iterator[Case]:
        return (case for batch in self.batches() for case in batch)

    @cached_property
    def verdicts(self) -> StatedVerdicts:
        """The words that the whole suite expects. This takes a pass over it."""
        expectations = (case.expected for case in self.cases() if case.expected is not UNSET)
        return stated_verdicts(expectations, self.account)


class FileSuite(Suite):
    """A suite in the files that its spec names, as they were when it was opened."""

    def __init__(
        self,
        name: str,
        spec: SuiteSpec,
        rules: list[Rule],
        project: Path,
        toolkit: Toolkit,
    ) -> None:
        super().__init__(name, rules, as_list(spec.settled))
        self.spec, self.limits, self._toolkit = spec, toolkit.limits, toolkit
        self.settled, self.reject_codes = list(spec.own_settled), spec.preset_reject_codes
        self.source = spec.source.in_reports() if spec.source else None
        self.files = SuiteFiles(spec, project, self.limits, self.account, toolkit.other_suites)
        self._size = sum(snapshot.size for snapshot in self.files.all())
        if spec.names_other_files:
            self.files.read_named = self._read_named_files
        self._held: list[list[Case]] | None = None
        self._is_preloaded = False

    @cached_property
    def loader(self) -> "NativeSuite | MappedSuite":
        reading = self._toolkit.reading(self.spec, self.files, self.account)
        if not self.spec.reader.is_mapped:
            native = NativeSuite(self.spec, self.files, reading, self._toolkit.find_profile)
            if native.found_in:
                self.reject_codes = native.found_in.reject_codes
                self.account.settle("no-accept:*")  # A search may well find only bad inputs.
            return native
        from ..vectors.mapping.suite import MappedSuite

        return MappedSuite(self.spec, self.files, reading, self._toolkit.other_suites)

    @cached_property
    def handover(self) -> Handover | None:
        if not self.spec.has_then:
            return None
        operations = {c.operation or "": None for batch in self.loader.batches() for c in batch}
        return Handover.of(self.spec, [*operations], self._toolkit.functions, self.account)

    @property
    def found_in(self) -> FoundIn | None:
        loader = None if self.spec.reader.is_mapped else self.loader
        return loader.found_in if isinstance(loader, NativeSuite) else None

    @cached_property
    def rules(self) -> list[Rule]:
        """Unless the config gives it rules, a found suite has those of the suite it came from."""
        if self._stated_rules or not (found := self.found_in):
            return self._stated_rules
        place = f"{self.files.snapshots[0].label}, found_in"
        return self._toolkit.find_rules(found.match, found.operations, place)

    @property
    def version(self) -> str | None:
        return self.loader.version if isinstance(self.loader, NativeSuite) else None

    @property
    def description(self) -> str:
        own = self.loader.description if isinstance(self.loader, NativeSuite) else ""
        return own or self.spec.preset_description

    @property
    def requirements(self) -> dict[str, str]:
        return self.loader.requirements if isinstance(self.loader, NativeSuite) else {}

    def _read_named_files(self) -> None:
        """The files that a mapping names are known only by mapping every record."""
        with contextlib.suppress(VecrunError):  # Whoever reads the cases meets this error again.
            self.preload()

    def preload(self, is_read_often: bool = False) -> None:
        """Hold a small suite whole, so that its errors come before any vector runs.

        A larger one is held too if it would otherwise be loaded more than once.
        """
        if self._is_preloaded:
            return
        is_read_often |= self.spec.names_other_files
        most = _HELD_IF_READ_OFTEN if is_read_often else _HELD_WHOLE
        self._held = self._whole() if self._size <= most else None
        if self._held is None and self.spec.names_other_files:
            deque(self._load(), maxlen=0)  # Every file is read before the first vector runs.
        self._is_preloaded = True

    def _whole(self) -> list[list[Case]] | None:
        held: list[list[Case]] = []
        derived = 0
        for batch in self._load():
            held.append(batch)
            derived += sum(len(dumps(c.question())) for c in batch if c.based_on or c.given)
            if derived > 8 * _HELD_WHOLE:
                return None
        return held

    def batches(self) -> Iterator[list[Case]]:
        return self._load() if self._held is None else iter(self._held)

    def _load(self) -> Iterator[list[Case]]:
        total, reach, handover = 0, RuleReach(self.rules), self.handover
        measured = self.spec.names_other_files or any(
            snapshot.size > self.limits.vector_bytes or self.spec.reader.may_expand(snapshot)
            for snapshot in self.files.all()
        )
        for batch in self.loader.batches():
            if measured:
                self._check_sizes(batch)
            doubt_verdicts(batch, self.account)
            reach.look_at(batch)
            total += len(batch)
            if batch:
                yield handover.applied(batch) if handover else batch
        reach.tell(self.account)
        if not total:
            # With no records, every name is absent and every file is empty.
            clues = [e.why for e in self.account.entries if e.kind not in (None, "empty", "name")]
            raise VecrunError(
                f'suite "{self.name}" ({self.files.snapshots[0].label}) has no vectors',
                "; ".join([*clues, *self.account.notes][:3]) or None,
            )
        if self.spec.count not in (None, total):
            found = f'suite "{self.name}" has {counted(total, "vector")}'
            why = "the suite was meant to change"
            if self.spec.preset_files and "count" in self.spec.own_keys:
                why = f"you have upgraded vecrun, whose preset may now run more, or if {why}"
            hint = f"if {why}, write `count = {total}` in its table"
            raise VecrunError(f"{found}, but count = {self.spec.count}", hint)

    def _check_sizes(self, batch: list[Case]) -> None:
        most = self.limits.vector_bytes
        contents = [(case.input, case.expected or None) for case in batch]
        if len(dumps(contents)) > most:
            for case, content in zip(batch, contents, strict=True):
                if len(dumps(content)) > most:
                    error = self.limits.exceeded("vector_bytes", f'the size of vector "{case.id}"')
                    raise error.at(case.place)


def refuse_shared_ids(suites: Sequence[Suite]) -> None:
    """Two suites can give one whole id only where one is named as `a` and the other as `a/b`."""
    by_name = {suite.name: suite for suite in suites}
    for inner in suites:
        above = (by_name.get(inner.name[: slash.start()]) for slash in re.finditer("/", inner.name))
        for outer in filter(None, above):
            ids = {case.id for case in inner.cases()}
            if twin := next((case for case in outer.cases() if case.id in ids), None):
                raise VecrunError(
                    f'{twin.place}: suite "{inner.name}" also has a vector "{twin.id}"',
                    "rename one of the suites, or that vector",
                )
