"""What an implementation is asked, and what is observed of it."""

from collections.abc import Iterable
from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType, field

from ..base.errors import VecrunError
from ..base.jsontext import show
from ..base.values import is_array
from ..vectors.model import Case

FaultKind = Literal["crash", "timeout", "exception", "protocol", "not_run", "breakpoint"]


class Request(Struct, frozen=True, gc=False):
    """One line of the stream protocol. `id` is a running number, never the vector's id."""

    id: int
    suite: str
    input: Any = UNSET
    given: Any = UNSET
    input_base64: Any = UNSET
    """Bytes, which are written as base64."""
    operation: str | UnsetType = UNSET

    @staticmethod
    def for_each(cases: Iterable[tuple[int, Case]], suite: str) -> list["Request"]:
        """Make a request from each pair of a request's id and a case."""
        return [
            Request(number, suite, UNSET, case.given, case.input, case.operation)
            if type(case.input) is bytes
            else Request(number, suite, case.input, case.given, UNSET, case.operation)
            for number, case in cases
        ]

    @property
    def value(self) -> Any:
        return self.input_base64 if self.input is UNSET else self.input


class JsonText(str):
    """An input that is text, among others of its operation that can only be sent as JSON."""


class Answer(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, gc=False):
    """A reply that gives a verdict. Its fields are the protocol's, so it decodes in one step.

    It must encode to no member that the reply lacked, as that is how a repeated one is found.
    """

    id: int
    verdict: str
    output: Any = UNSET
    detail: Any = UNSET
    printed: str = ""
    """What it printed while it worked on this request, where its kind can tell."""


class Unreadable(Struct, frozen=True):
    """Stands for an output that is not plain data. It matters only where an output is expected."""

    why: str
    printed: str | None = None


class Unsupported(Struct, frozen=True):
    reason: str
    printed: str = ""


class Fault(Struct, frozen=True):
    kind: FaultKind
    message: str
    stderr: str = ""
    summary: str = ""
    """The message without the details of one vector, by which reports group faults."""
    type: str | None = None
    """The class of an exception, or the sanitizer that reported a crash."""
    status: int | str | None = None
    """A crashed process's exit status, or the name of the signal that killed it."""
    printed: str = ""
    hint: str = ""
    """How to declare it, in case this is the implementation's way to reject an input."""


Observation = Answer | Unsupported | Fault


class Greeting(Struct, frozen=True):
    version: str | None = None
    verdicts: list[str] | None = None
    features: list[str] | None = None
    operations: Any = None
    """An adapter for 1.0 may have any value here, so it is checked only when it is needed."""

    @property
    def operation_names(self) -> list[str] | None:
        names = self.operations
        if names is None or (is_array(names) and all(isinstance(name, str) for name in names)):
            return names
        raise VecrunError(f"`operations` in its greeting is {show(names, 60)}, not a list of names")


class Attempt(Struct, frozen=True, gc=False):
    """The raw evidence of one try at one request. The last try decides.

    `reply` is a line of the protocol or, with `exit_status`, all that a command printed.
    """

    request: int
    process: int | None
    reply: bytes | None = None
    fault: Fault | None = None
    exit_status: int | None = None
    stderr: str = ""
    passed: bool = False
    """Whether the reply passed as it came, and no longer would now that a secret is blanked."""


class Answers(Struct):
    """One observation for each request of a batch, and the attempts behind them."""

    observations: list[Observation] = field(default_factory=list[Observation])
    attempts: list[Attempt] = field(default_factory=list[Attempt])
    seconds: float = 0.0
    """How long the batch took. A bundle does not keep this."""
