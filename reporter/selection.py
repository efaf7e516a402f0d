"""Which vectors a run takes, and the digest that names them."""

import hashlib
import re
from collections.abc import Iterable

from msgspec import Struct, field

from ..base.errors import RunError, counted, listing
from ..base.jsontext import canonical_each
from ..base.patterns import Patterns
from ..vectors.model import Case
from ..vectors.rules import Rule
from .results import members_of

_LONGEST_TYPED_ID = 200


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
    ids: list[str] = field(default_factory=list[str])
    exclude: list[str] = field(default_factory=list[str])
    exclude_tags: list[str] = field(default_factory=list[str])
    failed: dict[str, list[str]] = field(default_factory=dict[str, list[str]])
    """By implementation, the vectors that failed in an earlier report. Only they are run."""
    repeat: int = 1
    files: dict[str, list[str]] = field(default_factory=dict[str, list[str]])
    """For each suite of the config of which the PATHs name only some files, those files."""

    @property
    def filters_vectors(self) -> bool:
        filters = self.only, self.tags, self.ids, self.exclude, self.exclude_tags
        return any((*filters, self.failed, self.files))

    def takes(self, name: str) -> bool:
        """Whether an implementation is chosen. A pair is, by its name or by both of its members."""
        named = self.implementations
        return not named or name in named or all(each in named for each in members_of(name))


def typable_id(vector: str) -> str:
    """The id itself or, if no command line can hold it, a short form that `--id` takes for it."""
    if len(vector) <= _LONGEST_TYPED_ID and vector.isprintable():
        return vector
    start = "".join(c if c.isprintable() else "_" for c in vector[:60])
    return f"{start}~{_short_digest(vector)}"


def plain_id(vector: str) -> str:
    """Another form that `--id` takes. It needs no quotes, which on Windows cannot hold every id."""
    return f"{re.sub(r'[^A-Za-z0-9/]', '_', vector[:60])}~{_short_digest(vector)}"


def _short_digest(vector: str) -> str:
    return hashlib.sha256(vector.encode(errors="surrogatepass")).hexdigest()[:16]


def forms_of(vector: str, typed: Iterable[str]) -> set[str]:
    """The words that name a vector. The short forms are worked out only if one may be `typed`."""
    if any("~" in word for word in typed):
        return {vector, typable_id(vector), plain_id(vector)}
    return {vector}


def names_tag(word: str, tag: str) -> bool:
    """People call the tag example-42 "Example 42", or just 42."""
    word, tag = word.lower().replace(" ", "-"), tag.lower().replace(" ", "-")
    return word == tag or (word.isdecimal() and tag.endswith(f"-{word}"))


class Filter:
    """Chooses vectors by id and tag, and remembers which of the user's words matched nothing."""

    def __init__(self, selection: Selection) -> None:
        self._takes_all = not selection.filters_vectors
        self._only, self._tags = Patterns(selection.only), Patterns(selection.tags)
        self._excluded = Patterns(selection.exclude)
        self._excluded_tags = Patterns(selection.exclude_tags)
        self._ids = set(selection.ids)
        self._short_ids = [word for word in selection.ids if "~" in word]
        self._failed = {vector for ids in selection.failed.values() for vector in ids}
        self._files = {suite: set(files) for suite, files in selection.files.items()}
        words = {
            "--id": selection.ids,
            "--only": selection.only,
            "--tag": selection.tags,
            "--exclude": selection.exclude,
            "--exclude-tag": selection.exclude_tags,
        }
        self._words = {(flag, word) for flag in words for word in words[flag]}
        self.matched: set[tuple[str, str]] = set()
        """Each flag and word that has matched a vector."""
        self._tags_seen: set[str] = set()

    def apply(self, suite: str, cases: list[Case]) -> list[Case]:
        if self._takes_all:
            return cases
        files = self._files.get(suite)
        return [c for c in cases if self._takes(c) and (files is None or c.origin.file in files)]

    def _takes(self, case: Case) -> bool:
        """Every flag is tried on every case, so that one flag does not make another look idle."""
        named = self._matches("--only", self._only, (case.id,))
        if self._ids and (ids := self._ids & forms_of(case.id, self._short_ids)):
            self.matched |= {("--id", each) for each in ids}
            named = True
        self._tags_seen.update(case.tags)
        tagged = self._matches("--tag", self._tags, case.tags)
        excluded = self._matches("--exclude", self._excluded, (case.id,))
        excluded |= self._matches("--exclude-tag", self._excluded_tags, case.tags)
        if case.id in self._failed:
            self.matched.add(("--failed", case.id))
        return (
            (named or not (self._only or self._ids))
            and (tagged or not self._tags)
            and (case.id in self._failed or not self._failed)
            and not excluded
        )

    def _matches(self, flag: str, patterns: Patterns, texts: Iterable[str]) -> bool:
        if not patterns:
            return False
        found = {(flag, pattern) for text in texts for pattern in patterns.matching(text)}
        self.matched |= found
        return bool(found)

    def _hint(self, flag: str, word: str) -> str:
        for tag in sorted(self._tags_seen):
            if names_tag(word.rpartition("/")[2], tag):
                return f"did you mean --{'exclude-' * ('exclude' in flag)}tag {tag}?"
        return "an id starts with its suite's name; `vecrun list` shows ids and tags"

    def errors(self) -> list[RunError]:
        errors = [
            RunError(f'{f} "{word}" matches no vector', self._hint(f, word), kind="idle_filter")
            for f, word in sorted(self._words - self.matched)
        ]
        if unseen := sorted(v for v in self._failed if ("--failed", v) not in self.matched):
            message = (
                f"--failed: this run's suites lack {counted(len(unseen), 'vector')} that failed"
            )
            hint = "the report may be of other suites; --suite NAME takes only one suite's failures"
            errors.append(RunError(f"{message}: {listing(unseen, 3)}", hint, kind="idle_filter"))
        return errors


class TaskDigest:
    """A sum of digests, so that the order of vectors and of suites makes no difference."""

    def __init__(self, start: str = "0") -> None:
        self._sum = int(start, 16)

    def __str__(self) -> str:
        """The sum so far, with which another can `start`."""
        return f"{self._sum:x}"

    def _add(self, values: list[object]) -> None:
        sha256, number = hashlib.sha256, int.from_bytes
        self._sum += sum([number(sha256(data).digest()) for data in canonical_each(values)])

    def add_cases(self, cases: list[Case]) -> None:
        if cases:
            self._add([(case.id, case.meaning()) for case in cases])

    @staticmethod
    def of(parts: Iterable["TaskDigest"]) -> "TaskDigest":
        return TaskDigest(f"{sum(part._sum for part in parts):x}")

    def add_rules(self, suite: str, rules: list[Rule]) -> None:
        self._add([{"suite": suite, "match": [rule.meaning() for rule in rules]}])

    def hexdigest(self) -> str:
        return hashlib.sha256(b"%x" % self._sum).hexdigest()
