"""How the known gaps change: failures are accepted, and stale entries are withdrawn."""

import re
from collections.abc import Callable, Iterable
from typing import Any, Literal, NamedTuple

from msgspec import structs

from ...base.patterns import matches, matches_any
from ...base.values import as_list
from ..render.grouping import kind_of
from ..report import Report
from ..results import Result
from .book import StaleGap
from .file import Gap


class Entry(NamedTuple):
    member: Literal["vectors", "patterns", "pins"]
    text: str
    pin: str = ""

    def lists(self, vector: str) -> bool:
        return matches(self.text, vector) if self.member == "patterns" else self.text == vector


Audience = tuple[tuple[str, ...], tuple[str, ...]]
"""Implementations, and the patterns of their versions."""


def entries_of(gap: Gap) -> list[Entry]:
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


def _one_or_several(words: tuple[str, ...]) -> str | list[str] | None:
    return words[0] if len(words) == 1 else list(words) or None


class Ratchet:
    """The gaps of a report, as they are changed in the light of its results.

    `suites_of` has every implementation of the project, run or not, with the suites that it takes
    (None: all). `was_run` says whether the run covered all that an id or a pattern can match.
    """

    def __init__(
        self,
        report: Report,
        suites_of: dict[str, list[str] | None],
        was_run: Callable[[str, str], bool],
    ) -> None:
        self._gaps = list(report.gaps)
        self._report, self._suites_of, self._was_run = report, suites_of, was_run
        self._ids = {gap.id for gap in report.gaps}
        self.kept: set[tuple[str, str]] = set()
        """Each gap and pattern that is stale, but matches more than the run covered."""

    @property
    def gaps(self) -> list[Gap]:
        return [gap for gap in self._gaps if gap.vectors or gap.patterns or gap.pins]

    def withdraw(self, stale_gaps: Iterable[StaleGap]) -> None:
        """An entry that others may still need moves to a gap that is only theirs."""
        by_gap: dict[str, dict[str | None, set[str]]] = {}
        for stale in stale_gaps:
            by_gap.setdefault(stale.gap, {}).setdefault(stale.implementation, set()).add(
                stale.vector
            )
        self._gaps = [
            part
            for gap in self._gaps
            for part in (self._split(gap, by_gap[gap.id]) if gap.id in by_gap else [gap])
        ]

    def _split(self, gap: Gap, stale: dict[str | None, set[str]]) -> list[Gap]:
        entries = [entry for entry in entries_of(gap) if entry.text not in stale.get(None, ())]
        names = as_list(gap.implementation) or list(self._suites_of)
        needs = {
            name: dict.fromkeys(self._needs(gap, entries, name, stale.get(name, set())))
            for name in names
        }
        shared: list[Entry] = []
        parts: dict[Audience, list[Entry]] = {}
        written = dict.fromkeys(entries)
        for entry in written | {entry: None for needed in needs.values() for entry in needed}:
            takers = [name for name in names if self._may_take(name, entry)]
            if entry in written and all(entry in needs[name] for name in takers):
                shared.append(entry)
                continue
            by_versions: dict[tuple[str, ...], list[str]] = {}
            for name in takers:
                if entry in needs[name]:
                    by_versions.setdefault(tuple(as_list(gap.versions)), []).append(name)
                elif entry in written and (others := self._other_versions(gap, name)):
                    by_versions.setdefault(others, []).append(name)
            if by_versions == {tuple(as_list(gap.versions)): takers}:
                shared.append(entry)  # It replaces a pattern, in the same way for all.
                continue
            for versions, some in by_versions.items():
                parts.setdefault((tuple(some), versions), []).append(entry)
        found = [_with_entries(gap, shared)] if shared or not parts else []
        for (some, versions), own in parts.items():
            # A pin narrows what its gap's other entries excuse, so it goes where they go.
            wide = [entry for entry in own if entry.member != "pins"]
            own += [e for e in shared if e.pin and any(other.lists(e.text) for other in wide)]
            part = structs.replace(
                gap,
                id=self._new_id(f"{gap.id}.") if found else gap.id,
                implementation=gap.implementation if list(some) == names else _one_or_several(some),
                versions=_one_or_several(versions),
            )
            found.append(_with_entries(part, own))
        return found

    def _may_take(self, name: str, entry: Entry) -> bool:
        suites = self._suites_of.get(name)
        starred = entry.member == "patterns" and "*" in entry.text.partition("/")[0]
        return suites is None or starred or any(entry.text.startswith(f"{s}/") for s in suites)

    def _other_versions(self, gap: Gap, name: str) -> tuple[str, ...]:
        version = self._report.runtime_context.verifier_versions.get(name) or ""
        return tuple(pattern for pattern in as_list(gap.versions) if not matches(pattern, version))

    def _needs(self, gap: Gap, entries: list[Entry], name: str, stale: set[str]) -> list[Entry]:
        """The entries that one implementation needs, at the version that was run."""
        spoilt = [p for p in gap.patterns if any(matches(p, vector) for vector in stale)]
        kept = [pattern for pattern in spoilt if not self._was_run(name, pattern)]
        self.kept.update((gap.id, pattern) for pattern in kept)
        replaced = [pattern for pattern in spoilt if pattern not in kept]
        # Without its pin, a pattern that stays would excuse more than it did.
        gone = {vector for vector in stale if not matches_any(kept, vector)}
        needed = [
            e for e in entries if e.text not in (replaced if e.member == "patterns" else gone)
        ]
        listed = {*gap.vectors, *gap.pins}
        for result in self._report.results if replaced else ():
            own = result.implementation == name and result.id not in listed
            if not own or not matches_any(replaced, result.id):
                continue
            if result.status == "skip":
                needed.append(Entry("vectors", result.id))
            elif result.pin and gap.excuses(result):
                needed.append(Entry("pins", result.id, result.pin))
        return needed

    def accept(self, failures: list[Result], model: Gap) -> dict[str, list[Result]]:
        """Pin the failures, with the model's reason, link and expiry. Returns them by gap."""
        groups: dict[tuple[str, str, str, str], list[Result]] = {}
        for result in failures:
            member = "error" if "error" in (result.observed or {}) else "verdict"
            word = (result.observed or {})[member]
            groups.setdefault((result.implementation, kind_of(result), member, word), []).append(
                result
            )
        earlier = list(self._gaps)
        pinned = {gap.id: gap.pins for gap in self._report.gaps}
        accepted: dict[str, list[Result]] = {}
        for (name, _, member, word), results in groups.items():
            observed: dict[str, Any] = {member: word}
            wanted = structs.replace(model, implementation=name, observed=observed)
            homes = [gap.id for gap in earlier if _same_terms(gap, wanted)]
            if not homes:
                homes = [self._new_id("GAP-")]
                self._gaps.append(structs.replace(wanted, id=homes[0]))
            for result in results:
                home = next((h for h in homes if result.id in pinned.get(h, ())), homes[0])
                accepted.setdefault(home, []).append(result)
        for index, gap in enumerate(self._gaps):
            if added := {result.id: result.pin or "" for result in accepted.get(gap.id, ())}:
                self._gaps[index] = structs.replace(gap, pins=gap.pins | added)
        return accepted

    def _new_id(self, prefix: str) -> str:
        taken = (re.fullmatch(rf"{re.escape(prefix)}([0-9]{{1,9}})", name) for name in self._ids)
        name = f"{prefix}{max((int(found[1]) for found in taken if found), default=0) + 1}"
        self._ids.add(name)
        return name


def _same_terms(gap: Gap, other: Gap) -> bool:
    terms = ("reason", "observed", "link", "expires", "implementation", "versions")
    return all(getattr(gap, name) == getattr(other, name) for name in terms)
