"""Verdicts that a suite spells in its own way. Only `valid` accepts; any other word is a code."""

import functools
import re
from collections.abc import Callable, Sequence
from functools import partial

from ..base.account import Account
from ..base.slips import slip_among
from .model import INVALID, VALID, Case

_ACCEPTING = frozenset(
    [
        "valid",
        "ok",
        "okay",
        "success",
        "successful",
        "succeed",
        "succeeds",
        "succeeded",
        "pass",
        "passes",
        "passed",
        "p",
        "accept",
        "accepts",
        "accepted",
        "true",
        "yes",
        "good",
        "verified",
        "wellformed",
    ]
)


def sounds_accepting(verdict: str) -> bool:
    """Whether a word says yes, as `Valid` and `success` do. Such a word is never a rejection."""
    return re.sub(r"[\s_-]", "", verdict.lower()) in _ACCEPTING


def doubt_uncompared_output(
    account: Account, place: Callable[[], str], verdicts: Sequence[str]
) -> None:
    words = " or ".join(verdicts)
    why = f'an output is stated beside the verdict "{words}", and is never compared'
    account.doubt("output", words, place, f'{why}: only "{VALID}" has an output')


def doubt_verdicts(cases: list[Case], account: Account) -> None:
    """Look for a verdict that was meant to be `valid` or `invalid`, and for a lost output."""
    for case in [case for case in cases if case.expected and case.expected.verdict != VALID]:
        assert case.expected
        verdicts, place = case.expected.verdicts, partial(case.origin.place_in_reports, case.anchor)
        if case.skip:
            continue
        if VALID not in verdicts and case.expected.outputs:
            doubt_uncompared_output(account, place, verdicts)
        for verdict in verdicts:
            if meant := _meant_by(verdict):
                why = f'the verdict "{verdict}" is taken for a code of its own, not for "{meant}"'
                account.doubt("verdict", verdict, place, why)


@functools.lru_cache(1024)
def _meant_by(verdict: str) -> str | None:
    truth = {"true": VALID, "false": INVALID}.get(verdict.lower())
    return truth or slip_among(verdict, (VALID, INVALID))
