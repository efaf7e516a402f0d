"""The `python` kind: a function or a module, which worker/ serves over the stream protocol."""

import json
import os
import re
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

from msgspec import UNSET

from ...base.errors import VecrunError
from ...base.jsontext import dumps
from ...base.paths import absolute, expand_variables
from ...base.shapes import Word
from ...vectors.model import INVALID, VALID
from ...vectors.verdicts import sounds_accepting
from ..model import Answer, Fault, Request
from ..process.interpreter import own_package_folders
from ..process.launcher import Launcher, Program
from ..process.record import ProcessRecord
from ..replies import protocol_fault
from ..transport import Caller, Debugger
from .interface import Home, Replay
from .pipeline import PipelinedSpec
from .shell import in_folder, request_places, shell_word, with_variables
from .worker.measuring import current_measurement

# The worker's folder becomes a package of its own, so that no folder of vecrun's is on the user's
# import path. Unlike a script, it is not compiled anew at each start.
_RUN_WORKER = (
    "import sys; del sys.path[:not sys.path[0]]; "
    "package = sys.modules['vecrun_worker'] = type(sys)('vecrun_worker'); "
    "package.__path__ = [sys.argv.pop(1)]; "
    "from vecrun_worker.serving import main; main()"
)
_UNCHECKED_FALSE = protocol_fault(
    "the function returned False, and this vector checks no output",
    '; if False means rejection, set returns = "bool"',
)
_WHICH_PYTHON = (
    "install the module in the Python that the log names, or name another in VECRUN_INTERPRETER or "
    "as the implementation's `interpreter`"
)


class ModuleList:
    """A file to which each process adds the modules that it has imported."""

    def __init__(self) -> None:
        import tempfile

        self._folder = tempfile.TemporaryDirectory(prefix="vecrun-", ignore_cleanup_errors=True)
        self.name = str(Path(self._folder.name, "modules.jsonl"))
        Path(self.name).touch()

    def read(self) -> dict[str, str]:
        lines = Path(self.name).read_bytes().split(b"\n")[:-1]
        return {f"the module {n}": file for line in lines for n, file in json.loads(line).items()}


class PythonSpec(PipelinedSpec, frozen=True, kw_only=True):
    kind = "python"
    flag_metavar, flag_help = (
        "TARGET",
        "Test file.py:function or module:function. Without a function, each vector calls the one "
        "that its `operation` names.",
    )
    answers_before_reading_on, timeout_hint = True, "`timeout` allows more"
    how_to_declare_operations = (
        "list its one in `operations`, or name a module with a function for each, without :function"
    )

    python: Word
    """`file.py:function` or `package.module:function`. Without a function, each operation calls the
    function of its own name."""
    returns: Literal["output", "bool", "reply"] | None = None
    """What the function returns. With `output`, the default, returning at all means `valid`. With
    `bool` it returns whether the input is valid, and with `reply` a dict like a stream's reply."""
    rejects: list[Word] | dict[str, Word] | None = None
    """The exceptions that mean `invalid`, with their subclasses: a built-in name, `module.Class`,
    or a class in the adapter. To give rejection codes, write a table from exception to code, in
    which the first match wins."""
    unsupported: list[Word] | None = None
    """The exceptions that skip the vector. If `rejects` fits too, the more specific class wins."""
    spread: bool | None = None
    """If `true`, the members of the input are passed as keyword arguments."""
    interpreter: Word | None = None
    """The Python that has your library. It must be 3.8 or later, and need not have vecrun."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if not (self._names_a_function or re.fullmatch(r".+\.py|\w+(\.\w+)*", self.python)):
            raise ValueError(
                f'"{self.python}" is not "file.py:function" or "module:function", nor a file or a '
                "module whose functions are operations"
            )
        if self._names_a_function and len(set(self.operations or ())) > 1:
            module = self.python.rpartition(":")[0]
            raise ValueError(f'one function has only one operation; write python = "{module}"')
        if VALID in self._rejections.values():
            raise ValueError("`rejects` cannot map an exception to valid")

    @staticmethod
    def read_flag(text: str) -> str:
        return text

    @staticmethod
    def read_rejects(words: Sequence[str]) -> dict[str, Any]:
        return {"rejects": list(words)}

    @property
    def _names_a_function(self) -> bool:
        return bool(re.fullmatch(r".+:[\w.]+", self.python))

    @property
    def greets_with_operations(self) -> bool:
        return not self._names_a_function

    @property
    def why_it_needs_an_operation(self) -> str | None:
        if self._names_a_function:
            return None
        return f'"{self.python}" names no function, as "{self.python}:NAME" would'

    def spelling_of(self, operation: str) -> str:
        return operation.replace("-", "_")

    @property
    def _rejections(self) -> dict[str, str]:
        """Each exception's name, with the verdict that it stands for."""
        if isinstance(self.rejects, dict):
            return self.rejects
        return dict.fromkeys(self.rejects or (), INVALID)

    @property
    def declared_codes(self) -> Iterable[str]:
        return [*(self.verdicts or ()), *self._rejections.values()]

    def _target(self, project: Path) -> tuple[str, str]:
        """The module or the whole path of the file, and the function's name, if it has one."""
        target = expand_variables(self.python) + ":" * (not self._names_a_function)
        where, _, name = target.rpartition(":")
        return str(absolute(project / where)) if where.endswith(".py") else where, name

    def python_in_use(self, home: Home) -> str:
        return expand_variables(self.interpreter or "") or home.python

    def program(self, home: Home) -> Program:
        # This is checked here, and not when the spec is read, so that an old bundle still opens.
        if accepting := next(filter(sounds_accepting, self._rejections.values()), None):
            message = f'`rejects` cannot map an exception to "{accepting}", which is no rejection'
            raise VecrunError(message, 'to answer with that verdict, use returns = "reply"')
        interpreter, import_path = self.python_in_use(home), home.import_path
        # The caller's own packages must not hide those of the other Python.
        if interpreter != sys.executable:
            installed = (*own_package_folders(), str(Path(os.__file__).parent))
            import_path = [entry for entry in import_path if not entry.startswith(installed)]
        measurement, modules = current_measurement(), ModuleList() if home.lists_files else None
        settings = {
            "target": ":".join(self._target(home.folder)),
            "operations": self.operations and [*map(self.spelling_of, self.operations)],
            "returns": self.returns or "output",
            "spread": bool(self.spread),
            "rejects": list(self._rejections.items()),
            "unsupported": self.unsupported or [],
            "path": import_path if os.curdir in import_path else [os.curdir, *import_path],
            "module_list": modules and modules.name,
            "coverage": measurement and measurement.settings,
        }
        worker = str(Path(__file__).with_name("worker"))
        words = [interpreter, "-c", _RUN_WORKER, worker, json.dumps(settings)]
        return self._program(words, home)._replace(
            afterwards=measurement and measurement.collect,
            loaded_files=modules and modules.read,
        )

    def caller_in_this_process(self, launcher: Launcher, debugger: Debugger) -> Caller:
        from .python_here import PythonCaller

        return PythonCaller(launcher, debugger)

    def start_hint(self, record: ProcessRecord) -> str | None:
        lacks_a_module = "ModuleNotFoundError" in (record.start_fault or "")
        return _WHICH_PYTHON if record.not_installed and lacks_a_module else None

    def with_unchecked_output(self, answer: Answer) -> Answer | Fault:
        may_reject = answer.output is False and self.returns in (None, "output")
        return _UNCHECKED_FALSE if may_reject else answer

    def replay(self, launcher: Launcher, request: Request, folder: Path | None) -> Replay:
        content = dumps(request) + b"\n"
        saved = list(request_places({"request.json": content}, folder).values())

        def command(debug: bool) -> str:
            script = self._script(launcher.program.project, request, saved, debug)
            words = map(shell_word, [launcher.program.words[0], "-c", script])
            return in_folder(launcher, with_variables(launcher, words))

        return Replay(command(debug=False), dict.fromkeys(saved, content), command(debug=True))

    def _script(self, project: Path, request: Request, saved: list[Path], debug: bool) -> str:
        """A plain call of the function, which leaves standard input free for the debugger."""
        where, name = self._target(project)
        name = name or self.spelling_of(request.operation or "")
        first, dot, rest = name.partition(".")
        if where.endswith(".py"):
            path = f"sys.path.insert(0, {_literal(str(Path(where).parent))})"
            find = f'{path}; f = runpy.run_path({_literal(where)})["{first}"]{dot}{rest}'
            modules = ["json", "runpy", "sys"]
        else:
            find = f"f = importlib.import_module({_literal(where)}).{name}"
            modules = ["importlib", "json"]
        if saved:
            read = f'json.load(open({_literal(str(saved[0]))}, "rb"))'
        else:
            read = f"json.loads({_literal(dumps(request).decode())})"
        arguments = '**r["input"]' if self.spread else 'r["input"]'
        if isinstance(request.value, bytes):
            modules.append("base64")
            arguments = 'base64.b64decode(r["input_base64"])'
        if request.given is not UNSET:
            arguments += ', given=r["given"]'
        call = f"pdb.runcall(f, {arguments})" if debug else f"f({arguments})"
        imports = ", ".join(sorted([*modules, "asyncio"] + ["pdb"] * debug))
        awaited = "asyncio.run(v) if asyncio.iscoroutine(v) else v"
        return f"import {imports}; {find}; r = {read}; v = {call}; print(ascii({awaited}))"


def _literal(text: str) -> str:
    """A Python string literal without a single quote, so that the shell can quote it."""
    escaped = text.encode("unicode_escape").decode().replace('"', '\\"')
    return '"' + escaped.replace("'", "\\x27").replace("#", "\\x23") + '"'
