"""Calling the user's function for a request, and making the reply."""

from __future__ import annotations

import binascii
import os
from json.encoder import encode_basestring_ascii as quoted

from .encoding import member, output_reply, own_reply
from .finding import find_exception, find_function, operations_of
from .importing import load_module, own_import

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

COMMON_RESULTS = frozenset({str, bool, dict, list, int, bytes, type(None)})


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
        value: Any = (
            request["input"] if "input" in request else binascii.a2b_base64(request["input_base64"])
        )
        call = self.calls[
            request["operation"].replace("-", "_") if "operation" in request else None
        ]
        if self.spread and value.__class__ is not dict:
            return member("malformed", "spread = true needs an input that is an object")
        try:
            if "given" in request:
                given = {"given": request["given"]}
                result = call(**{**value, **given}) if self.spread else call(value, **given)
            else:
                result = call(**value) if self.spread else call(value)
            kind: Any = type(result)  # pyright: ignore[reportUnknownVariableType]
            if kind not in COMMON_RESULTS and hasattr(kind, "__await__"):
                from .event_loop import EventLoop, LoopFault

                result, raised = EventLoop.finish(result)
                if isinstance(raised, LoopFault):
                    return member("error", str(raised))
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
        try:
            text = f"{type(error).__name__}: {error}"[:2000]
        except Exception:
            text = type(error).__name__
        rejected = next(((k, code) for k, code in self.rejects if isinstance(error, k)), None)
        skipped = next((kind for kind in self.unsupported if isinstance(error, kind)), None)
        if isinstance(error, (TypeError, SystemExit)) or type(error).__name__ == "BdbQuit":
            from .not_answers import is_wrong_call, where_pdb_quit

            if place := where_pdb_quit(error):  # pdb.set_trace() found no terminal to read.
                return member("breakpoint", place)
            if is_wrong_call(error, text):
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


def _narrower(kind: type, other: type) -> bool:
    return kind is not other and issubclass(kind, other)
