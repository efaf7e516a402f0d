"""A native suite: its files, its keys, and its vectors as self-contained cases."""

from collections.abc import Callable, Iterator

from msgspec import UNSET, structs

from ..base.errors import VecrunError
from ..base.jsontext import dumps
from ..base.limits import MIB
from ..vectors.keys import Key
from ..vectors.model import Case, Vector
from ..vectors.native import Entries, Entry, NativeFile, Written
from ..vectors.profile import Profile
from ..vectors.readers.interface import Reading
from ..vectors.readers.native import NativeReader
from ..vectors.sources.local import SuiteFiles
from ..vectors.spec import SuiteSpec
from .misplaced import MisplacedDirections
from .rebuild import DIRECTIONS, Rebuilder

_BATCH_BYTES = 8 * MIB  # A few written lines can expand to a large case.


class NativeSuite:
    def __init__(
        self,
        spec: SuiteSpec,
        files: SuiteFiles,
        reading: Reading,
        find_profile: Callable[[str], Profile],
    ) -> None:
        reader, self._account = spec.reader, reading.account
        assert isinstance(reader, NativeReader)
        self._prefix = f"{self._account.suite}/"
        self.files = [NativeFile(each, reader, reading, find_profile) for each in files.snapshots]
        self.keys: dict[str, Key] = {}
        for file in self.files:
            for key in file.keys.values():
                self._add_key(key, file)
        self.version = _shared_version(self.files)
        # What a search says of its own few vectors does not describe the suite that they join.
        own = [file for file in self.files if not file.found_in] or self.files
        self.description = "\n".join({f.description: None for f in own if f.description})
        self.requirements = _shared_requirements(self.files)
        first, *others = (
            file.found_in and structs.replace(file.found_in, digest="") for file in self.files
        )
        self.found_in = first if all(other == first for other in others) else None
        self.entries = Entries(self.files)
        self._misplaced = MisplacedDirections(self._account, self.keys)
        self.rebuilder = Rebuilder(
            self._prefix, self.entries, self.keys, reading.limits, self._misplaced.look_at_derived
        )
        self.used_keys = self.rebuilder.used_keys

    def _add_key(self, key: Key, file: NativeFile) -> None:
        """Several files may state one key, which then yields its vectors once."""
        if key.name not in self.keys:
            self.keys[key.name] = key
            file.add_key_vectors(key)
        elif self.keys[key.name] != key:
            message = f'key "{key.name}": another file of the suite defines it differently'
            raise VecrunError(f"{file.snapshot.label}, {message}", "the files share their keys")

    def batches(self) -> Iterator[list[Case]]:
        seen: set[int] = set()  # Hashes take less memory than ids. A clash is looked into.
        empty = {file: None for file in self.files if not (file.keys or file.requirements)}
        for batch in self.entries.written():
            if batch.vectors:
                empty.pop(batch.file, None)
            input_names = self._misplaced.look_at(batch)
            total = len(seen) + len(batch.vectors)
            seen.update(map(hash, [vector.id for vector in batch.vectors]))
            if len(seen) < total:
                self.entries.refuse_repeated_id()
            if batch.file.profile is None and _stand_alone(batch.vectors, input_names):
                yield self._as_written(batch)
            else:
                yield from self._rebuilt(batch)
        self._misplaced.conclude(lambda text: hash(text) in seen)
        for snapshot in (file.snapshot for file in empty):
            self._account.doubt("empty", snapshot.relative, snapshot.file, "it has no vectors")

    def _as_written(self, batch: Written) -> list[Case]:
        prefix, origin = self._prefix, batch.file.origin
        return [  # A case is made faster by position than by keyword.
            Case(
                prefix + v.id,
                v.input if v.inputs is UNSET else v.inputs,
                v.expected,
                origin,
                anchor,
                v.tags,
                v.requires,
                v.skip,
                v.description,
                v.operation,
            )
            for v, anchor in zip(batch.vectors, batch.anchors, strict=True)
        ]

    def _rebuilt(self, batch: Written) -> Iterator[list[Case]]:
        cases: list[Case] = []
        held = 0
        for index in range(len(batch.vectors)):
            case, size = self.rebuilder.case(Entry.of(batch, index))
            cases.append(case)
            held += size
            if held > _BATCH_BYTES:
                yield cases
                cases, held = [], 0
        yield cases


def _shared_version(files: list[NativeFile]) -> str | None:
    stating = [file for file in files if file.version]
    for file in (file for file in stating if file.version != stating[0].version):
        raise VecrunError(
            f'{file.snapshot.label}: its version is "{file.version}", but that of '
            f'{stating[0].snapshot.label} is "{stating[0].version}"',
            "a suite has one version; state it in one file, or alike in all",
        )
    return stating[0].version if stating else None


def _shared_requirements(files: list[NativeFile]) -> dict[str, str]:
    first: dict[str, NativeFile] = {}
    for file in files:
        for tag, sentence in file.requirements.items():
            if first.setdefault(tag, file).requirements[tag] != sentence:
                raise VecrunError(
                    f'{file.snapshot.label}, requirement "{tag}": '
                    f"{first[tag].snapshot.label} words it differently",
                    "the files share their requirements; state it in one file, or alike in all",
                )
    return {tag: file.requirements[tag] for tag, file in first.items()}


def _stand_alone(vectors: list[Vector], input_names: set[str]) -> bool:
    """Whether all can be fed as they are written, which takes a fraction of the time.

    A test tries this with each member that a vector can have.
    """
    has_more = input_names.intersection(DIRECTIONS) or [
        v
        for v in vectors
        if (v.inputs is UNSET) is (v.input is UNSET)
        or not (v.input_hex is v.edit is v.patch is v.given is UNSET)
        or v.given_inputs
        or (v.expected is not UNSET and v.expected.output_any_of is not UNSET)
    ]
    return not has_more and b'"$key"' not in dumps([v.inputs for v in vectors if v.inputs])
