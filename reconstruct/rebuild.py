"""Rebuilding one vector: `based_on`, `$key`, `edit`, its profile, `patch` and what it is given."""

from collections.abc import Callable, Mapping
from typing import Any

from msgspec import UNSET, Struct

from ..base.errors import VecrunError, suggest
from ..base.jsontext import dumps, loads, show
from ..base.limits import Limits
from ..base.values import NUMBERS, as_json, children, is_array, is_object
from ..vectors.keys import Key, read_hex
from ..vectors.model import Case, Clue, Vector
from ..vectors.native import Entries, Entry, ask_profile, show_chain
from ..vectors.profile import Draft, Profile

DIRECTIONS = ("based_on", "submission_index")
_CONTAINERS = (dict, list)
_WORTH_KEEPING = 1024


class _Finished(Struct):
    """What a vector hands on to those that refer to it."""

    message: Any
    size: int
    given: tuple[str, ...]
    given_inputs: list[Any]
    sent_form: Callable[[Any], Any] | None
    draft: Draft
    links: int
    clue: Clue | None


class Rebuilder:
    def __init__(
        self,
        prefix: str,
        entries: Entries,
        keys: Mapping[str, Key],
        limits: Limits,
        on_derived: Callable[[Entry, dict[str, Any]], None],
    ) -> None:
        """`on_derived` is shown each vector that replaces members, with its base's input."""
        self._on_derived = on_derived
        self._prefix, self._entries, self._keys, self._limits = prefix, entries, keys, limits
        self._references = _KeyReferences(keys)
        self.used_keys = self._references.used
        self._finished: dict[str, _Finished] = {}
        self._kept_bytes = 0
        self._sizes, self._has_checked_copies = _Sizes(), False

    def case(self, entry: Entry) -> tuple[Case, int]:
        """The self-contained case, and about how many bytes it asks."""
        vector, base = entry.vector, entry.base
        if _copies(vector) and not self._has_checked_copies:
            # Copies can double an input at each link, so all are measured before any is sent.
            self._has_checked_copies = True
            for other in (other for other in self._entries if _copies(other.vector)):
                self._finish(other, keep=False)
        finished = self._finish(entry, keep=False)
        size = finished.size * (finished.draft.repeats + 1)
        size += len(dumps(finished.given_inputs)) if finished.given_inputs else 0
        earlier: list[Any] = []
        for name in finished.given:
            message, its_size = self._as_given(self._entries.look_up(name, "given", [entry]))
            earlier.append(message)
            size += its_size
        try:
            if size > self._limits.vector_bytes:
                raise self._limits.exceeded("vector_bytes", "the size of the input and its `given`")
            asked, given = self._request(entry, finished, earlier)
        except VecrunError as error:
            raise error.at(entry.place) from None
        case = Case(
            id=self._prefix + vector.id,
            input=asked,
            expected=vector.expected,
            origin=entry.file.origin,
            anchor=entry.anchor,
            tags=vector.tags,
            requires=vector.requires,
            skip=vector.skip,
            description=vector.description,
            operation=vector.operation,
            given=finished.given_inputs + given or UNSET,
            clue=finished.clue,
            based_on=None if base is None else self._prefix + base,
            change=None if base is None else _change_of(vector),
        )
        return case, size

    def message_of(self, entry: Entry) -> Any:
        """The finished message of a vector, which others can from now on be based on."""
        return self._finish(entry, keep=True).message

    def _as_given(self, entry: Entry) -> tuple[Any, int]:
        """What stands for a vector in the `given` of another, and its size."""
        finished = self._finish(entry, keep=True)
        try:
            form = finished.sent_form
            return form(finished.message) if form else finished.message, finished.size
        except VecrunError as error:
            raise error.at(entry.place) from None

    def _finish(self, entry: Entry, keep: bool) -> _Finished:
        """Walks down the chain and builds back up, so that no depth needs recursion."""
        if entry.vector.id in self._finished:
            return self._finished[entry.vector.id]
        chain, names = [entry], {entry.vector.id}
        while (base := chain[-1].base) is not None and base not in self._finished:
            if base in names:
                raise VecrunError(f"{entry.place}: based_on is a cycle: {show_chain(chain, base)}")
            chain.append(self._entries.look_up(base, "based_on", chain))
            names.add(base)
        finished = None if base is None else self._finished[base]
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
        self._kept_bytes += finished.size
        if self._kept_bytes > self._limits.file_bytes:
            raise self._limits.exceeded("file_bytes", "what based_on expands to")

    def _build(self, entry: Entry, base: _Finished | None) -> _Finished:
        vector, profile = entry.vector, entry.file.profile
        _check_alternatives(vector)
        links = base.links + 1 if base else 0
        if links > self._limits.chain:
            raise self._limits.exceeded("chain", "the length of the based_on chain")
        sent_form = profile.sent_form if profile and vector.inputs is not UNSET else None
        if base and base.sent_form not in (None, sent_form):
            hint = 'give this file the same "profile" as the file of its base'
            raise VecrunError("its base's input cannot be sent without the base's profile", hint)
        members = entry.members
        if base and profile:
            stated = base.draft.members
            members = {name: stated[name] for name in profile.inherited if name in stated} | members
        verdicts = () if vector.expected is UNSET else vector.expected.verdicts
        draft = Draft(members, self._keys, verdicts, self._repeats(vector), base and base.message)
        message = self._message(entry, base, draft)
        if _copies(vector):
            size = self._sizes.of(message)
        else:
            size = len(message if isinstance(message, bytes) else dumps(message))
        given, given_inputs = vector.given or (), vector.given_inputs or []
        if base and vector.given is UNSET and vector.given_inputs is UNSET:
            given, given_inputs = base.given, base.given_inputs
        clue = None
        if name := profile and profile.clue_member:
            stated = entry.members.get(name)
            clue = Clue(name, stated if isinstance(stated, str) else None)
        if not (clue and clue.hex) and base and base.clue and message == base.message:
            clue = base.clue
        return _Finished(message, size, given, given_inputs, sent_form, draft, links, clue)

    def _repeats(self, vector: Vector) -> int:
        if not vector.inputs or "submission_index" not in vector.inputs:
            return 0
        number = vector.inputs["submission_index"]
        if type(number) in NUMBERS and number > self._limits.submissions:
            raise self._limits.exceeded("submissions", "submission_index")
        if type(number) not in NUMBERS or number < 1 or number != int(number):
            raise VecrunError(f"submission_index is {show(number)}, not a whole number from 1")
        return int(number) - 1

    def _message(self, entry: Entry, base: _Finished | None, draft: Draft) -> Any:
        vector, profile = entry.vector, entry.file.profile
        if vector.input_hex is not UNSET:
            return read_hex(vector.input_hex, "input_hex")
        if vector.inputs is UNSET:
            return vector.input
        own = vector.inputs.copy()
        for name in DIRECTIONS:
            own.pop(name, None)
        message = self._references.resolve(own)
        if base and not own:
            message = base.message
        elif base:
            if not (is_object(base.message) and is_object(message)):
                raise VecrunError("its base's input is not an object, so has no members to replace")
            self._on_derived(entry, base.message)
            message = base.message | message
        if vector.edit:
            message = self._patched(message, vector.edit, "edit")
        if profile and is_object(message):
            message = ask_profile(profile, self._profile_message, profile, dict(message), draft)
        if not vector.patch:
            return message
        patched = self._patched(message, vector.patch, "patch")
        if profile and profile.sent_form:
            _refuse_unsent_change(message, patched, profile.sent_form)
        return patched

    def _patched(self, message: Any, operations: list[dict[str, Any]], member: str) -> Any:
        from .patching import apply_patch

        resolved = self._references.resolve(operations)
        return apply_patch(message, resolved, member, self._limits, self._sizes.of)

    def _request(
        self, entry: Entry, finished: _Finished, given: list[Any]
    ) -> tuple[Any, list[Any]]:
        profile = entry.file.profile
        if profile and entry.vector.inputs is not UNSET:
            asked, given = ask_profile(profile, self._profile_request, profile, finished, given)
        else:
            asked, given = finished.message, given + [finished.message] * finished.draft.repeats
        if given and any(isinstance(other, bytes) for other in given):
            hint = 'write the bytes as hex text in "input"'
            raise VecrunError("`given` is a list of JSON inputs, and cannot hold bytes", hint)
        return asked, given

    def _profile_message(self, profile: Profile, inputs: dict[str, Any], draft: Draft) -> Any:
        message = profile.message(inputs, draft)
        return self._plain(message) if profile.code else message

    def _profile_request(
        self, profile: Profile, finished: _Finished, given: list[Any]
    ) -> tuple[Any, list[Any]]:
        asked, earlier = profile.request(finished.message, given, finished.draft)
        return (
            (self._plain(asked), self._plain(list(earlier))) if profile.code else (asked, earlier)
        )

    def _plain(self, made: Any) -> Any:
        """Through JSON, so that what a user's profile makes is as plain as what a file holds."""
        return made if isinstance(made, bytes) else loads(dumps(as_json(made)), self._limits)


def _change_of(vector: Vector) -> dict[str, Any]:
    own = {name: value for name, value in (vector.inputs or {}).items() if name != "based_on"}
    stated = {"inputs": own, "edit": vector.edit, "patch": vector.patch}
    return {name: value for name, value in stated.items() if value}


def _refuse_unsent_change(before: Any, after: Any, sent_form: Callable[[Any], Any]) -> None:
    """A patch of what only the profile reads, such as a signer's name, tampers with nothing."""
    if dumps(before) != dumps(after) and dumps(sent_form(before)) == dumps(sent_form(after)):
        hint = 'the message is finished before "patch" applies; "edit" applies earlier'
        raise VecrunError("its patch changes nothing that is sent", hint)


def _copies(vector: Vector) -> bool:
    if not (vector.edit or vector.patch):
        return False
    return any(each.get("op") == "copy" for each in (*(vector.edit or ()), *(vector.patch or ())))


def _check_alternatives(vector: Vector) -> None:
    if (vector.inputs, vector.input, vector.input_hex).count(UNSET) != 2:
        raise VecrunError('a vector has exactly one of "inputs", "input" and "input_hex"')
    if vector.inputs is UNSET and (vector.edit, vector.patch) != (UNSET, UNSET):
        member = "edit" if vector.patch is UNSET else "patch"
        raise VecrunError(f'"{member}" goes with "inputs": a literal input is not interpreted')
    if vector.given is not UNSET and vector.given_inputs is not UNSET:
        raise VecrunError('a vector takes "given" or "given_inputs", not both')
    expected = vector.expected
    if expected is not UNSET and expected.output is not UNSET and expected.output_any_of:
        raise VecrunError('"expected" takes "output" or "output_any_of", not both')


class _KeyReferences:
    """`{"$key": NAME, "as": FORM}` stands for a key of the suite in an input."""

    def __init__(self, keys: Mapping[str, Key]) -> None:
        self._keys = keys
        self.used: set[str] = set()
        self._forms: dict[tuple[str, str], Any] = {}

    def resolve(self, value: Any) -> Any:
        """A copy of an object or an array, with each reference replaced."""
        copy = value.copy()
        if type(value) is list:
            places = enumerate(copy)
        elif "$key" in value:
            return self._form(value)
        else:
            places = copy.items()
        for step, member in places:
            if type(member) in _CONTAINERS:
                copy[step] = self.resolve(member)
        return copy

    def _form(self, reference: dict[str, Any]) -> Any:
        name = reference["$key"]
        if not isinstance(name, str) or name not in self._keys:
            raise VecrunError(f"there is no key {show(name)}", suggest(str(name), self._keys))
        if len(reference) != 2 or "as" not in reference:
            hint = f'write {{"$key": "{name}", "as": "public_key_hex"}}'
            message = 'a key reference has the members "$key" and "as", and no others'
            raise VecrunError(message, hint)
        if (which := (name, str(reference["as"]))) not in self._forms:
            self._forms[which] = self._keys[name].form(reference["as"])
            self.used.add(name)
        form = self._forms[which]
        return dict(form) if is_object(form) else form


class _Sizes:
    """The size of a value as JSON, found without writing it out.

    A patch that copies a value into itself doubles its size, but shares the parts. Measuring each
    shared part once shows at once that a chain of such patches passes the limit.
    """

    def __init__(self) -> None:
        self._known: dict[int, tuple[int, Any]] = {}
        """By id, each large part with its size. Holding the part keeps its id from being reused."""

    def of(self, value: Any) -> int:
        if id(value) in self._known:
            return self._known[id(value)][0]
        if is_object(value) or is_array(value):
            punctuation = (
                len(dumps(list(value))) + len(value) if is_object(value) else len(value) + 1
            )
            size = punctuation + sum(self.of(child) for _, child in children(value))
        else:
            size = len(dumps(value))
        if size > _WORTH_KEEPING:
            self._known[id(value)] = size, value
        return size
