"""One traced pass of the original over the vectors, which tells what to ask each mutant."""

from __future__ import annotations

import contextlib
import json
import os
import sys
import threading
import time

from .importing import own_import

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .mutating import Library, Reply


class Survey:
    """Which lines each request reaches, and what the original needs in time and memory."""

    def __init__(self, library: Library) -> None:
        self._library, self._began = library, time.process_time()
        self._lines: set[tuple[str, int]] = set()
        self._always: set[tuple[str, int]] = set()
        self._reach: dict[tuple[str, int], list[int]] = {}
        self._seconds = self._seconds_to_import = self._wall_seconds = 0.0
        self._requests = 0
        threading.settrace(self._enter)
        sys.settrace(self._enter)

    def _enter(self, frame: Any, _event: str, _argument: Any) -> Any:
        return self._step if frame.f_code.co_filename in self._library.loaded.values() else None

    def _step(self, frame: Any, _event: str, _argument: Any) -> Any:
        self._lines.add((frame.f_code.co_filename, frame.f_lineno))
        return self._step

    def watching(self, reply: Reply) -> Reply:
        self._always, self._seconds_to_import = self._lines, time.process_time() - self._began

        def traced(request: dict[str, Any]) -> tuple[str, set[tuple[str, int]]]:
            self._lines = set()
            sys.settrace(self._enter)  # Python drops it after a RecursionError.
            return reply(request), self._lines

        def surveyed(request: dict[str, Any]) -> str:
            if not request["suite"]:
                sys.settrace(None)
                return f'"survey":{json.dumps(self._findings())}}}'
            copy, began, wall = json.loads(json.dumps(request)), time.process_time(), time.time()
            text, lines = traced(request)
            self._seconds = max(self._seconds, time.process_time() - began)
            self._wall_seconds = max(self._wall_seconds, time.time() - wall)
            # What runs only the first time is behind a cache, through which any request may use it.
            self._always |= lines - traced(copy)[1]
            for line in lines:
                self._reach.setdefault(line, []).append(self._requests)
            self._requests += 1
            return text

        return surveyed

    def _findings(self) -> dict[str, Any]:
        library, peak = self._library, 0
        with contextlib.suppress(OSError), open("/proc/self/status") as status:
            peak = sum(int(line.split()[1]) * 1024 for line in status if line.startswith("VmPeak"))
        own = {name.partition(".")[0] for name in library.loaded} | {"vecrun_worker"}
        files = {
            name: str(getattr(module, "__dict__", {}).get("__file__") or "")
            for name, module in list(sys.modules.items())
            if name.partition(".")[0] not in own and not name.startswith("__")
        }
        prefixes, standard = (sys.prefix, sys.base_prefix), os.path.dirname(os.__file__)
        return {
            "files": [self._of_file(name, file) for name, file in library.loaded.items() if file],
            "without_source": [name for name, file in library.loaded.items() if not file],
            "installed": [name for name, file in files.items() if file.startswith(prefixes)],
            "libraries": [
                name
                for name, file in files.items()
                if "-packages" in file or (file and not file.startswith(standard))
            ],
            "seconds": self._seconds,
            "wall_seconds": self._wall_seconds,
            "seconds_to_import": self._seconds_to_import,
            "memory": peak,
        }

    def _of_file(self, module: str, file: str) -> dict[str, Any]:
        text, code = self._library.source_of(file)
        codes = [code]
        lines: set[int] = set()
        for each in codes:
            codes += (inner for inner in each.co_consts if isinstance(inner, type(code)))
            lines.update(line for _, line in own_import("dis").findlinestarts(each) if line)
        return {
            "module": module,
            "path": file,
            "text": text,
            "faults": list(own_import("vecrun_worker.faults").Faults(text)),
            "lines": sorted(lines),
            "always": [line for where, line in self._always if where == file],
            "reach": {line: some for (where, line), some in self._reach.items() if where == file},
        }
