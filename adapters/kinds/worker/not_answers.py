"""Knowing the exceptions that are no answer of the user's function."""

from __future__ import annotations

from .importing import own_import

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# These match Python's messages for a call that does not fit the function's signature.
_WRONG_CALL = (
    r"\(\) (missing (\d+ )?required|takes |got (an unexpected keyword|multiple values|some pos))"
)
_WRONG_CALL_OF_C = (
    r"is an invalid keyword argument for |got an unexpected keyword argument"
    r"|expected (at least |at most )?\d+ arguments?, got |given by name \(|Required argument '"
    r"|function (takes (at least|at most|exactly|no) |missing required argument)"
)


def is_wrong_call(error: BaseException, text: str) -> bool:
    """Whether the arguments did not fit the signature, so that the function never ran."""
    if not isinstance(error, TypeError):
        return False
    re = own_import("re")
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
