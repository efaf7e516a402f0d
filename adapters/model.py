"""What an implementation is asked, and what is observed of it."""

from typing import Any, Literal

from msgspec import UNSET, Struct, field

FaultKind = Literal["crash", "timeout", "exception", "protocol", "not_run"]


class Request(Struct, frozen=True, gc=False):
    """One line of the stream protocol. `id` is a running number, never the vector's id."""

    id: int
    suite: str
    input: Any = UNSET
    given: Any = UNSET
    input_base64: Any = UNSET
    """Bytes, which are written as base64."""

    @property
    def value(self) -> Any:
        return self.input_base64 if self.input is UNSET else self.input


class Answer(Struct, frozen=True, forbid_unknown_fields=True, gc=False):
    """A verdict. As a type, it is also the commonest reply, so that one decodes in one step."""

    id: int
    verdict: str
    output: Any = UNSET
    detail: Any = UNSET


class Unreadable(Struct, frozen=True):
    """Stands for an output that is not plain data. It matters only where an output is expected."""

    why: str


class Unsupported(Struct, frozen=True):
    reason: str


class Fault(Struct, frozen=True, omit_defaults=True):
    kind: FaultKind
    message: str
    stderr: str = ""


Observation = Answer | Unsupported | Fault


class Greeting(Struct, frozen=True):
    version: str | None = None
    verdicts: list[str] | None = None
    features: list[str] | None = None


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


class Answers(Struct):
    """One observation for each request of a batch, and the attempts behind them."""

    observations: list[Observation] = field(default_factory=list[Observation])
    attempts: list[Attempt] = field(default_factory=list[Attempt])


class ProcessRecord(Struct):
    """What is known of one process. It holds the names of variables, never their values."""

    number: int
    command: list[str]
    cwd: str
    variables: list[str]
    timeout: float
    executable: str | None = None
    greeting: str | None = None
    start_fault: str | None = None
    not_installed: bool = False
    ending: Literal["finished", "died", "killed"] = "killed"
    """`finished`: it ended by itself when its work was done."""
    exit_status: int | None = None
    timed_out: bool = False
    incidents: list[str] = field(default_factory=list[str])
    """Misbehaviour that no single vector accounts for."""
    seconds: float = 0.0
    stderr: str = ""
