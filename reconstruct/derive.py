"""The reconstructor: `based_on`, `given`, `submission_index` and profiles."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

from msgspec import UNSET, Struct

from ..vectors.errors import VecrunError, suggest
from ..vectors.finding import SuiteFiles
from ..vectors.jsontext import dumps, loads, show
from ..vectors.keys import Key, read_hex
from ..vectors.limits import Limits
from ..vectors.model import Case, Vector
from ..vectors.native import NativeFile, ProfileFinder, Written, ask_profile
from ..vectors.profile import Draft
from ..vectors.readers import Reading
from ..vectors.spec import SuiteSpec
from ..vectors.values import NUMBERS, is_object
from .patching import apply_patch, resolve_keys


class _Entry(NamedTuple):
    """One written vector, with what stands around it."""

    vector: Vector
    file: NativeFile
    anchor: Any
    members: dict[str, Any]

    @property
    def base(self) -> Any:
        return self.vector.inputs.get("based_on", UNSET) if self.vector.inputs else UNSET

    @property
    def place(self) -> str:
        return self.file.place(self.vector.id, self.anchor)


class _Finished(Struct):
    """What a vector hands on to those that refer to it."""

    message: Any
    given: tuple[str, ...]
    draft: Draft
    links: int


class NativeSuite:
    def __init__(
        self, name: str, spec: SuiteSpec, files: SuiteFiles, limits: Limits, profiles: ProfileFinder
    ) -> None:
        self._prefix, self._limits = f"{name}/", limits
        self.notes: dict[str, None] = {}
        reading = Reading(spec, limits, self.notes, {})
        self.files = [NativeFile(source, reading, profiles) for source in files.sources]
        self.keys: dict[str, Key] = {}
        self.used_keys: set[str] = set()
        for file in self.files:
            for key in file.keys.values():
                if self.keys.setdefault(key.name, key) != key:
                    message = f'key "{key.name}": another file of the suite defines it differently'
                    raise VecrunError(f"{file.source.label}, {message}")
        self._finished: dict[str, _Finished] = {}
        self._kept_bytes = 0

    def _written(self) -> Iterator[Written]:
        return (batch for file in self.files for batch in file.batches())

    def _entries(self) -> Iterator[_Entry]:
        return (_entry(b, index) for b in self._written() for index in range(len(b.vectors)))

    def batches(self) -> Iterator[list[Case]]:
        seen: set[str] = set()
        for batch in self._written():
            cases = self._cases(batch)
            before = len(seen)
            seen.update([vector.id for vector in batch.vectors])
            if len(seen) - before < len(cases):
                raise self._repeated_id()
            yield cases

    def _cases(self, batch: Written) -> list[Case]:
        prefix, origin = self._prefix, batch.file.origin
        plain = batch.file.profile is None and b'"$key"' not in dumps(
            [v.inputs for v in batch.vectors]
        )
        # The first branch is `_case` for the vectors that need no reconstruction, at loop speed.
        return [
            Case(
                prefix + v.id,
                v.inputs or v.input,
                v.expected,
                origin,
                anchor,
                v.tags,
                v.requires,
                v.skip,
            )
            if plain
            and v.patch is v.given is v.input_hex is UNSET
            and (
                v.input is UNSET
                and "based_on" not in v.inputs
                and "submission_index" not in v.inputs
                if v.inputs
                else v.inputs is UNSET and v.input is not UNSET
            )
            and (v.expected is UNSET or v.expected.output_any_of is UNSET)
            else self._case(_entry(batch, index))
            for index, (v, anchor) in enumerate(zip(batch.vectors, batch.anchors, strict=True))
        ]

    def _repeated_id(self) -> VecrunError:
        first: dict[str, tuple[NativeFile, Any]] = {}
        for entry in self._entries():
            if entry.vector.id in first:
                file, anchor = first[entry.vector.id]
                message = f"{entry.place}: this id is repeated"
                return VecrunError(message, f"the first is in {file.origin.place(anchor)}")
            first[entry.vector.id] = entry.file, entry.anchor
        raise AssertionError("no id is repeated")

    @cached_property
    def _referred(self) -> Mapping[str, _Entry]:
        """Only the vectors that others refer to are kept, which takes two more passes."""
        names: set[str] = set()
        for entry in self._entries():
            names.update(entry.vector.given or ())
            if isinstance(entry.base, str):
                names.add(entry.base)
        return {e.vector.id: e for e in self._entries() if e.vector.id in names}

    def _look_up(self, name: str, role: str, chain: list[_Entry]) -> _Entry:
        if name in self._referred:
            return self._referred[name]
        shown = f" ({_chain(chain, name)})" if len(chain) > 1 else ""
        raise VecrunError(
            f'{chain[-1].place}: {role} "{name}" is not in this suite{shown}',
            suggest(name, (entry.vector.id for entry in self._entries())),
        )

    def _finish(self, entry: _Entry, keep: bool) -> _Finished:
        """Walks down the chain and builds back up, so that no depth needs recursion."""
        if entry.vector.id in self._finished:
            return self._finished[entry.vector.id]
        chain, names = [entry], {entry.vector.id}
        while (base := chain[-1].base) is not UNSET:
            if not isinstance(base, str):
                raise VecrunError(f"{chain[-1].place}: based_on is {show(base)}, not a vector's id")
            if base in self._finished:
                break
            if base in names:
                raise VecrunError(f"{entry.place}: based_on is a cycle: {_chain(chain, base)}")
            chain.append(self._look_up(base, "based_on", chain))
            names.add(base)
        finished = None if base is UNSET else self._finished[base]
        for link in reversed(chain):
            try:
                finished = self._build(link, finished)
                if link is not entry or keep:
                    self._keep(link.vector.id, finished)
            except VecrunError as error:
                raise error.at(link.place) from None
        assert finished
        return finished

    def _keep(self, name: str, finished: _Finished) -> None:
        self._finished[name] = finished
        self._kept_bytes += _size(finished.message)
        if self._kept_bytes > self._limits.file_bytes:
            raise self._limits.exceeded("file_bytes", "what based_on expands to")

    def _build(self, entry: _Entry, base: _Finished | None) -> _Finished:
        vector, profile = entry.vector, entry.file.profile
        stated = [v for v in (vector.inputs, vector.input, vector.input_hex) if v is not UNSET]
        if len(stated) != 1:
            raise VecrunError('a vector has exactly one of "inputs", "input" and "input_hex"')
        links = base.links + 1 if base else 0
        if links > self._limits.chain:
            raise self._limits.exceeded("chain", "the length of the based_on chain")
        inherited = profile.inherited if profile and base else ()
        members = {n: v for n, v in base.draft.members.items() if n in inherited} if base else {}
        draft = Draft(
            members | entry.members,
            self.keys,
            () if vector.expected is UNSET else vector.expected.verdicts,
            self._repeats(vector),
        )
        given = vector.given if vector.given is not UNSET else base.given if base else ()
        return _Finished(self._message(entry, base, draft), given, draft, links)

    def _repeats(self, vector: Vector) -> int:
        number = vector.inputs.get("submission_index", 1) if vector.inputs else 1
        if type(number) in NUMBERS and number > self._limits.submissions:
            raise self._limits.exceeded("submissions", "submission_index")
        if type(number) not in NUMBERS or number < 1 or number % 1:
            raise VecrunError(f"submission_index is {show(number)}, not a whole number from 1")
        return int(number) - 1

    def _message(self, entry: _Entry, base: _Finished | None, draft: Draft) -> Any:
        vector = entry.vector
        if vector.inputs is UNSET:
            if vector.patch is not UNSET:
                raise VecrunError('"patch" goes with "inputs": a literal input is not interpreted')
            if vector.input_hex is not UNSET:
                return read_hex(vector.input_hex, "input_hex")
            return vector.input
        own = {n: v for n, v in vector.inputs.items() if n not in ("based_on", "submission_index")}
        message = resolve_keys(own, self.keys, self.used_keys)
        if base and not own:
            message = base.message
        elif base:
            if not (is_object(base.message) and is_object(message)):
                raise VecrunError("its base's input is not an object, so has no members to replace")
            message = base.message | message
        if entry.file.profile and is_object(message):
            message = ask_profile(entry.file.profile.message, dict(message), draft)
        if vector.patch:
            if isinstance(message, bytes):
                raise VecrunError("its base's input is bytes, which cannot be patched")
            patch = resolve_keys(vector.patch, self.keys, self.used_keys)
            message = apply_patch(message, patch, self._limits)
        return message

    def _case(self, entry: _Entry) -> Case:
        vector = entry.vector
        finished = self._finish(entry, keep=False)
        earlier = [self._look_up(name, "given", [entry]) for name in finished.given]
        given = [self._finish(other, keep=True).message for other in earlier]
        try:
            if vector.expected and UNSET not in (
                vector.expected.output,
                vector.expected.output_any_of,
            ):
                raise VecrunError('"expected" takes "output" or "output_any_of", not both')
            asked, given = self._request(entry, finished, given)
        except VecrunError as error:
            raise error.at(entry.place) from None
        canonical = entry.members.get("canonical_hex")
        base = None if entry.base is UNSET else self._finished[entry.base]
        if canonical is None and base and finished.message == base.message:
            canonical = self._referred[entry.base].members.get("canonical_hex")
        return Case(
            self._prefix + vector.id,
            asked,
            vector.expected,
            entry.file.origin,
            entry.anchor,
            vector.tags,
            vector.requires,
            vector.skip,
            given or UNSET,
            canonical if isinstance(canonical, str) else None,
            self._prefix + entry.base if base else None,
        )

    def _request(
        self, entry: _Entry, finished: _Finished, given: list[Any]
    ) -> tuple[Any, list[Any]]:
        message, draft, most = finished.message, finished.draft, self._limits.vector_bytes
        size = _size(message) * (draft.repeats + 1)
        for other in given:
            size += _size(other) if size <= most else 0
        if size > most:
            raise self._limits.exceeded("vector_bytes", "the size of the input and its `given`")
        profile = entry.file.profile
        if profile and entry.vector.inputs is not UNSET:
            # Through JSON, so that what a profile makes is as plain as what a file holds.
            made = ask_profile(
                lambda: _as_pair(profile.request(message, given, draft), self._limits)
            )
            return made
        given = given + [message] * draft.repeats
        if any(isinstance(other, bytes) for other in given):
            hint = 'write the bytes as hex text in "input"'
            raise VecrunError("`given` is a list of JSON inputs, and cannot hold bytes", hint)
        return message, given


def _as_pair(made: tuple[Any, list[Any]], limits: Limits) -> tuple[Any, list[Any]]:
    from ..vectors.expressions import as_json

    asked, given = made
    plain = loads(dumps(as_json([asked, list(given)])), limits)
    return asked if isinstance(asked, bytes) else plain[0], plain[1]


def _entry(batch: Written, index: int) -> _Entry:
    members = batch.members[index] if batch.members else {}
    return _Entry(batch.vectors[index], batch.file, batch.anchors[index], members)


def _size(value: Any) -> int:
    return len(value if isinstance(value, bytes) else dumps(value))


def _chain(chain: list[_Entry], last: str) -> str:
    names = [entry.vector.id for entry in chain] + [last]
    return " -> ".join(names if len(names) < 16 else [*names[:7], "...", *names[-7:]])
