"""vecrun's own format: its files, their vectors as they are written, and finding one by its id."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, NamedTuple

import msgspec
from msgspec import UNSET, Struct, field

from ..base.errors import Stop, VecrunError, suggest
from ..base.json_places import LongList
from ..base.jsontext import show
from ..base.shapes import Word, convert
from ..base.snapshot import Snapshot
from ..base.values import as_json, is_object, read_fraction
from .keys import Key, load_key
from .model import BATCH, VALID, Origin, Vector
from .profile import Profile
from .readers import needs_a_mapping
from .readers.interface import Reading, Repeated, anchors_of
from .readers.json_values import (
    MoreThanOneValue,
    anchors_of_items,
    origin_of_items,
    read_json,
    read_lines,
    split_long_file,
)
from .readers.native import NativeReader
from .readers.yaml_values import YamlReader
from .rules import RuleSpec

FORMAT = "vecrun/1"
_VECTOR = msgspec.json.Decoder(Vector, float_hook=read_fraction)


class FoundIn(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The suite whose inputs `explore` or `mutate` varied, and how that one is sent and judged."""

    suite: Word
    match: list[RuleSpec] = []
    operations: dict[str, list[RuleSpec]] = {}
    reject_codes: tuple[int, ...] = ()
    json_operations: tuple[str | None, ...] = ()
    """The operations whose texts are sent as JSON, because that suite also has other inputs."""
    digest: str = ""
    """Of the file as it was written, so that it is not replaced once someone has changed it."""


class _Header(Struct, forbid_unknown_fields=True):
    format: Literal["vecrun/1"]
    profile: str | msgspec.UnsetType = UNSET
    description: str = ""
    version: Word | msgspec.UnsetType = UNSET
    requirements: dict[Word, Any] = field(default_factory=dict[str, Any])
    keys: dict[str, dict[str, Any]] = field(default_factory=dict[str, dict[str, Any]])
    found_in: FoundIn | None = None
    schema: str = field(default="", name="$schema")


class Written(Struct):
    """Some vectors of one file. `members` holds, for each, those that its profile adds."""

    file: "NativeFile"
    vectors: list[Vector]
    anchors: Sequence[Any]
    members: list[dict[str, Any]] | None


class NativeFile:
    def __init__(
        self,
        snapshot: Snapshot,
        reader: NativeReader,
        reading: Reading,
        find_profile: Callable[[str], Profile],
    ) -> None:
        self.snapshot, self.reader, self._reading = snapshot, reader, reading
        self._records: list[Any] | None = None  # JSON Lines are not kept, but read on each pass.
        self._long_list: LongList | None = None
        self._key_vectors: list[Any] = []
        self._has_header = True
        self._syntax = reader.syntax_of(snapshot)
        if self._syntax == "json-lines":
            self.origin = Origin.of(snapshot)
            first = next(read_lines(snapshot, reading), None)
            self._refuse(first.repeated if first else [])
            top = first.values[0] if first else None
            if not (is_object(top) and "format" in top):
                self._has_header = False
                if top is not None and not (is_object(top) and "id" in top):
                    raise self._not_native([top])
                top = {"format": FORMAT}
        elif needs_a_mapping(snapshot.path.name):
            raise self._not_native(None)
        elif (split := self._split_if_long()) and "format" in split[0]:
            top, self._long_list = split
            del top["vectors"]
            self.origin = origin_of_items(snapshot, split[1])
        else:
            top = self._read_whole()
        header = convert(top, _Header, snapshot.label, "member")
        self.version, self.description = header.version or None, header.description
        self.found_in, self.profile_name = header.found_in, header.profile
        self.requirements: dict[str, str] = header.requirements
        for tag, sentence in header.requirements.items():
            if not (isinstance(sentence, str) and sentence.strip()):
                raise VecrunError(
                    f'{snapshot.label}, requirement "{tag}": {show(sentence)} is no sentence',
                    "`requirements` maps each tag to the text that it stands for",
                )
        try:
            stated = header.profile
            self.profile = None if stated is UNSET else find_profile(stated)
        except VecrunError as error:
            raise error.at(snapshot.label) from None
        self.keys = {name: self._key(name, written) for name, written in header.keys.items()}

    def _split_if_long(self) -> tuple[Any, LongList] | None:
        is_json = self._syntax == "json"
        return split_long_file(self.snapshot, "vectors", self._reading) if is_json else None

    def _read_whole(self) -> dict[str, Any]:
        yaml = YamlReader(scalars=self.reader.scalars)
        read = yaml.document if self._syntax == "yaml" else read_json
        try:
            document, self.origin, repeated, _ = read(self.snapshot, self._reading)
        except MoreThanOneValue:
            message = f"{self.snapshot.label}: holds more than one JSON value"
            raise VecrunError(message, "if it is JSON Lines, end its name in .jsonl") from None
        if not (is_object(document) and "format" in document):
            raise self._not_native(document)
        self._refuse(repeated)
        if "vectors" not in document:
            convert(document, _Header, self.snapshot.label, "member")
            raise VecrunError(f'{self.snapshot.label}: the member "vectors" is missing')
        self._records = convert(document["vectors"], list[Any], f"{self.snapshot.label}: vectors")
        return {name: value for name, value in document.items() if name != "vectors"}

    def _refuse(self, repeated: list[Repeated]) -> None:
        for each in repeated:
            message = f'{self.origin.place(each.anchor)}: the member "{each.name}" is repeated'
            raise VecrunError(message, "keep the one that is meant")

    def _not_native(self, document: Any) -> VecrunError:
        from .presets import guess_format

        message = f'{self.snapshot.label}: not a native suite (it has no "format": "{FORMAT}")'
        return VecrunError(message, guess_format(self.snapshot, document))

    def _key(self, name: str, written: dict[str, Any]) -> Key:
        place = f'{self.snapshot.label}, key "{name}"'
        key = load_key(name, written, self.profile.key_members if self.profile else (), place)
        if self.profile:
            try:
                ask_profile(self.profile, self.profile.check_key, key)
            except VecrunError as error:
                raise error.at(place) from None
        return key

    def add_key_vectors(self, key: Key) -> None:
        if profile := self.profile:
            try:
                self._key_vectors += ask_profile(
                    profile, lambda: as_json(list(profile.key_vectors(key)))
                )
            except VecrunError as error:
                raise error.at(f'{self.snapshot.label}, key "{key.name}"') from None

    def batches(self) -> Iterator[Written]:
        if self._key_vectors:
            yield self._check(self._key_vectors, [None] * len(self._key_vectors))
        if self._long_list is not None:
            for start in range(0, len(self._long_list), BATCH):
                yield self._part_of(self._long_list, start)
            return
        if self._records is not None:
            for start in range(0, len(self._records), BATCH):
                records = self._records[start : start + BATCH]
                yield self._check(records, anchors_of(records))
            return
        skip = int(self._has_header)
        for lines in read_lines(self.snapshot, self._reading):
            self._refuse(lines.repeated)
            yield self._check(lines.values[skip:], lines.anchors[skip:])
            skip = 0

    def _part_of(self, long_list: LongList, start: int) -> Written:
        stop = min(start + BATCH, len(long_list))
        anchors, adds_members = anchors_of_items(start, stop), self.profile and self.profile.members
        if not adds_members and (
            vectors := long_list.part_quickly(start, stop, _VECTOR, _unstated_verdicts)
        ):
            return Written(self, vectors, anchors, None)
        try:
            records = long_list.part(start, stop)
        except VecrunError as error:
            self._read_whole()  # This raises the same error, with its line.
            raise error.at(self.snapshot.label) from None
        return self._check(records, anchors)

    def _check(self, records: list[Any], anchors: Sequence[Any]) -> Written:
        members = None
        if added := self.profile and self.profile.members:
            members = [{n: r[n] for n in added if n in r} if is_object(r) else {} for r in records]
            records = [
                {n: value for n, value in r.items() if n not in added} if is_object(r) else r
                for r in records
            ]
        try:
            vectors = msgspec.convert(records, list[Vector])
        except (msgspec.ValidationError, UnicodeEncodeError):
            vectors = [self._check_one(*pair) for pair in zip(records, anchors, strict=True)]
        return Written(self, vectors, anchors, members)

    def _check_one(self, record: Any, anchor: Any) -> Vector:
        name = record.get("id") if is_object(record) else None
        return convert(record, Vector, self.place(name, anchor), "member")

    def place(self, name: object, anchor: Any) -> str:
        vector = f'vector "{name}"' if isinstance(name, str) else "a vector"
        return f"{self.origin.place(anchor)}, {vector}"


def _unstated_verdicts(vectors: list[Vector]) -> int:
    """A verdict that was decoded is a new text, and only the default is this very object."""
    return len([v for v in vectors if v.expected is not UNSET and v.expected.verdict is VALID])


def ask_profile(profile: Profile, call: Callable[..., Any], *arguments: Any) -> Any:
    """Run a profile's code, whose faults are errors of the suite rather than of vecrun."""
    try:
        return call(*arguments)
    except ValueError as error:
        raise VecrunError(str(error), _whose(profile)) from None
    except VecrunError as error:
        raise VecrunError(error.message, error.hint or _whose(profile)) from None
    except (KeyboardInterrupt, Stop):
        raise
    except BaseException as error:
        message = f"the profile raised {type(error).__name__}: {error}"
        raise VecrunError(message, _whose(profile)) from None


def _whose(profile: Profile) -> str | None:
    plugin = profile.code
    return plugin and f'that is the profile "{plugin.name}" ({plugin.target})'


class Entry(NamedTuple):
    """One written vector, with what stands around it."""

    vector: Vector
    file: NativeFile
    anchor: Any
    members: dict[str, Any]

    @staticmethod
    def of(batch: Written, index: int) -> "Entry":
        members = batch.members[index] if batch.members else {}
        return Entry(batch.vectors[index], batch.file, batch.anchors[index], members)

    @property
    def base(self) -> str | None:
        inputs = self.vector.inputs
        if inputs is UNSET or "based_on" not in inputs:
            return None
        if not isinstance(base := inputs["based_on"], str):
            raise VecrunError(f"{self.place}: based_on is {show(base)}, not a vector's id")
        return base

    @property
    def place(self) -> str:
        return self.file.place(self.vector.id, self.anchor)


class Entries:
    def __init__(self, files: list[NativeFile]) -> None:
        self._files = files

    def written(self) -> Iterator[Written]:
        return (batch for file in self._files for batch in file.batches())

    def __iter__(self) -> Iterator[Entry]:
        return (Entry.of(b, index) for b in self.written() for index in range(len(b.vectors)))

    @cached_property
    def referred(self) -> Mapping[str, Entry]:
        """Only the vectors that others refer to are kept, which takes two more passes."""
        names: set[str | None] = set()
        for entry in self:
            names.add(entry.base)
            names.update(entry.vector.given or ())
        return {
            vector.id: Entry.of(batch, index)
            for batch in self.written()
            for index, vector in enumerate(batch.vectors)
            if vector.id in names
        }

    def look_up(self, name: str, role: str, chain: list[Entry]) -> Entry:
        """The vector that the last of `chain` refers to."""
        if name in self.referred:
            return self.referred[name]
        shown = f" ({show_chain(chain, name)})" if len(chain) > 1 else ""
        raise VecrunError(
            f'{chain[-1].place}: {role} "{name}" is not in this suite{shown}',
            suggest(name, (entry.vector.id for entry in self)),
        )

    def refuse_repeated_id(self) -> None:
        first: dict[str, tuple[NativeFile, Any]] = {}
        for entry in self:
            if entry.vector.id in first:
                file, anchor = first[entry.vector.id]
                message = f"{entry.place}: this id is repeated"
                raise VecrunError(message, f"the first is in {file.origin.place(anchor)}")
            first[entry.vector.id] = entry.file, entry.anchor


def show_chain(chain: list[Entry], last: str) -> str:
    names = [entry.vector.id for entry in chain] + [last]
    return " -> ".join(names if len(names) < 16 else [*names[:7], "...", *names[-7:]])
