"""Taking the secrets out of a raw reply, without changing whether it passes."""

from collections.abc import Callable

from msgspec import structs

from ..base.jsontext import dumps
from ..base.secrets import SECRETS
from ..vectors.model import Case
from .model import (
    Answer,
    Attempt,
    Fault,
    Observation,
    Question,
)

_WORDS_OF_THE_PROTOCOL = b"""
verdict invalid output detail unsupported unreadable malformed traceback printed breakpoint
"""
_HOLDS_A_SECRET = Fault(
    "protocol",
    "its output repeats a secret, such as a header's value, so it is neither recorded nor judged; "
    "if that text is no secret, write it into the vector's expected output",
)


def public_text(case: Case) -> bytes:
    """What a vector itself holds is no secret."""
    stated = [case.id, case.question(), case.expected or None]
    return dumps(stated) + (case.input if isinstance(case.input, bytes) else b"")


def blanked(
    attempt: Attempt, question: Question, decode: Callable[[Attempt], Observation]
) -> Attempt:
    """The attempt without secrets. It passes exactly if it did before."""
    if not (attempt.reply and SECRETS.occur_in(attempt.reply)):
        return attempt
    case, passes = question.case, question.passes
    public = public_text(case) if case else dumps([question.input, question.given or None])
    reply = SECRETS.blank(attempt.reply, public + _WORDS_OF_THE_PROTOCOL)
    if reply == attempt.reply:
        return attempt
    after = structs.replace(attempt, reply=reply)
    came, left = decode(attempt), decode(after)
    if case and question.hands_on is not None:
        question.hands_on[case.id] = came
        return after
    if not (case and case.expected and passes):
        # This answer may become an expectation, in which a blank would stand for any secret.
        is_misleading = isinstance(came, Answer) and _gist(came) != _gist(left)
    else:
        passed, still_passes = passes(case, came), passes(case, left)
        after = structs.replace(after, passed=passed and not still_passes)
        is_misleading = still_passes and not passed
    return structs.replace(after, reply=None, fault=_HOLDS_A_SECRET) if is_misleading else after


def _gist(seen: Observation) -> object:
    return isinstance(seen, Answer) and (seen.verdict, seen.output)
