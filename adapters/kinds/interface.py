"""What every kind of implementation has: the keys that they share, and what each must provide."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

from msgspec import Meta, Struct, UnsetType

from ...base.command_lines import split_command
from ...base.errors import VecrunError
from ...base.limits import Limits
from ...base.shapes import Seconds
from ...vectors.model import OperationName, OutputFormat
from ..crash_signs import CrashSigns
from ..model import Answer, Attempt, Fault, Greeting, Observation, Request
from ..process.launcher import Launcher, Program
from ..process.record import ProcessRecord
from ..transport import Caller, Debugger, FaultBudget, Transport

_PLACEHOLDER = "{operation}"


def with_operation(template: str, operation: str | UnsetType) -> str:
    """The name of an operation is one plain word, so it needs no quoting in a command or a URL."""
    return template.replace(_PLACEHOLDER, operation) if operation else template


class Replay(NamedTuple):
    """How to put one request to an implementation from a POSIX shell, without vecrun."""

    command: str
    files: dict[Path, bytes]
    """The files for the caller to write, where the request is not in the command."""
    in_debugger: str | None = None


class Probe(NamedTuple):
    """What a process did when it got one request and then the end of its input.

    Ending the input makes a process flush its output, so this finds a missing flush.
    """

    seconds: float | None = None
    greeted: bool = False
    answered: bool = False
    lacks_greeting: bool = False


class Home(NamedTuple):
    """Where an implementation's code is found."""

    folder: Path
    """The folder that its paths are relative to."""
    python: str
    """The user's Python, as `find_python` gives it."""
    import_path: Sequence[str] = ()
    """Where a caller of the API finds its modules.

    The working folder comes before those, unless "." gives it another place among them.
    """
    lists_files: bool = False
    """Whether the program is to tell which files of code it loads."""


class ImplementationSpec(
    Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True
):
    """An implementation's table in the config."""

    kind: ClassVar[str]
    """The key, and the flag, that chooses this kind."""
    flag_metavar: ClassVar[str] = "'COMMAND'"
    flag_help: ClassVar[str]
    secret_keys: ClassVar[tuple[str, ...]] = ("env",)
    """The keys whose values may be secrets, and so are left out of bundles."""
    keeps_running: ClassVar[bool] = True
    """Whether one process answers many requests, as against one process for each."""
    greets: ClassVar[bool] = True
    takes_bare_text: ClassVar[bool] = False
    """Whether its input has no frame that would tell text from JSON."""
    prints_apart_from_answers: ClassVar[bool] = False
    """Whether there is no telling for which vector its process printed something."""
    how_to_declare_operations: ClassVar[str] = "list them as its `operations` in the config"

    suites: Annotated[list[str], Meta(min_length=1)] | None = None
    """The suites to run it on. Default: all."""
    timeout: Seconds = 10
    """Seconds for each vector."""
    start_timeout: Seconds | None = None
    """Seconds to start and send its greeting. Default: ten times `timeout`."""
    cwd: str = "."
    """Its working folder, relative to the config."""
    env: dict[str, str] | None = None
    """Environment variables to set. Their values can use `${NAME}`."""
    pass_env: list[str] | None = None
    """Names or patterns of variables to inherit. Otherwise it inherits only basic and toolchain
    variables, such as `PATH`, `HOME`, `LANG`, `PYTHONPATH` and `JAVA_HOME`."""
    verdicts: list[str] | None = None
    """The rejection codes that it can give. A vector that expects another code is skipped."""
    features: list[str] | None = None
    """The features that it supports. A vector that `requires` another is skipped. Without this key
    such a skip fails the run, so write `features = []` if it has none."""
    may_skip: list[str] | None = None
    """Patterns for the ids of the vectors that it may choose to skip."""
    version: str | None = None
    """Its version, for reports and gaps. It is an error if its greeting states another."""
    optional: bool = False
    """If `true`, its vectors are skipped when its program or a module that it imports is not
    installed. An installation that is broken still fails the run."""
    codes: Literal["compare", "ignore"] = "compare"
    """With `"ignore"`, the answer `invalid` passes a vector that expects any rejection code. Use
    that for a library that says only yes or no."""
    operations: list[OperationName] | None = None
    """The operations to send it. The vectors of other operations are skipped."""
    crash_pattern: str | None = None
    """A regular expression for a sign of a crash in what it prints, in place of the tracebacks that
    vecrun knows. `""` turns off every such check."""
    mutant_of: str | None = None
    """The implementation of which this is a broken copy, for `vecrun mutate`. `vecrun run` leaves
    it out unless `--implementation` names it."""

    def __post_init__(self) -> None:
        try:
            re.compile(self.crash_pattern or "")
        except re.error as error:
            raise ValueError(f"crash_pattern is not a regular expression: {error}") from None
        # A kind with `templates` is told its operation in no other way.
        is_untold = self.templates and not self.why_it_needs_an_operation
        if is_untold and len(set(self.operations or ())) > 1:
            raise ValueError(f"with several `operations`, `{self.kind}` must hold {_PLACEHOLDER}")

    @property
    def crash_signs(self) -> CrashSigns:
        return CrashSigns(self.crash_pattern)

    @staticmethod
    def read_flag(text: str) -> Any:
        """The value of the kind's key, from the text of its flag."""
        return split_command(text)

    @staticmethod
    def read_rejects(words: Sequence[str]) -> dict[str, Any]:
        """The keys that `--rejects` stands for."""
        raise ValueError("it goes with --python or --exec")

    def program(self, home: Home) -> Program:
        raise NotImplementedError

    def python_in_use(self, home: Home) -> str | None:
        """The Python that runs it, where vecrun is the one that starts a Python."""
        return None

    def with_reject_codes(self, codes: Sequence[int]) -> "ImplementationSpec":
        """Itself, under a suite whose own protocol says that these exit codes reject."""
        return self

    def with_output_format(self, format: OutputFormat) -> "ImplementationSpec":
        """Itself, under a suite that says how a bare output is read."""
        return self

    def transport(self, launcher: Launcher, budget: FaultBudget, limits: Limits) -> Transport:
        raise NotImplementedError

    def decode(self, attempt: Attempt, limits: Limits) -> Observation:
        """What a raw reply says. A live run and the analysis of its bundle both use this."""
        raise NotImplementedError

    def sent(self, request: Request) -> dict[str, bytes]:
        """What the implementation is given for a request: "request", and any further parts."""
        raise NotImplementedError

    def replay(self, launcher: Launcher, request: Request, folder: Path | None) -> Replay:
        """A shell command that repeats the request. The user may name a `folder` to save it in."""
        raise NotImplementedError

    def probe(self, launcher: Launcher, requests: list[Request], limits: Limits) -> Probe:
        """Look for the mistakes in an adapter that a run would show only as a time-out.

        It is sent at most one of the requests.
        """
        return Probe()

    def caller_in_this_process(self, launcher: Launcher, debugger: Debugger) -> Caller:
        """What `--in-process` asks in place of a process. Raises VecrunError if there is none."""
        raise VecrunError("it is no `python` implementation")

    def with_unchecked_output(self, answer: Answer) -> Answer | Fault:
        """The answer as it is to be judged and pinned, where nothing looks at its output."""
        return answer

    def start_hint(self, record: ProcessRecord) -> str | None:
        """What to try if this process could not start. Reports hold it, so it names no path."""
        return None

    @property
    def declared_codes(self) -> Iterable[str]:
        """The rejection codes that the config says it has."""
        return self.verdicts or ()

    @property
    def seconds_to_start(self) -> float:
        return self.start_timeout or 10 * self.timeout

    def takes(self, suite: str) -> bool:
        return self.suites is None or suite in self.suites

    @property
    def greets_with_operations(self) -> bool:
        return False

    @property
    def templates(self) -> Sequence[str]:
        """The texts of its config, such as a command's words, that can hold `{operation}`."""
        return ()

    @property
    def why_it_needs_an_operation(self) -> str | None:
        """Why a vector without an operation cannot be sent to it, if that is so."""
        # Without `operations`, those characters are plain text, as in a script of the user's.
        if self.operations and any(_PLACEHOLDER in text for text in self.templates):
            return f"its `{self.kind}` holds {_PLACEHOLDER}"
        return None

    def spelling_of(self, operation: str) -> str:
        """The name by which the implementation knows an operation."""
        return operation

    def leaves_out(self, operation: str) -> bool:
        """Whether the config lists the operations, and not this one."""
        listed = self.operations
        return listed is not None and self.spelling_of(operation) not in map(
            self.spelling_of, listed
        )

    def declared_operations(self, greeting: Greeting) -> list[str]:
        """In its own spelling. If the config and the greeting have lists, one must be in both."""
        if (greeted := greeting.operation_names) is not None:
            return [name for name in greeted if not self.leaves_out(name)]
        return [*map(self.spelling_of, self.operations or ())]

    def _program(self, words: list[str], home: Home) -> Program:
        return Program(
            words,
            home.folder,
            self.timeout,
            self.cwd,
            self.env,
            self.pass_env,
            self.crash_signs.patterns,
            python=home.python,
        )
