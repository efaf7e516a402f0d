"""What an implementation is asked, and what is observed of it."""

from collections.abc import Callable, Iterable
from typing import Any, Literal

from msgspec import UNSET, Struct, UnsetType, field

from ..base.errors import VecrunError
from ..base.jsontext import show
from ..base.values import is_array
from ..vectors.model import Case, OutputFormat

FaultKind = Literal[
    "crash", "timeout", "exception", "protocol", "not_run", "breakpoint", "producer"
]


class Question(Struct, frozen=True, gc=False):
    """What an implementation is asked. It sees only the first four of these."""

    suite: str
    operation: str | None
    input: Any
    given: list[Any] | UnsetType = UNSET
    wants_output: bool = True
    """Whether the output is going to be looked at, and so must be readable."""
    reject_codes: tuple[int, ...] = ()
    """The exit codes that reject, where the suite's own protocol fixes them."""
    case: Case | None = None
    """The vector behind it. A bundle stores its id, and what it holds is no secret."""
    passes: "Callable[[Case, Observation], bool] | None" = None
    """How that vector is judged, so that blanking a secret can leave its status as it is."""
    producer: str | None = None
    """The implementation whose output the input was made of."""
    hands_on: "dict[str, Observation] | None" = None
    """For an answer that goes on to a consumer: takes it by id, before a secret is blanked."""
    output_format: OutputFormat | None = None
    """How to read a bare output, where the suite fixes that and the config does not."""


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
    def for_each(questions: Iterable[Question], first: int = 1) -> list["Request"]:
        return [
            Request(number, q.suite, UNSET, q.given, q.input, q.operation or UNSET)
            if type(q.input) is bytes
            else Request(number, q.suite, q.input, q.given, UNSET, q.operation or UNSET)
            for number, q in enumerate(questions, first)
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


class Fault(Struct, frozen=True, omit_defaults=True):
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
    """A stored greeting may have any value here, so it is checked only when it is needed."""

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
