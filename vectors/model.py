"""What a vector is, before and after reconstruction."""

import operator
from collections.abc import Callable
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import UNSET, Meta, Struct, UnsetType

from ..base.jsontext import builtins
from ..base.shapes import Word
from ..base.snapshot import Snapshot

VALID = "valid"
INVALID = "invalid"
OperationName = Annotated[str, Meta(pattern=r"^[A-Za-z][A-Za-z0-9_-]*$(?!\n)")]
"""It goes into a command, a URL or the name of a function, so it is one plain word."""
OutputFormat = Literal["json", "text", "hex"]
BATCH = 256  # This many cases are handed on together. More would not stay in the processor's cache.


class Expected(Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    """The verdicts that are acceptable, and the output that must come with `valid`."""

    verdict: Word | Annotated[tuple[Word, ...], Meta(min_length=1)] = VALID
    output: Any = UNSET
    output_any_of: Annotated[list[Any], Meta(min_length=1)] | UnsetType = UNSET

    @property
    def verdicts(self) -> tuple[str, ...]:
        return (self.verdict,) if isinstance(self.verdict, str) else self.verdict

    @property
    def outputs(self) -> list[Any]:
        """The acceptable outputs; none where the output is not checked."""
        if self.output is not UNSET:
            return [self.output]
        return [] if self.output_any_of is UNSET else self.output_any_of

    def meaning(self) -> dict[str, list[Any]]:
        """The one form that every spelling of this expectation shares."""
        verdict = self.verdict
        verdicts = [verdict] if isinstance(verdict, str) else sorted(set(verdict))
        return {"verdicts": verdicts, "outputs": self.outputs}


class Then(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A vector's output goes on to this operation, and the expectation is about that answer."""

    operation: OperationName
    """The operation that reads the output."""
    input: Word | dict[str, Any] = "output"
    """What the consumer gets: an expression, or a table of them, over the first `input` and its
    `output`. Examples are `from_hex(output)` and `merge(input, {signature: output})`."""
    format: OutputFormat | None = None
    """How to read the output of an `exec` or `http` producer that states no `stdout` or `response`:
    as `json`, `text` or `hex`."""
    control: bool = False
    """If `true`, a consumer counts only if it passes most of a sample of the suite's own valid
    vectors of `operation`. Without it, two echoes agree."""


class Vector(Struct, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """A native vector as it is written."""

    id: Word
    inputs: dict[str, Any] | UnsetType = UNSET
    input: Any = UNSET
    input_hex: str | UnsetType = UNSET
    expected: Expected | UnsetType = UNSET
    edit: list[dict[str, Any]] | UnsetType = UNSET
    patch: list[dict[str, Any]] | UnsetType = UNSET
    given: tuple[str, ...] | UnsetType = UNSET
    given_inputs: list[Any] | UnsetType = UNSET
    tags: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    skip: Word | UnsetType = UNSET
    description: str = ""
    operation: OperationName | UnsetType = UNSET


class Origin(Struct, frozen=True):
    """The file that vectors came from.

    An anchor is a line number, or something whose line `find_line` finds only when it is asked for:
    the parsed record, or a negative number.
    """

    file: str
    label: str
    find_line: Callable[[Any], int | None] | None = None

    @staticmethod
    def of(snapshot: Snapshot, find_line: Callable[[Any], int | None] | None = None) -> "Origin":
        return Origin(snapshot.file, snapshot.label, find_line)

    def line(self, anchor: Any) -> int | None:
        if type(anchor) is int and anchor >= 0:
            return anchor
        return self.find_line(anchor) if self.find_line else None

    def place(self, anchor: Any) -> str:
        line = self.line(anchor)
        return f"{self.label}, line {line}" if line else self.label

    def place_in_reports(self, anchor: Any) -> str:
        """The same without a path of this machine."""
        line = self.line(anchor)
        return f"{self.file}, line {line}" if line else self.file


class Clue(NamedTuple):
    """Bytes that a vector states, and that an implementation may give in its reply's `detail`.

    They decide nothing. Where the vector fails, a report shows where the two first differ.
    """

    name: str
    hex: str | None


class Case(Struct, frozen=True, gc=False):
    """A self-contained vector: it runs in any order, process or shard."""

    id: str
    input: Any
    expected: Expected | UnsetType
    origin: Origin
    anchor: Any = None
    tags: tuple[str, ...] = ()
    requires: tuple[str, ...] = ()
    skip: str | UnsetType = UNSET
    description: str = ""
    operation: str | UnsetType = UNSET
    given: list[Any] | UnsetType = UNSET
    clue: Clue | None = None
    based_on: str | None = None
    change: dict[str, Any] | None = None
    """What a derived vector states to differ from its base: its `inputs`, `edit` and `patch`."""
    then: Then | None = None

    @property
    def line(self) -> int | None:
        return self.origin.line(self.anchor)

    @property
    def place(self) -> str:
        return self.origin.place(self.anchor)

    def question(self) -> dict[str, Any]:
        """All that an implementation is asked, as JSON."""
        if isinstance(self.input, bytes):
            asked: dict[str, Any] = {"input_hex": self.input.hex()}
        else:
            asked = {"input": self.input}
        if self.given:
            asked["given"] = self.given
        if self.operation:
            asked["operation"] = self.operation
        return asked

    def meaning(self) -> dict[str, Any]:
        """All that decides this case's result, but for its id."""
        meaning = self.question()
        if self.expected is not UNSET:
            meaning["expected"] = self.expected.meaning()
        if self.then:
            meaning["then"] = builtins(self.then)
        if self.requires:
            meaning["requires"] = sorted(set(self.requires))
        if self.skip:
            meaning["skip"] = True
        return meaning


# The attributes behind `Case.question()`, and the others behind `Case.meaning()`, for quick paths
# that compare cases without building those forms. A test holds the two lists to the two methods.
asked_of = operator.attrgetter("input", "given", "operation")
demanded_by = operator.attrgetter("expected", "requires", "skip", "then")
