"""The vectors that a run takes, and all that it must still know of those that it leaves out."""

from collections import Counter
from collections.abc import Callable, Iterator

from ..reconstruct.suite import LeftOut, Suite
from ..vectors.model import Case
from .gaps.book import MatchedEntries
from .part import Share
from .selection import Filter, TaskDigest
from .settings import Settings


class Reading:
    """What one whole pass over a suite has shown."""

    def __init__(self, suite: Suite) -> None:
        absent = suite.left_out
        self.taken, self.total = 0, absent.vectors if absent else 0
        self.digest, self.others = TaskDigest(), TaskDigest(absent.digest if absent else "0")
        """Of the vectors that are taken, with the match rules, and of the rest."""
        self.digest.add_rules(suite.name, suite.rules)
        self.files_taken: set[str] = set()
        self.others_in = Counter[str]()
        """By file, how many vectors are left out."""
        self.requirements = suite.requirements
        self.tagged, self.tagged_taken = Counter(absent.tagged if absent else {}), Counter[str]()
        """By requirement, how many vectors have its tag: of the whole suite, and of the taken."""

    def requirements_of(self, cases: list[Case]) -> list[str]:
        return [tag for case in cases for tag in {*case.tags} if tag in self.requirements]

    @property
    def share(self) -> Share:
        return Share(self.taken, self.total)

    @property
    def suite_digest(self) -> str:
        """This equals the `task_id` of a run of this suite alone, without a filter."""
        return TaskDigest.of([self.digest, self.others]).hexdigest()


class Choice:
    """Digests take time, so `digests` says whether any are wanted. A report file needs them.

    `on_taken` is shown each vector that the filters take, once, whichever shard it is in.
    """

    def __init__(
        self,
        settings: Settings,
        digests: bool = True,
        on_taken: Callable[[Suite, list[Case]], None] | None = None,
    ) -> None:
        self.filter, self.matched = Filter(settings.selection), MatchedEntries(settings.gaps)
        self.readings: dict[str, Reading] = {}
        self._digests, self._on_taken = digests, on_taken
        self._is_filtered = settings.selection.filters_vectors

    def batches(self, suite: Suite) -> Iterator[list[Case]]:
        """The suite's cases that the filters take."""
        if suite.name in self.readings:
            yield from (self.filter.apply(suite.name, whole) for whole in suite.batches())
            return
        reading = self.readings[suite.name] = Reading(suite)
        if absent := suite.left_out:
            self.filter.matched.update(absent.filters)
            self.matched.in_suite.setdefault(suite.name, set()).update(absent.gap_entries)
        for whole in suite.batches():
            cases = self.filter.apply(suite.name, whole)
            self.matched.see(suite.name, whole)
            self._account_for(reading, whole, cases)
            if self._on_taken:
                self._on_taken(suite, cases)
            yield cases

    def _account_for(self, reading: Reading, whole: list[Case], cases: list[Case]) -> None:
        reading.taken, reading.total = reading.taken + len(cases), reading.total + len(whole)
        if reading.requirements:
            reading.tagged.update(reading.requirements_of(whole))
            reading.tagged_taken.update(reading.requirements_of(cases))
        if self._digests:
            reading.digest.add_cases(cases)
        if self._is_filtered and (self._digests or self._on_taken):
            ids = {case.id for case in cases}
            others = [case for case in whole if case.id not in ids]
            reading.others.add_cases(others)
            reading.others_in.update(case.origin.file for case in others)
            reading.files_taken.update(case.origin.file for case in cases)

    @property
    def task_id(self) -> str | None:
        taken = (reading.digest for reading in self.readings.values() if reading.taken)
        return TaskDigest.of(taken).hexdigest() if self._digests else None

    def left_out(self, suite: Suite) -> LeftOut | None:
        """What a bundle stores in place of the suite's other vectors."""
        reading = self.readings[suite.name]
        if not reading.others_in:
            return None
        return LeftOut(
            reading.others_in.total(),
            str(reading.others),
            sorted(self.matched.in_suite[suite.name]),
            sorted(self.filter.matched),
            sorted(suite.verdicts.expected),
            sorted(suite.verdicts.with_outputs),
            dict(sorted((reading.tagged - reading.tagged_taken).items())),
        )
