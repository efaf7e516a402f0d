"""A POSIX shell command that puts one request to an implementation, without vecrun."""

import os
import re
import shlex
import tempfile
from pathlib import Path

from msgspec import UNSET

from ..adapters.kinds.exec import input_bytes
from ..adapters.model import Request
from ..adapters.process.launcher import Launcher
from ..base.jsontext import dumps
from ..base.paths import absolute, expand_variables
from ..base.writing import write_file

_LONGEST_INLINE = 4096
# `#` too, since a log never shows `##[` as it is.
_PLAIN = frozenset(range(0x20, 0x7F)) - frozenset(b"#'")
_SPELT = {ord("\\"): "\\\\", ord("%"): "%%", ord("\n"): "\\n"}


class Replay:
    """The request is in the command, unless it is long or `folder` says where to save it."""

    def __init__(self, launcher: Launcher, request: Request, folder: Path | None) -> None:
        self._launcher, self._spec, self._request = launcher, launcher.spec, request
        self._contents = {"request.json": dumps(request) + b"\n"}
        if self._spec.exec:
            self._contents = {"input": input_bytes(request)}
            if any("{given}" in word for word in launcher.command):
                self._contents["given"] = dumps(request.given or [])
        if folder is None and sum(map(len, self._contents.values())) > _LONGEST_INLINE:
            folder = Path(tempfile.mkdtemp(prefix="vecrun-replay-"))
        self.files = {name: absolute(folder / name) for name in self._contents} if folder else {}
        for name, file in self.files.items():
            write_file(file, self._contents[name])

    def command(self, debug: bool = False) -> str:
        """`debug` stops a Python function at its first line, in pdb."""
        settings = [f"{name}={value}" for name, value in (self._spec.env or {}).items()]
        words = self._launcher.command
        if self._spec.python:
            words = [words[0], "-c", self._script(debug)]
        elif Path(words[0]).name != words[0]:  # vecrun also looks beside the config
            words = [self._launcher.executable or words[0], *words[1:]]
        environment = ["env", *map(_quoted, settings)] if settings else []
        line = " ".join([*environment, *map(self._argument, words)])
        if not self._spec.python:
            line = self._fed(line, words)
        return f"(cd {_quoted(str(self._launcher.cwd))} && {line})"

    def _argument(self, word: str) -> str:
        parts = re.split(r"\{(input|given)\}", word) if self._spec.exec else [word]
        spelt = [f'"$d/{p}"' if n % 2 else _quoted(p) for n, p in enumerate(parts) if p]
        return "".join(spelt) or "''"

    def _fed(self, line: str, words: list[str]) -> str:
        named = [
            n for n in self._contents if self._spec.exec and any(f"{{{n}}}" in w for w in words)
        ]
        piped = next(iter(self._contents))
        if piped in named:
            line += " < /dev/null"
        elif self.files:
            line += f" < {_quoted(str(self.files[piped]))}"
        else:
            line = f"{_printf(self._contents[piped])} | {line}"
        if not named:
            return line
        if self.files:
            return f"d={_quoted(str(self.files[named[0]].parent))} && {line}"
        writes = [f'{_printf(self._contents[name])} > "$d/{name}"' for name in named]
        return " && ".join(["d=$(mktemp -d)", *writes, line])

    def _script(self, debug: bool) -> str:
        """A plain call, which leaves standard input to the debugger."""
        where, _, name = expand_variables(self._spec.python or "").rpartition(":")
        first, dot, rest = name.partition(".")
        if where.endswith(".py"):
            file = absolute(self._launcher.project / where)
            path = f"sys.path.insert(0, {_literal(str(file.parent))})"
            find = f'{path}; f = runpy.run_path({_literal(str(file))})["{first}"]{dot}{rest}'
            modules = ["json", "runpy", "sys"]
        else:
            find = f"f = importlib.import_module({_literal(where)}).{name}"
            modules = ["importlib", "json"]
        if self.files:
            read = f'json.load(open({_literal(str(self.files["request.json"]))}, "rb"))'
        else:
            read = f"json.loads({_literal(self._contents['request.json'].decode().strip())})"
        arguments = '**r["input"]' if self._spec.spread else 'r["input"]'
        if isinstance(self._request.value, bytes):
            modules.append("base64")
            arguments = 'base64.b64decode(r["input_base64"])'
        if self._request.given is not UNSET:
            arguments += ', given=r["given"]'
        call = f"pdb.runcall(f, {arguments})" if debug else f"f({arguments})"
        imports = ", ".join(sorted(modules + ["pdb"] * debug))
        return f"import {imports}; {find}; r = {read}; print(ascii({call}))"


def _literal(text: str) -> str:
    """A Python string in double quotes, of characters that the shell's single quotes can hold."""
    escaped = text.encode("unicode_escape").decode().replace('"', '\\"')
    return '"' + escaped.replace("'", "\\x27").replace("#", "\\x23") + '"'


def _printf(data: bytes) -> str:
    spelt = (
        _SPELT.get(byte) or (chr(byte) if byte in _PLAIN else f"\\{byte:03o}") for byte in data
    )
    return "printf '" + re.sub("^-", r"\\055", "".join(spelt)) + "'"


def _quoted(word: str) -> str:
    """One word, in characters that any terminal or log shows unchanged."""
    if word.isascii() and word.isprintable() and "##" not in word:
        return shlex.quote(word)
    return f'"$({_printf(os.fsencode(word))})"'
