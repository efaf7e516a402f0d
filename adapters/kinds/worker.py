"""Serves a Python function, or the functions of a module, over the stream protocol.

It runs as a script under any Python from 3.8, which need not have vecrun, so it uses the standard
library alone. Its one argument is a JSON object of settings.
"""

from __future__ import annotations

import atexit
import binascii
import builtins
import importlib
import io
import json
import os
import re
import sys
from json.encoder import encode_basestring_ascii as quoted
from types import BuiltinFunctionType, FunctionType, ModuleType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

# This matches Python's messages for a call that does not fit the function's signature.
WRONG_CALL = (
    r"\(\) (missing (\d+ )?required|takes |got (an unexpected keyword|multiple values|some pos))"
)
OWN_PATH = list(sys.path)
COMMON_RESULTS = frozenset({str, bool, dict, list, int, bytes, type(None)})
MOST_PRINTED = 4096
"""A reply carries about this many bytes of the end of what its call printed."""


class NotPlain(Exception):
    pass


def as_text(value: Any) -> str:
    """The value as JSON. Nothing is coerced: the parent compares plain data."""
    kind = value.__class__
    if issubclass(kind, str):
        return quoted(value)
    if value is None or kind is bool:
        return "null" if value is None else "true" if value else "false"
    if issubclass(kind, int):
        return int.__repr__(value)
    if issubclass(kind, dict):
        members: list[str] = []
        for name, item in value.items():
            if not isinstance(name, str):
                raise NotPlain("a dict with a key that is not text")
            members.append(f"{quoted(name)}:{as_text(item)}")
        return f"{{{','.join(members)}}}"
    if issubclass(kind, (list, tuple)):
        return f"[{','.join([as_text(item) for item in value])}]"
    if issubclass(kind, float):
        if value - value != 0:
            raise NotPlain(f"{value}, which JSON cannot hold")
        return float.__repr__(value)
    if issubclass(kind, (bytes, bytearray, memoryview)):
        return f'"{bytes(value).hex()}"'
    raise NotPlain(f"an object of type {kind.__name__}")


def without_limits(convert: Callable[[Any], Any], value: Any) -> Any:
    """Call `convert`, and again with Python's limits on depth and digits lifted if it hits one.

    The limits are then put back, so the library under test never runs without them.
    """
    try:
        return convert(value)
    except (ValueError, RecursionError):
        set_digits = getattr(sys, "set_int_max_str_digits", int)
        depth, digits = sys.getrecursionlimit(), getattr(sys, "get_int_max_str_digits", int)()
        sys.setrecursionlimit(depth + 11_000)
        set_digits(0)
        try:
            return convert(value)
        finally:
            sys.setrecursionlimit(depth)
            set_digits(digits)


def encode(value: Any) -> str:
    try:
        return without_limits(as_text, value)
    except RecursionError:
        raise NotPlain("itself, or is nested too deeply") from None


def own_import(name: str) -> Any:
    """The user's folder may hold a token.py, or the like, which must not stand in for Python's."""
    users_path, sys.path = sys.path, OWN_PATH
    try:
        return importlib.import_module(name)
    finally:
        sys.path = users_path


class EventLoop:
    """The one event loop of this process, so that what a call leaves on it serves the next."""

    _loop: Any = None

    @classmethod
    def finish(cls, awaitable: Any) -> tuple[Any, BaseException | None]:
        """Its result, or else its exception, with no frame of asyncio's in the traceback."""

        async def outcome() -> tuple[Any, BaseException | None]:
            try:
                return await awaitable, None
            except BaseException as error:
                return None, error

        if cls._loop is None or cls._loop.is_closed():
            cls._loop = cls._find()
        return cls._loop.run_until_complete(outcome())

    @staticmethod
    def _find() -> Any:
        """The adapter's import may have made a loop, and objects that are bound to it."""
        asyncio, warnings = own_import("asyncio"), own_import("warnings")
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", DeprecationWarning)
                if not (loop := asyncio.get_event_loop()).is_closed():
                    return loop
        except RuntimeError:
            pass
        asyncio.set_event_loop(loop := asyncio.new_event_loop())
        return loop


def load_module(name: str) -> Any:
    if not name.endswith(".py"):
        return importlib.import_module(name)
    from importlib import util

    folder, file = os.path.split(name)
    sys.path.insert(0, folder)
    spec = util.spec_from_file_location(file[:-3], name)
    assert spec
    module = util.module_from_spec(spec)
    # A file named like the library that it adapts must not stand in for that library.
    if (
        spec.name not in sys.modules
        and getattr(util.find_spec(spec.name.split(".")[0]), "origin", 0) == name
    ):
        sys.modules[spec.name] = module
    # Cached bytecode would miss an edit that keeps the size and is made within a second.
    with open(name, "rb") as source:  # noqa: PTH123
        exec(compile(source.read(), name, "exec", dont_inherit=True), vars(module))
    return module


def find_exception(name: str, module: Any) -> type:
    first, *rest = name.split(".")
    found: Any = getattr(module, first, None) or getattr(builtins, first, None)
    for step in rest:
        found = getattr(found, step, None)
    if found is None and rest:
        try:
            found = getattr(importlib.import_module(name.rpartition(".")[0]), rest[-1], None)
        except (ImportError, ValueError):
            found = sys.modules.get(first)  # The last steps may be classes, not modules.
            for step in rest:
                found = getattr(found, step, None)
    if not (isinstance(found, type) and issubclass(found, BaseException)):
        sys.exit(
            f'"{name}" is not an exception class; name it with its module: json.JSONDecodeError'
        )
    return found


def find_function(name: str, module: Any, where: str) -> Callable[..., Any]:
    found: Any = module
    for step in name.split("."):
        found = getattr(found, step, None)
    if not callable(found):
        sys.exit(f'{os.path.basename(where)} has no function "{name}"')  # noqa: PTH119
    return found


def operations_of(module: Any, configured: list[str] | None, where: str) -> list[str]:
    """The names of the functions that a suite may call."""
    members: dict[str, Any] = module.__dict__
    stated: Any = members.get("operations") if configured is None else configured
    if stated is not None and not isinstance(stated, (FunctionType, ModuleType)):
        is_a_list = stated.__class__ in (list, tuple, set, frozenset)
        if not (is_a_list and all(isinstance(name, str) for name in stated)):
            sys.exit(f"`operations` in {os.path.basename(where)} is not a list of names")  # noqa: PTH119
        return sorted(name.replace("-", "_") for name in stated)
    if "__all__" in members:
        return sorted(name for name in members["__all__"] if callable(getattr(module, name, None)))
    public = (name for name in members if not name.startswith("_"))
    return sorted(name for name in public if is_function_of(module, members[name]))


def is_function_of(module: Any, value: Any) -> bool:
    """Whether the module itself defines the function, or the one that a decorator wrapped."""
    for _ in range(100):  # Some objects answer to every attribute.
        # Its `__module__` would not tell, as an adapter may be named like what it imports.
        if isinstance(value, FunctionType) and value.__globals__ is vars(module):
            return True
        if isinstance(value, BuiltinFunctionType):
            return value.__self__ is module
        if not callable(value):
            break
        value = getattr(value, "__wrapped__", None)
    return False


class Function:
    def __init__(self, settings: dict[str, Any]) -> None:
        where, _, name = settings["target"].rpartition(":")
        os.environ["VECRUN_IMPORTING"] = "1"  # A script that calls vecrun must not recurse.
        self.module = load_module(where)
        del os.environ["VECRUN_IMPORTING"]
        # A request can only choose among these, so a suite never names code that is not offered.
        self.operations = [] if name else operations_of(self.module, settings["operations"], where)
        self.calls: dict[str | None, Callable[..., Any]] = (
            {None: find_function(name, self.module, where)}
            if name
            else {each: find_function(each, self.module, where) for each in self.operations}
        )
        self.returns, self.spread = settings["returns"], settings["spread"]
        self.rejects = [(find_exception(n, self.module), code) for n, code in settings["rejects"]]
        self.unsupported = [find_exception(n, self.module) for n in settings["unsupported"]]

    def greeting(self) -> dict[str, Any]:
        version = getattr(self.module, "__version__", None)
        greeting = {"vecrun": 1, "version": version if isinstance(version, str) else None}
        return greeting if None in self.calls else {**greeting, "operations": self.operations}

    def reply(self, request: dict[str, Any]) -> str:
        """The JSON text of the reply, from after its `id` up to and with the closing brace."""
        value = (
            request["input"] if "input" in request else binascii.a2b_base64(request["input_base64"])
        )
        operation = request.get("operation")
        call = self.calls[operation and operation.replace("-", "_")]
        arguments = (value,)
        keywords: dict[str, Any] = {}
        if self.spread:
            if not isinstance(value, dict):
                return member("malformed", "spread = true needs an input that is an object")
            arguments, keywords = (), request["input"]
        if "given" in request:
            keywords = {**keywords, "given": request["given"]}
        try:
            result = call(*arguments, **keywords)
            kind: Any = type(result)  # pyright: ignore[reportUnknownVariableType]
            if kind not in COMMON_RESULTS and hasattr(kind, "__await__"):
                result, raised = EventLoop.finish(result)
                if raised is not None:
                    return self.raised(raised)
        except BaseException as error:
            return self.raised(error)
        if self.returns == "output":
            if type(result) is str:
                return f'"verdict":"valid","output":{quoted(result)}}}'
            return output_reply(result)
        if self.returns == "reply":
            return own_reply(result)
        if result is True or result is False:
            return '"verdict":"valid"}' if result else '"verdict":"invalid"}'
        return member(
            "malformed", f'returns = "bool" needs True or False, not {type(result).__name__}'
        )

    def raised(self, error: BaseException) -> str:
        if place := where_pdb_quit(error):  # pdb.set_trace() found no terminal to read.
            return member("breakpoint", place)
        try:
            text = f"{type(error).__name__}: {error}"[:2000]
        except Exception:
            text = type(error).__name__
        rejected = next(((k, code) for k, code in self.rejects if isinstance(error, k)), None)
        skipped = next((kind for kind in self.unsupported if isinstance(error, kind)), None)
        if isinstance(error, TypeError) and re.search(WRONG_CALL, text):
            return member("error", text)  # The function never ran, so it rejected nothing.
        if rejected and not (skipped and not _narrower(rejected[0], skipped)):
            return f'"verdict":{quoted(rejected[1])},{member("detail", text)}'
        if skipped:
            return member("unsupported", text)
        if isinstance(error, SystemExit):
            raise error
        frames = error.__traceback__ and error.__traceback__.tb_next
        parts = own_import("traceback").format_exception(type(error), error, frames)
        # Each part is a whole frame or a message. Of a deep recursion, each frame is kept once.
        if len(parts) > 100:
            parts = [*list(dict.fromkeys(parts[:-10]))[:90], "  ...\n", *parts[-10:]]
        shown = "".join(part if len(part) <= 2000 else part[:2000] + "...\n" for part in parts)
        return f'"error":{quoted(text)},{member("traceback", shown)}'


def where_pdb_quit(error: BaseException) -> str | None:
    """The user's line, if pdb raised the error. From Python 3.14 on, it is a SystemExit."""
    if type(error).__name__ not in ("BdbQuit", "SystemExit"):
        return None
    place = None
    for frame, line in own_import("traceback").walk_tb(error.__traceback__):
        if frame.f_globals.get("__name__") in ("bdb", "pdb"):
            return place
        place = f"{frame.f_code.co_filename}:{line}"
    return None


def _narrower(kind: type, other: type) -> bool:
    return kind is not other and issubclass(kind, other)


def member(name: str, text: str) -> str:
    return f'"{name}":{quoted(text)}}}'


def output_reply(result: Any) -> str:
    try:
        return f'"verdict":"valid","output":{encode(result)}}}'
    except NotPlain as error:
        why = f"the output holds {error}; return lists, dicts, text, bytes and finite numbers"
    # A coroutine or an iterator has not done its work yet. An exception or a false object may mean
    # rejection. So none of these counts as accepting the input.
    pending = any(hasattr(result, name) for name in ("__await__", "__next__", "__anext__"))
    if pending or isinstance(result, BaseException) or (hasattr(result, "__bool__") and not result):
        return member("malformed", why)
    return f'"verdict":"valid",{member("unreadable", why)}'


def own_reply(result: Any) -> str:
    kind = result.__class__
    if not issubclass(kind, dict) or not result or "id" in result:
        return member(
            "malformed", 'returns = "reply" needs a dict such as {"verdict": "valid"}, without "id"'
        )
    try:
        return encode(result)[1:]
    except NotPlain as error:
        return member("malformed", f"the reply holds {error}")


class ImportWatch:
    """Notes which packages the adapter takes from `folders`. As a finder, it finds nothing."""

    def __init__(self, folders: list[str]) -> None:
        self._folders = tuple(folder + os.sep for folder in folders)
        self._names: list[str] = []
        if folders:
            sys.meta_path.insert(0, self)

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        frame: Any = sys._getframe()  # pyright: ignore[reportPrivateUsage]
        while frame and not str(frame.f_globals.get("__name__")).startswith("vecrun."):
            frame = frame.f_back
        # What vecrun.envelope imports is not the adapter's choice.
        if not frame and name.partition(".")[0] != "vecrun":
            self._names.append(name)

    def packages(self) -> list[str]:
        files = {name: getattr(sys.modules.get(name), "__file__", None) for name in self._names}
        taken = (name for name, file in files.items() if str(file).startswith(self._folders))
        return list({name.partition(".")[0]: None for name in taken})


class Console(io.BufferedWriter):
    """Standard error. It remembers what a call printed, and where it asked for a debugger."""

    def __init__(self) -> None:
        super().__init__(io.FileIO(2, "w", closefd=False))
        self.printed = bytearray()
        self.breakpoint: str | None = None
        self._encoding = sys.stderr.encoding
        self._text: Any = io.TextIOWrapper(
            self, self._encoding, "backslashreplace", line_buffering=True, write_through=True
        )
        self._text.mode = "w"  # Python's own streams have this, and some libraries read it.
        sys.stdout = sys.stderr = self._text
        if not os.environ.get("PYTHONBREAKPOINT"):
            sys.breakpointhook = self._note_breakpoint

    def write(self, data: Any, /) -> int:
        size = super().write(data)
        self.printed += data
        if len(self.printed) > 2 * MOST_PRINTED:
            del self.printed[:-MOST_PRINTED]
        return size

    def _note_breakpoint(self, *_: Any, **__: Any) -> None:
        """This raises nothing, because the library could catch it and then seem to reject."""
        frame = sys._getframe(1)  # pyright: ignore[reportPrivateUsage]
        if self.breakpoint is None:
            self.breakpoint = f"{frame.f_code.co_filename}:{frame.f_lineno}"

    def added_to(self, reply: str) -> str:
        """The reply with all that was remembered, which is then forgotten."""
        printed = quoted(self.printed.decode(self._encoding, "backslashreplace"))
        reply = member("breakpoint", self.breakpoint) if self.breakpoint else reply
        self.printed.clear()
        self.breakpoint = None
        return f'{reply[:-1]},"printed":{printed}}}'


def start_measuring(settings: dict[str, Any] | None) -> Callable[[bool], None]:
    """Measure coverage if vecrun itself is being measured. Returns what saves the data."""
    if not settings:
        return lambda _at_end: None
    names: dict[str, Any] = {}
    with open(settings["script"], "rb") as source:  # noqa: PTH123
        exec(compile(source.read(), settings["script"], "exec"), names)
    return names["measure_this_process"](settings)


def requests(channel: int, before_waiting: Callable[[], None]) -> Iterator[dict[str, Any]]:
    unfinished: list[bytes] = []
    while block := os.read(channel, 1 << 16):
        lines, newline, rest = block.rpartition(b"\n")
        if newline:
            lines = b"".join([*unfinished, lines])
            unfinished = []
            yield from without_limits(json.loads, b"[" + lines.replace(b"\n", b",") + b"]")
            before_waiting()
        unfinished.append(rest)


def main() -> None:
    # The protocol moves to descriptors of its own; what the library prints goes to stderr.
    incoming, outgoing = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    console = Console()
    settings = json.loads(sys.argv.pop())
    save_coverage = start_measuring(settings["coverage"])
    sys.path[:0] = [os.getcwd(), *settings["path"]]  # noqa: PTH109

    def send(line: str) -> None:
        data = line.encode()
        while (written := os.write(outgoing, data)) < len(data):
            data = data[written:]

    watch = ImportWatch(settings["watched_folders"])
    function = Function(settings)
    if console.breakpoint:
        sys.exit(f"it reached a breakpoint at {console.breakpoint}; --in-process stops there")
    console.printed.clear()
    greeting, at_start = function.greeting(), watch.packages()

    def greet(packages: list[str]) -> None:
        send(json.dumps({**greeting, "own_packages": packages} if packages else greeting) + "\n")

    greet(at_start)
    reply, printed = function.reply, console.printed
    for request in requests(incoming, lambda: save_coverage(False)):
        text = reply(request)
        if printed or console.breakpoint:
            text = console.added_to(text)
        send(f'{{"id":{request["id"]},{text}\n')
    if watch.packages() != at_start:  # The function imported more when it was called.
        greet(watch.packages())
    # A thread that the library left running must not keep the run waiting.
    getattr(atexit, "_run_exitfuncs")()  # noqa: B009
    save_coverage(True)
    sys.stderr.flush()
    os._exit(0)


if __name__ == "__main__":
    main()
