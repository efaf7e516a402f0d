"""Verdicts that a suite spells in its own way. Only `valid` accepts; any other word is a code."""

import functools
import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

from ..base.account import Account
from ..base.slips import DENIALS, slip_among
from .model import INVALID, VALID, Case, Expected

_ACCEPTING = re.compile(
    "valid|ok(ay)?|success(ful)?|succeed(s|ed)?|p|pass(es|ed)?|accept(s|ed)?"
    "|true|yes|good|verified|wellformed"
)


def sounds_accepting(verdict: str) -> bool:
    """Whether a word says yes, as `Valid` and `success` do. Such a word is never a rejection."""
    return bool(_ACCEPTING.fullmatch(re.sub(r"[\s_-]", "", verdict.lower())))


def doubt_uncompared_output(
    account: Account, place: Callable[[], str], verdicts: Sequence[str]
) -> None:
    account.verdicts_with_outputs.add(tuple(verdicts))
    words = " or ".join(verdicts)
    why = f'an output is stated beside the verdict "{words}", and is never compared'
    account.doubt("check", words, place, f'{why}: only "{VALID}" has an output')


def doubt_verdicts(cases: list[Case], account: Account) -> None:
    """Look for a verdict that was meant to be `valid` or `invalid`, and for a lost output."""
    unusual = [
        case
        for case in cases
        if case.skip or case.requires or (case.expected and case.expected.verdict != VALID)
    ]
    words = {word for case in unusual if case.expected for word in case.expected.verdicts}
    # As a code, 1 would stand among other codes, and not beside 0 or false alone.
    one_is_true = words - {VALID} in ({"1", "0"}, {"1", INVALID})
    for case in unusual:
        place = partial(case.origin.place_in_reports, case.anchor)
        for key, texts in (("skip", [case.skip or ""]), ("requires", case.requires)):
            for text in (text for text in texts if text.lower() in DENIALS):
                why = f'`{key}` is the text "{text}", which skips the vector; leave it out or null'
                account.doubt("value", f"{key}={text}", place, why)
        if case.skip or not case.expected:
            continue
        verdicts = case.expected.verdicts
        if VALID not in verdicts and case.expected.outputs:
            doubt_uncompared_output(account, place, verdicts)
        for verdict in verdicts:
            if meant := VALID if verdict == "1" and one_is_true else _meant_by(verdict):
                why = f'the verdict "{verdict}" is taken for a code of its own, not for "{meant}"'
                account.doubt("value", f"verdict={verdict}", place, why)


@functools.lru_cache(1024)
def _meant_by(verdict: str) -> str | None:
    truth = {"true": VALID, "t": VALID, "y": VALID, "false": INVALID}.get(verdict.lower())
    return truth or slip_among(verdict, (VALID, INVALID))


class StatedVerdicts(NamedTuple):
    expected: frozenset[str]
    with_outputs: frozenset[str]
    """The words that the suite states an output with. It seems to use them to accept."""


def stated_verdicts(expectations: Iterable[Expected], account: Account) -> StatedVerdicts:
    stated = {(expected.verdicts, bool(expected.outputs)) for expected in expectations}
    # A mapping drops the output beside such a word, so only the account knows of it.
    stated |= {(words, True) for words in account.verdicts_with_outputs}
    # In ["valid", "too-long"], the output goes with the word that accepts, and not with the code.
    owners = [w for w, has_output in stated if has_output and not any(map(sounds_accepting, w))]
    return StatedVerdicts(
        frozenset(word for words, _ in stated for word in words),
        frozenset(word for words in owners for word in words) - {INVALID},
    )
