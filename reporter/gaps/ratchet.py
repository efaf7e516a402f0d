"""How the known gaps change: failures are accepted, and stale entries are withdrawn."""

import re
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Literal, NamedTuple

from msgspec import structs

from ...base.jsontext import canonical
from ...base.patterns import Patterns, SuiteNames, matches
from ...base.values import as_list
from ..grouping import cause_of, group_results, pooled, title_of
from ..judge.steadiness import pinned_observation
from ..report import Report
from ..results import Result
from .book import StaleGap
from .file import PARTICULARS, Gap

_STATED = ("verdict", "error", *PARTICULARS)
"""What a newly accepted gap states of a failure. Its pin covers the output."""
_MOST_CAUSES = 20
"""So many causes of one implementation get a gap each. Rarer ones share a gap with their kind."""
_NUMBERED = re.compile(r"(.*[^0-9])([0-9]{1,9})", re.DOTALL)


class Entry(NamedTuple):
    member: Literal["vectors", "patterns", "pins"]
    text: str
    pin: str = ""


class _Audience(NamedTuple):
    """Those to whom a gap applies. Where there are no versions or platforms, it applies to all."""

    implementation: tuple[str, ...]
    versions: tuple[str, ...]
    platforms: tuple[str, ...]


def _entries_of(gap: Gap) -> list[Entry]:
    return [
        *(Entry("vectors", vector) for vector in gap.vectors),
        *(Entry("patterns", pattern) for pattern in gap.patterns),
        *(Entry("pins", vector, pin) for vector, pin in gap.pins.items()),
    ]


def _with_entries(gap: Gap, entries: list[Entry]) -> Gap:
    return structs.replace(
        gap,
        vectors=[entry.text for entry in entries if entry.member == "vectors"],
        patterns=[entry.text for entry in entries if entry.member == "patterns"],
        pins={entry.text: entry.pin for entry in entries if entry.member == "pins"},
    )


class Ratchet:
    """The gaps of a report, as they are changed in the light of its results.

    `suites_of` has every implementation of the project, run or not, with the suites that it takes
    (None: all). `was_run` says whether the run covered all that an id or a pattern can match.
    `is_never_asked` says whether it names only vectors that `then` keeps from an implementation.
    """

    def __init__(
        self,
        report: Report,
        suites_of: dict[str, list[str] | None],
        was_run: Callable[[str, str], bool],
        is_never_asked: Callable[[str, str], bool],
    ) -> None:
        self._gaps = list(report.gaps)
        self._report, self._was_run, self._is_never_asked = report, was_run, is_never_asked
        self._suites_of = {
            name: None if suites is None else SuiteNames(suites)
            for name, suites in suites_of.items()
        }
        self._highest: dict[str, int] = {}
        """For ids such as GAP-7, the highest number that follows each prefix."""
        for numbered in filter(None, (_NUMBERED.fullmatch(gap.id) for gap in report.gaps)):
            self._highest[numbered[1]] = max(self._highest.get(numbered[1], 0), int(numbered[2]))
        self.causes: dict[str, str] = {}
        """The cause of each gap that `accept` has added."""
        self.kept: set[tuple[str, str]] = set()
        """Each gap and pattern that is stale, but matches more than the run covered."""

    @property
    def gaps(self) -> list[Gap]:
        return [gap for gap in self._gaps if gap.vectors or gap.patterns or gap.pins]

    def withdraw(self, stale_gaps: Iterable[StaleGap]) -> None:
        """Remove stale entries.

        One that another implementation, version or platform may need is kept. It then moves to
        a gap that applies only to those others.
        """
        by_gap: dict[str, dict[str | None, set[str]]] = {}
        for stale in stale_gaps:
            by_gap.setdefault(stale.gap, {}).setdefault(stale.implementation, set()).add(
                stale.vector
            )
        self._gaps = [
            part
            for gap in self._gaps
            for part in (self._without(gap, by_gap[gap.id]) if gap.id in by_gap else [gap])
        ]

    def _without(self, gap: Gap, stale: dict[str | None, set[str]]) -> list[Gap]:
        """The gaps that replace one: one for each audience that still needs some of its entries."""
        entries = [entry for entry in _entries_of(gap) if entry.text not in stale.get(None, ())]
        names = tuple(as_list(gap.implementation) or self._suites_of)
        whole = _Audience(names, tuple(as_list(gap.versions)), tuple(as_list(gap.platforms)))
        needs = {
            name: dict.fromkeys(self._needs(gap, entries, name, stale.get(name, set())))
            for name in names
        }
        parts: dict[_Audience, list[Entry]] = {whole: []}
        written = dict.fromkeys(entries)
        for entry in written | {entry: None for needed in needs.values() for entry in needed}:
            needing = {name for name in names if entry in needs[name]}
            for audience in self._audiences(entry, whole, needing, entry in written):
                parts.setdefault(audience, []).append(entry)
        shared_pins = [entry for entry in parts[whole] if entry.pin]
        found: list[Gap] = []
        for audience in sorted(parts, key=lambda each: each.platforms != whole.platforms):
            if not (own := parts[audience]):
                continue
            if audience != whole:
                # A pin limits what a gap excuses of its vector. So a new gap that lists the vector
                # in another way needs a copy of the pin.
                named = {entry.text for entry in own if entry.member == "vectors"}
                patterns = Patterns(entry.text for entry in own if entry.member == "patterns")
                # A pin that this run has made says nothing of another platform.
                is_here = audience.platforms == whole.platforms
                pins = (entry for entry in shared_pins if is_here or entry in written)
                own += [e for e in pins if e.text in named or patterns.match(e.text)]
            narrowed = {
                key: list(words) if words[1:] or key == "platforms" else words[0]
                for key, words in audience._asdict().items()
                if words != getattr(whole, key)
            }
            name = self._new_id(f"{gap.id}.") if found else gap.id
            found.append(_with_entries(structs.replace(gap, id=name, **narrowed), own))
        return found

    def _audiences(
        self, entry: Entry, whole: _Audience, needing: set[str], is_written: bool
    ) -> list[_Audience]:
        """Those who keep an entry. One that is not written yet replaces a stale pattern.

        A run says nothing of a gap's other versions and platforms, so they keep what is written.
        """
        takers = [name for name in whole.implementation if self._may_take(name, entry)]
        if needing.issuperset(takers) and (takers or is_written):
            return [whole]
        by_versions: dict[tuple[str, ...], list[str]] = {}
        for name in takers:
            version = self._report.runtime_context.version_of(name) or ""
            others = tuple(pattern for pattern in whole.versions if not matches(pattern, version))
            if name in needing:
                by_versions.setdefault(whole.versions, []).append(name)
            elif is_written and others:
                by_versions.setdefault(others, []).append(name)
        here = [_Audience(tuple(some), v, whole.platforms) for v, some in by_versions.items()]
        elsewhere = tuple(name for name in whole.platforms if name != self._report.platform)
        return here + [whole._replace(platforms=elsewhere)] * (is_written and bool(elsewhere))

    def _may_take(self, name: str, entry: Entry) -> bool:
        suites = self._suites_of.get(name)
        starred = entry.member == "patterns" and "*" in entry.text.partition("/")[0]
        holds = suites is None or suites.hold(entry.text)
        return starred or (holds and not self._is_never_asked(name, entry.text))

    def _needs(self, gap: Gap, entries: list[Entry], name: str, stale: set[str]) -> list[Entry]:
        """The entries that one implementation needs, at the version that was run."""
        patterns = Patterns(gap.patterns)
        stale_patterns = {pattern for vector in stale for pattern in patterns.matching(vector)}
        replaced = {pattern for pattern in stale_patterns if self._was_run(name, pattern)}
        self.kept.update((gap.id, pattern) for pattern in stale_patterns - replaced)
        kept = Patterns(stale_patterns - replaced)
        # Without its pin, a pattern that stays would excuse more than it did.
        gone = {vector for vector in stale if not kept.match(vector)}
        needed = [
            e for e in entries if e.text not in (replaced if e.member == "patterns" else gone)
        ]
        listed = {*gap.vectors, *gap.pins}
        matched = dict(pair for p in replaced for pair in self._not_passing.get((name, p), ()))
        for result in (matched[number] for number in sorted(matched)):
            if result.id in listed:
                continue
            if result.status == "skip":
                needed.append(Entry("vectors", result.id))
            elif result.pin and gap.excuses(result):
                needed.append(Entry("pins", result.id, result.pin))
        return needed

    @cached_property
    def _not_passing(self) -> dict[tuple[str, str], list[tuple[int, Result]]]:
        """By implementation and pattern, the results that are no pass, each with its position."""
        patterns = Patterns(pattern for gap in self._report.gaps for pattern in gap.patterns)
        found: dict[tuple[str, str], list[tuple[int, Result]]] = {}
        for number, result in enumerate(self._report.results):
            for pattern in patterns.matching(result.id) if result.status != "pass" else ():
                found.setdefault((result.implementation, pattern), []).append((number, result))
        return found

    def accept(self, failures: list[Result], model: Gap) -> dict[str, list[Result]]:
        """Pin the failures, and return them by gap. `model` has the reason, link and expiry."""
        homes = _Homes(self._gaps, self._report)
        groups = pooled(group_results(failures, None), _MOST_CAUSES)
        group_of = {id(result): group for group in groups for result in group.examples}
        accepted: dict[str, list[Result]] = {}
        for result in failures:
            observed = {n: v for n, v in pinned_observation(result).items() if n in _STATED}
            wanted = structs.replace(
                model,
                implementation=result.implementation,
                observed=observed,
                flaky=bool(result.rounds),
            )
            terms, group = _terms_of(wanted), group_of[id(result)]
            title = title_of(group)
            if not (home := homes.find(terms, result, title)):
                home = homes.by_cause[terms, title] = self._new_id("GAP-")
                self._gaps.append(structs.replace(wanted, id=home))
                self.causes[home] = title
            accepted.setdefault(home, []).append(result)
        for index, gap in enumerate(self._gaps):
            if pins := {result.id: result.pin or "" for result in accepted.get(gap.id, ())}:
                self._gaps[index] = structs.replace(gap, pins=gap.pins | pins)
        return accepted

    def _new_id(self, prefix: str) -> str:
        self._highest[prefix] = self._highest.get(prefix, 0) + 1
        return f"{prefix}{self._highest[prefix]}"


class _Homes:
    """Finds, among the gaps of the same terms, the one that a newly accepted failure belongs to."""

    def __init__(self, gaps: list[Gap], report: Report) -> None:
        terms_of = {gap.id: _terms_of(gap) for gap in gaps}
        self._pinned_in: dict[tuple[bytes, str], str] = {}
        for gap in (gap for gap in report.gaps if gap.id in terms_of):
            for vector in gap.pins:
                self._pinned_in.setdefault((terms_of[gap.id], vector), gap.id)
        self.by_cause: dict[tuple[bytes, str], str] = {}
        unseen = dict(terms_of)
        for result in report.results:
            if result.gap and result.gap in terms_of:
                self.by_cause.setdefault((terms_of[result.gap], cause_of(result)), result.gap)
                unseen.pop(result.gap, None)
        # A filter may leave out all of a gap's vectors, and then the run cannot tell its cause.
        self._of_unknown_cause: dict[bytes, list[str]] = {}
        for gap, terms in unseen.items():
            self._of_unknown_cause.setdefault(terms, []).append(gap)

    def find(self, terms: bytes, failure: Result, title: str) -> str | None:
        """`title` is that of the failure's group. None means that it needs a new gap."""
        home = self._pinned_in.get((terms, failure.id))
        home = home or self.by_cause.get((terms, cause_of(failure)))
        home = home or self.by_cause.get((terms, title))
        if not home and len(self._of_unknown_cause.get(terms, ())) == 1:
            [home] = self._of_unknown_cause.pop(terms)
        if home:
            self.by_cause.setdefault((terms, title), home)
        return home


def _terms_of(gap: Gap) -> bytes:
    """A key that two gaps share if they differ only in their ids and in the vectors they list."""
    expires = gap.expires and gap.expires.isoformat()
    audience = [gap.implementation, gap.versions, gap.platforms]
    return canonical([gap.reason, gap.observed, gap.link, expires, gap.flaky, *audience])
