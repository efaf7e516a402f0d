"""The parts of a POSIX shell command that replays a request."""

import os
import re
import shlex
from collections.abc import Callable, Iterable
from pathlib import Path

from ...base.paths import absolute
from ...base.secrets import SECRETS
from ..process.launcher import Launcher, expand_values

_LONGEST_INLINE = 4096
# `#` is escaped, because the log would alter `##[`, which CI services read as a command.
_PLAIN = frozenset(range(0x20, 0x7F)) - frozenset(b"#'")
_SPELT = {ord("\\"): "\\\\", ord("%"): "%%", ord("\n"): "\\n"}


def request_places(contents: dict[str, bytes], folder: Path | None) -> dict[str, Path]:
    """The paths for the request's files, if the user wants them or the request is too long."""
    if folder is None and sum(map(len, contents.values())) > _LONGEST_INLINE:
        import tempfile

        folder = Path(tempfile.mkdtemp(prefix="vecrun-replay-"))
    return {name: absolute(folder / name) for name in contents} if folder else {}


def command_line(
    launcher: Launcher, words: list[str], spell: Callable[[str], str] | None = None
) -> str:
    """A command of the launcher's, with its variables. `spell` writes one word for the shell."""
    first, *rest = words
    if Path(first).name != first:  # The launcher also looks beside the config.
        first = launcher.executables[first] or first
    return with_variables(launcher, map(spell or shell_word, [first, *rest]))


def with_variables(launcher: Launcher, words: Iterable[str]) -> str:
    settings = [
        shell_word(f"{n}={value}") for n, value in expand_values(launcher.program.env).items()
    ]
    return " ".join([*(["env", *settings] if settings else []), *words])


def fed(line: str, content: bytes, file: Path | None) -> str:
    """A command line with this standard input, which comes from `file` if it was saved."""
    return f"{line} < {shell_word(str(file))}" if file else f"{printf(content)} | {line}"


def in_folder(launcher: Launcher, line: str) -> str:
    return f"(cd {shell_word(str(launcher.cwd))} && {line})"


def printf(data: bytes) -> str:
    spelt = (
        _SPELT.get(byte) or (chr(byte) if byte in _PLAIN else f"\\{byte:03o}") for byte in data
    )
    return "printf '" + re.sub("^-", r"\\055", "".join(spelt)) + "'"


def shell_word(word: str) -> str:
    """One word, in characters that any terminal or log shows unchanged.

    The shell fills in each value that came from a variable, so the command holds no such secret.
    """
    for value, variable in SECRETS.variables.items():
        if value in word and os.environ.get(variable) == value:
            parts = (part and shell_word(part) for part in word.split(value))
            return f'"${{{variable}}}"'.join(parts)
    if word.isascii() and word.isprintable() and "##" not in word:
        return shlex.quote(word)
    return f'"$({printf(os.fsencode(word))})"'
