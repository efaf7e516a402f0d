"""Calling the user's function for a request, and making the reply."""

from __future__ import annotations

import binascii
import os
import re
from json.encoder import encode_basestring_ascii as quoted

from .concurrency import UNCAUGHT, EventLoop, LoopFault
from .encoding import member, output_reply, own_reply
from .importing import find_exception, find_function, load_module, operations_of, own_import

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .importing import CodeOf

COMMON_RESULTS = frozenset({str, bool, dict, list, int, bytes, type(None)})
_BUGS = (NameError, AttributeError, ImportError, RecursionError, MemoryError, NotImplementedError)
"""These say that the code is broken or unfinished, and nothing of the input."""
_LONGEST_TEXT = 2000
# These match Python's messages for a call that does not fit the function's signature.
_WRONG_CALL = (
    r"\(\) (missing (\d+ )?required|takes |got (an unexpected keyword|multiple values|some pos))"
)
_WRONG_CALL_OF_C = (
    r"is an invalid keyword argument for |got an unexpected keyword argument"
    r"|expected (at least |at most )?\d+ arguments?, got |given by name \(|Required argument '"
    r"|function (takes (at least|at most|exactly|no) |missing required argument)"
)


class Function:
    def __init__(self, settings: dict[str, Any], code_of: CodeOf | None = None) -> None:
        where, _, name = settings["target"].rpartition(":")
        os.environ["VECRUN_IMPORTING"] = "1"  # A script that calls vecrun must not recurse.
        self.module = load_module(where, code_of)
        del os.environ["VECRUN_IMPORTING"]
        if UNCAUGHT.errors:
            raise UNCAUGHT.take()
        # A request can only choose among these, so a suite never names code that is not offered.
        self.operations = [] if name else operations_of(self.module, settings["operations"], where)
        served: list[str | None] = [None, *(settings["operations"] or ())]
        self.calls: dict[str | None, Callable[..., Any]] = (
            dict.fromkeys(served, find_function(name, self.module, where))
            if name
            else {each: find_function(each, self.module, where) for each in self.operations}
        )
        self.returns, self.spread = settings["returns"], settings["spread"]
        self.rejects = [(find_exception(n, self.module), code) for n, code in settings["rejects"]]
        self._reject_names = [name for name, _ in settings["rejects"]]
        self._has_codes = any(code != "invalid" for _, code in self.rejects)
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
            if kind in COMMON_RESULTS:
                pass
            elif hasattr(kind, "__await__"):
                result, raised = EventLoop.finish(result)
                if isinstance(raised, LoopFault):
                    return member("error", str(raised))
                if raised is not None:
                    return self.raised(raised)
            elif hasattr(kind, "add_done_callback"):  # A future of `concurrent.futures`.
                if (raised := result.exception()) is not None:
                    return self.failed(raised, "in the future that it returned")
                result = result.result()
        except BaseException as error:
            return self.raised(error)
        if UNCAUGHT.errors:
            return self.failed(UNCAUGHT.take(), "in a thread or a task")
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
        if UNCAUGHT.errors:  # What was raised here may only follow from that.
            return self.failed(UNCAUGHT.take(), "in a thread or a task")
        text = _text_of(error)
        rejected = next(((k, code) for k, code in self.rejects if _counts_as(error, k)), None)
        skipped = next((kind for kind in self.unsupported if _counts_as(error, kind)), None)
        if place := where_pdb_quit(error):  # pdb.set_trace() found no terminal to read.
            return member("breakpoint", place)
        if _is_wrong_call(error, text):
            return member("error", text)  # The function never ran, so it rejected nothing.
        if rejected and not (skipped and not _narrower(rejected[0], skipped)):
            return f'"verdict":{quoted(rejected[1])},{member("detail", text)}'
        if skipped:
            return member("unsupported", text)
        if isinstance(error, SystemExit):
            raise error
        return self.failed(error, "", self._how_to_declare(error))

    def _how_to_declare(self, error: BaseException) -> str:
        kind = type(error)
        if isinstance(error, _BUGS) or not isinstance(error, Exception) or self._has_codes:
            return ""
        is_at_hand = kind.__module__ in ("builtins", self.module.__name__)
        name = kind.__qualname__ if is_at_hand else f"{kind.__module__}.{kind.__qualname__}"
        line = f"rejects = [{', '.join(map(quoted, [*self._reject_names, name]))}]"
        return (
            f"if {name} is how it rejects an input, add --rejects {name} to --python, "
            f"or give it in the config:\n{line}"
        )

    def failed(self, error: BaseException, where: str = "", hint: str = "") -> str:
        """The reply for an exception that is no answer."""
        frames = error.__traceback__
        parts = own_import("traceback").format_exception(
            type(error), error, frames if where else frames and frames.tb_next
        )
        # Each part is a whole frame or a message. Of a deep recursion, each frame is kept once.
        if len(parts) > 100:
            parts = [*list(dict.fromkeys(parts[:-10]))[:90], "  ...\n", *parts[-10:]]
        shown = "".join(p if len(p) <= _LONGEST_TEXT else _shortened(p) + "...\n" for p in parts)
        text = _text_of(error) + f" ({where})" * bool(where)
        hinted = f'"hint":{quoted(hint)},' if hint else ""
        return f'"error":{quoted(text)},{hinted}{member("traceback", shown)}'


def _text_of(error: BaseException) -> str:
    try:
        return _shortened(f"{type(error).__name__}: {error}")
    except Exception:
        return type(error).__name__


def _shortened(text: str) -> str:
    """The last word goes whole, because it may be a secret, whose half would not be recognised."""
    if len(text) <= _LONGEST_TEXT:
        return text
    return text[: max(text.rfind(" ", 0, _LONGEST_TEXT), _LONGEST_TEXT - 200)]


def _counts_as(error: BaseException, kind: type) -> bool:
    """Whether the exception is of that class. A base class does not take in one of `_BUGS`."""
    members: Any = getattr(error, "exceptions", None)  # Those of an ExceptionGroup.
    held = [error, *members] if members.__class__ is tuple else [error]
    bugs = (bug for bug in _BUGS for each in held if isinstance(each, bug))
    return isinstance(error, kind) and not any(_narrower(bug, kind) for bug in bugs)


def _narrower(kind: type, other: type) -> bool:
    return kind is not other and issubclass(kind, other)


def _is_wrong_call(error: BaseException, text: str) -> bool:
    """Whether the arguments did not fit the signature, so that the function never ran."""
    if not isinstance(error, TypeError):
        return False
    if re.search(_WRONG_CALL, text):
        return True
    # A decorator may check the call with Signature.bind, and may then reword that error.
    places = [_last_place(each) for each in (error, error.__context__) if each is not None]
    frames = [place.tb_frame for place in places if place]
    if any((f.f_globals.get("__name__"), f.f_code.co_name) == ("inspect", "_bind") for f in frames):
        return True
    if not re.search(_WRONG_CALL_OF_C, text):
        return False
    # A library may say the same of its input, but then with a `raise` of its own.
    instruction = frames[0].f_code.co_code[places[0].tb_lasti]
    return instruction != own_import("opcode").opmap["RAISE_VARARGS"]


def _last_place(error: BaseException) -> Any:
    place = error.__traceback__
    while place and place.tb_next:
        place = place.tb_next
    return place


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
