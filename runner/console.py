"""Printing, handling signals, and turning any exception into a message."""

import contextlib
import errno
import os
import signal
import sys
from typing import TextIO

from ..base.errors import Stop, VecrunError
from ..base.secrets import SECRETS
from ..base.text import for_log


class Interrupted(Stop):
    def __init__(self, number: int) -> None:
        super().__init__(f"the run was stopped by {signal.Signals(number).name}")
        self.number = number


class ClosedPipe(VecrunError):
    """The program that read the output has ended, as `head` does."""


_received: list[Interrupted] = []


def true_cause(error: BaseException) -> BaseException:
    """A signal can break a library's locks, whose own error then takes the signal's place."""
    return _received[0] if _received else error


def stop_on_signals() -> None:
    """Make the first signal raise Interrupted. Later ones are ignored, so the clean-up ends."""
    numbers = [
        getattr(signal, n) for n in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT") if hasattr(signal, n)
    ]
    numbers = [n for n in numbers if n == signal.SIGINT or signal.getsignal(n) != signal.SIG_IGN]

    def stop(number: int, _frame: object) -> None:
        for other in numbers:
            signal.signal(other, signal.SIG_IGN)
        _received.append(Interrupted(number))
        raise _received[0]

    for number in numbers:
        signal.signal(number, stop)


def write(data: str | bytes, to_stderr: bool = False) -> None:
    """Print data without escaping it. Raises VecrunError on a closed pipe or a full disk."""
    stream: TextIO | None = sys.stderr if to_stderr else sys.stdout
    if stream is None:
        return
    try:
        encoded = (
            data if isinstance(data, bytes) else data.encode(stream.encoding, "backslashreplace")
        )
        rest = memoryview(encoded)
        while rest:  # An unbuffered stream may take only a part at a time.
            rest = rest[stream.buffer.write(rest) :]
        stream.flush()
    except OSError as error:
        # Python would otherwise flush the stream again as it exits, and change the exit code.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        name = "standard error" if to_stderr else "standard output"
        kind = ClosedPipe if isinstance(error, BrokenPipeError) else VecrunError
        raise kind(f"{name} cannot be written: {error.strerror}") from None


def say(text: str, to_stderr: bool = False, public: bytes = b"") -> None:
    """Print lines that may hold users' text. What occurs in `public` is no secret."""
    write(for_log(SECRETS.blank(text, public)) + "\n", to_stderr)


def complain(message: str) -> None:
    with contextlib.suppress(VecrunError):
        say(f"error: {message}", to_stderr=True)


def wants_colour(to_stderr: bool = False) -> bool:
    stream: TextIO | None = sys.stderr if to_stderr else sys.stdout
    plain = os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return not plain and stream is not None and stream.isatty()


def describe(error: BaseException) -> str:
    return SECRETS.blank(_in_words(error))


def _in_words(error: BaseException) -> str:
    if os.environ.get("VECRUN_TRACEBACK"):
        import traceback

        link: BaseException | None = error
        while link:  # An error is raised anew as it gains its place, so show each form.
            link.__suppress_context__, link = False, link.__context__
        say("".join(traceback.format_exception(error)).rstrip(), to_stderr=True)
    if isinstance(error, VecrunError | Interrupted):
        return str(error)
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EFBIG):
        file = error.filename or "a temporary file"
        return f"{file} cannot be written: {error.strerror}\nhint: TMPDIR moves temporary files"
    if isinstance(error, OSError):
        return (
            f"{error.filename}: {error.strerror}"
            if error.filename
            else str(error.strerror or error)
        )
    return (
        f"internal error: {type(error).__name__}: {error}\n"
        "hint: this is a fault of vecrun's; VECRUN_TRACEBACK=1 shows where"
    )
