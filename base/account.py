"""The one account of what loading a suite left out, and why. No stage drops anything otherwise."""

from collections.abc import Callable, Iterable
from typing import Literal, NamedTuple

from .errors import Doubt, VecrunError
from .patterns import Patterns


class AccountEntry(NamedTuple):
    standing: Literal["left out", "settled", "doubt"]
    place: str
    why: str
    id: str | None = None
    kind: str | None = None


class Account:
    """A suite can be read more than once, so telling it the same thing again changes nothing."""

    def __init__(self, suite: str, settled: Iterable[str] = ()) -> None:
        self.suite, self.settled = suite, list(settled)
        self._is_settled = Patterns(self.settled)
        self.lists_records = False
        """Whether each record that is left out gets an entry. Finding its line takes time."""
        self.verdicts_with_outputs: set[tuple[str, ...]] = set()
        """Each list of verdicts, `valid` not among them, beside which an output was stated."""
        self._entries: dict[object, AccountEntry] = {}
        self._notes: dict[str, None] = {}
        self._unreadable: list[str] = []

    def leave_out(self, place: str, why: str) -> None:
        """For what the config or a preset says to leave out, and what is plainly no vector."""
        self._entries.setdefault((place, why), AccountEntry("left out", place, why))

    def note(self, text: str) -> None:
        """For what is worth a line in the log, although nothing shows that it is a loss."""
        self._notes[text] = None

    def doubt(self, kind: str, subject: str, place: str | Callable[[], str], why: str) -> None:
        """`kind` and `subject` make its id, so they must not change when the suite grows.

        Only the first place of each id is kept. `place` may be a function that finds it.
        """
        if (name := f"{kind}:{subject}") not in self._entries:
            standing = "settled" if self.settles(name) else "doubt"
            where = place if isinstance(place, str) else place()
            self._entries[name] = AccountEntry(standing, where, why, name, kind)

    def doubt_unreadable(self, subject: str, place: str, why: str) -> None:
        self.doubt("file", subject, place, why)
        self._unreadable.append(f"file:{subject}")

    def settle(self, pattern: str) -> None:
        self.settled.append(pattern)
        self._is_settled = Patterns(self.settled)

    def settles(self, doubt: str) -> bool:
        return self._is_settled.match(doubt)

    def idle_among(self, settled: Iterable[str]) -> list[str]:
        """The ids that settle no doubt. They are known once the suite has been read to its end."""
        ids = (entry.id for entry in self._entries.values() if entry.id)
        used = {pattern for each in ids for pattern in self._is_settled.matching(each)}
        return [pattern for pattern in settled if pattern not in used]

    @property
    def entries(self) -> list[AccountEntry]:
        return list(self._entries.values())

    @property
    def doubts(self) -> list[Doubt]:
        return [
            Doubt(f"{entry.place}: {entry.why}" if entry.place else entry.why, self.suite, entry.id)
            for entry in self._entries.values()
            if entry.standing == "doubt"
        ]

    @property
    def notes(self) -> list[str]:
        return list(self._notes)

    def refuse_unread(self) -> None:
        """For commands that say "no change", which they cannot know of what was not read."""
        for entry in (self._entries[name] for name in self._unreadable):
            if entry.standing == "doubt":
                raise VecrunError(f'suite "{self.suite}": {entry.place}: {entry.why}')
