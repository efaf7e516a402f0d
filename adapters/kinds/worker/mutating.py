"""Serving one mutant after another, each in a process of its own that imports the library anew.

This process never imports the library. It waits for an order, starts a child that takes over its
pipes, and says how that child ended. Its own lines start with a zero byte, which JSON never has.
"""

from __future__ import annotations

import contextlib
import gc
import json
import os
import signal
import sys
import threading
from functools import partial
from importlib.machinery import SourceFileLoader

from .importing import own_import
from .surveying import Survey

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any

    Reply = Callable[[dict[str, Any]], str]

_ORDER = "VECRUN_ORDER"


class _Refused(BaseException):
    """No `except ImportError` may hide that a module needs the library."""


class Library:
    """Finds and loads the modules that are mutated, with the fault of the current order."""

    def __init__(self, names: list[str]) -> None:
        self._names, self.is_refused = names, True
        self.order: dict[str, Any] = {}
        self.loaded: dict[str, str | None] = {}
        """By name, each module's file, or None if it has no Python source."""
        self._compiled: dict[str, tuple[str, CodeType]] = {}
        packages = {name.partition(".")[0] for name in names}
        for name in [name for name in sys.modules if name.partition(".")[0] in packages]:
            del sys.modules[name]  # This process keeps the copy that it uses itself.
        sys.meta_path.insert(0, self)

    def _has(self, module: str) -> bool:
        return any(f"{module}.".startswith(f"{name}.") for name in self._names)

    def find_spec(self, name: str, path: Any, target: Any = None) -> Any:
        if not self._has(name):
            return None
        if self.is_refused:
            raise _Refused
        finders: list[Any] = [each for each in sys.meta_path if each is not self]
        specs = (
            each.find_spec(name, path, target) for each in finders if hasattr(each, "find_spec")
        )
        spec: Any = next((each for each in specs if each), None)
        if spec and isinstance(spec.loader, SourceFileLoader):
            loader: Any = SourceFileLoader(name, spec.origin)
            loader.get_code, spec.loader = partial(self.code_of, file=spec.origin), loader
        elif spec and spec.loader:
            self.loaded[name] = None
        return spec

    def code_of(self, module: str, file: str) -> CodeType:
        """No bytecode is read or written for it, so a mutant leaves nothing on the disk."""
        if self._has(module):
            self.loaded[module] = file
        text, code = self.source_of(file)
        if file != self.order.get("file"):
            return code
        start, end = self.order["span"]
        return compile(
            text[:start] + self.order["new"] + text[end:], file, "exec", dont_inherit=True
        )

    def source_of(self, file: str) -> tuple[str, CodeType]:
        if file not in self._compiled:
            with open(file, "rb") as stream:
                encoding, _ = own_import("tokenize").detect_encoding(stream.readline)
                stream.seek(0)
                text = stream.read().decode(encoding)
            self._compiled[file] = text, compile(text, file, "exec", dont_inherit=True)
        return self._compiled[file]

    def prepare(self, files: list[str], others: list[str]) -> None:
        """Do once what every child would do: compile the files, and import other packages."""
        for file in files:
            self.source_of(file)
        for name in others:
            before = set(sys.modules)
            with contextlib.suppress(BaseException):
                __import__(name)
            for orphan in sys.modules.keys() - before:
                if orphan.partition(".")[0] not in sys.modules:
                    del sys.modules[orphan]
        own_import("traceback")
        gc.freeze()

    def watching(self, reply: Reply) -> Reply:
        """Each answer gets so much time on the processor, which a busy machine does not use up."""
        if "survey" in self.order:
            return self.order["survey"].watching(reply)

        def bounded(request: dict[str, Any]) -> str:
            _allow(self.order["seconds"])
            return reply(request)

        return bounded


def _allow(seconds: float) -> None:
    if sys.platform != "win32":
        signal.setitimer(signal.ITIMER_PROF, seconds)


def supervise(settings: dict[str, Any], incoming: int, outgoing: int) -> Library:
    """This returns only in a child, which then serves requests as any worker does."""
    library = Library(settings["mutate"]["modules"])
    order = json.loads(os.environ.pop(_ORDER, "null"))
    while not order:
        order = _next_order(incoming)
        if "prepare" in order:
            library.prepare(*order.pop("prepare"))
        if sys.platform == "linux" and threading.active_count() == 1:
            with contextlib.suppress(ChildProcessError):
                os.waitpid(-1, os.WNOHANG)
            if not (child := os.fork()):
                break
            # It stays a zombie until the next order, so that its id cannot become another's.
            ended: Any = os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
            status = ended.si_status * (1 if ended.si_code == os.CLD_EXITED else -1)
        else:
            command = [*settings["mutate"]["command"], json.dumps(settings)]
            variables = {**os.environ, _ORDER: json.dumps(order)}
            call = own_import("subprocess").call
            status = call(command, stdin=incoming, stdout=outgoing, env=variables)
        os.write(outgoing, b"\n\0%d\n" % status)
        order = None
    os.write(outgoing, b"\0pid%d\n" % os.getpid())
    library.order, library.is_refused = order, False
    if "survey" in order:
        order["survey"] = Survey(library)
    else:
        _allow(order["seconds_to_import"])
        if order["memory"] and sys.platform == "linux":
            import resource

            with contextlib.suppress(ValueError):  # A lower limit is in force already.
                resource.setrlimit(resource.RLIMIT_AS, (order["memory"],) * 2)
    return library


def _next_order(incoming: int) -> dict[str, Any]:
    """The requests that the last child did not read come first, and are dropped."""
    read = b""
    while not (read.endswith(b"\n") and b"\0" in read):
        if not (block := os.read(incoming, 1 << 16)):
            os._exit(0)
        read = (read if b"\0" in read else b"") + block
    return json.loads(read.partition(b"\0")[2])
