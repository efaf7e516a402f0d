"""What is known of one process, and how its end is put into words."""

import re
import signal
from typing import Literal

from msgspec import Struct, field

_NOT_INSTALLED = re.compile(
    r"ModuleNotFoundError|No module named|Cannot find (module|package)|can't open file"
    r"|FileNotFoundError: .*\.py'|Unable to access jarfile"
)
_BROKEN_NODE_LIBRARY = (
    r"Require stack:\s+- .*node_modules"
    r"|Cannot find module '\..*\s+Require stack:\s+- .*\s+- "  # A linked library lies elsewhere.
    r"|Cannot find (module|package) .*(node_modules.* imported from |imported from .*node_modules)"
    r'|verify that the package.json has a valid "main" entry'
)
# Windows lacks these, but must name them alike to analyse a bundle from Linux or macOS.
_SIGNALS_OF_POSIX = {
    1: "SIGHUP",
    3: "SIGQUIT",
    5: "SIGTRAP",
    6: "SIGABRT",
    9: "SIGKILL",
    13: "SIGPIPE",
    14: "SIGALRM",
}


class ProcessRecord(Struct):
    """What is known of one process. It has the names of its variables, never their values."""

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
    """`finished`: it ended by itself after its work. `died`: before. `killed`: vecrun ended it."""
    exit_status: int | None = None
    timed_out: bool = False
    incidents: list[str] = field(default_factory=list[str])
    """Misbehaviour that no single vector accounts for."""
    seconds: float = 0.0
    stderr: str = ""
    executable_size: int | None = None
    executable_sha256: str | None = None
    """Only a bundle has these two."""

    @property
    def lacks_a_file(self) -> bool:
        """Whether it exited because its script, or a module that it imports, is not there."""
        return says_not_installed(self.stderr) and (self.exit_status or 0) > 0


def says_not_installed(stderr: str) -> bool:
    """A library that misses a file of its own is installed, and broken."""
    inner = re.search(r"No module named '(\w+)\.", cause := last_error_line(stderr))
    if inner and re.search(rf'File ".*[/\\]{inner[1]}[/\\]', stderr):
        return False
    return bool(_NOT_INSTALLED.search(cause)) and not re.search(_BROKEN_NODE_LIBRARY, stderr)


def status_or_signal(status: int | None) -> int | str | None:
    """An exit status as it is or, where it stands for a signal, the signal's name."""
    if status is None or status >= 0:
        return status
    names = {member.value: member.name for member in signal.Signals} | _SIGNALS_OF_POSIX
    return names.get(-status, f"signal {-status}")


def describe_exit(status: int | None) -> str:
    ending = status_or_signal(status)
    return f"was killed by {ending}" if isinstance(ending, str) else f"exited with status {ending}"


def last_error_line(stderr: str) -> str:
    """The line of standard error that best says why a process failed."""
    lines = [line.strip()[:300] for line in stderr.splitlines()[-200:] if line.strip()]
    errors = [line for line in lines if re.match(r"[\w.]*(Error|Exception)\b|panic|[Ff]atal", line)]
    return (errors or lines or [""])[-1]


def with_cause(message: str, stderr: str) -> str:
    return f"{message}: {cause}" if (cause := last_error_line(stderr)) else message
