"""Which vectors a run takes, and the digest that names them."""

import hashlib

from msgspec import Struct, field

from ..base.errors import RunError
from ..base.jsontext import canonical_each
from ..base.patterns import Patterns
from ..vectors.model import Case
from ..vectors.rules import Rule


class Shard(Struct, frozen=True):
    index: int
    """The shard's number, counted from 1."""
    count: int

    def holds(self, vector_id: str) -> bool:
        digest = hashlib.blake2b(vector_id.encode(errors="surrogatepass"), digest_size=8).digest()
        return int.from_bytes(digest) % self.count == self.index - 1


class Selection(Struct, frozen=True):
    suites: list[str] = field(default_factory=list[str])
    implementations: list[str] = field(default_factory=list[str])
    only: list[str] = field(default_factory=list[str])
    tags: list[str] = field(default_factory=list[str])
    shard: Shard | None = None
    reference: str | None = None


class Filter:
    """Applies `--only` and `--tag`, and remembers which of their patterns matched nothing."""

    def __init__(self, selection: Selection) -> None:
        self._only, self._tags = Patterns(selection.only), Patterns(selection.tags)
        self._idle = {("--only", p) for p in selection.only}
        self._idle |= {("--tag", p) for p in selection.tags}

    def apply(self, cases: list[Case]) -> list[Case]:
        if not self._only and not self._tags:
            return cases
        return [case for case in cases if self._takes(case)]

    def _takes(self, case: Case) -> bool:
        named = [("--only", p) for p in self._only.matching(case.id)]
        tagged = [("--tag", p) for tag in case.tags for p in self._tags.matching(tag)]
        self._idle.difference_update(named, tagged)
        return bool(named or not self._only) and bool(tagged or not self._tags)

    def errors(self) -> list[RunError]:
        hint = "an id starts with its suite's name; `vecrun list` shows ids and tags"
        return [RunError(f'{flag} "{p}" matches no vector', hint) for flag, p in sorted(self._idle)]


class TaskDigest:
    """A sum of digests, so that the order of vectors and of suites makes no difference."""

    def __init__(self) -> None:
        self._sum = 0

    def _add(self, values: list[object]) -> None:
        sha256, number = hashlib.sha256, int.from_bytes
        self._sum += sum([number(sha256(data).digest()) for data in canonical_each(values)])

    def add_cases(self, cases: list[Case]) -> None:
        self._add([(case.id, case.meaning()) for case in cases])

    def include(self, other: "TaskDigest") -> None:
        self._sum += other._sum

    def add_rules(self, suite: str, rules: list[Rule]) -> None:
        self._add([{"suite": suite, "match": [rule.meaning() for rule in rules]}])

    def hexdigest(self) -> str:
        return hashlib.sha256(b"%x" % self._sum).hexdigest()


class SuiteDigests:
    """The digests of a suite's selected vectors and of all of them. No vector is hashed twice."""

    def __init__(self, suite: str, rules: list[Rule]) -> None:
        self.selected, self._others = TaskDigest(), TaskDigest()
        self.selected.add_rules(suite, rules)

    def add(self, cases: list[Case], selected: list[Case]) -> None:
        if selected:
            self.selected.add_cases(selected)
        if len(selected) < len(cases):
            ids = {case.id for case in selected}
            self._others.add_cases([case for case in cases if case.id not in ids])

    def of_whole(self) -> str:
        """This equals the `task_id` of a run of this suite alone, without a filter."""
        whole = TaskDigest()
        whole.include(self.selected)
        whole.include(self._others)
        return whole.hexdigest()
