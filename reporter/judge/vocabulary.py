"""Which verdicts reject. A rejection is stated, so a word that may mean "yes" is never one."""

import functools
from collections.abc import Iterable

from ...reconstruct.suite import Suite
from ...vectors.model import INVALID, VALID
from ...vectors.verdicts import sounds_accepting

_sounds_accepting = functools.lru_cache(1024)(sounds_accepting)


class Vocabulary:
    """The verdicts of one suite. `declared` are the codes that an implementation says it has.

    Learning the suite's own words takes a pass over it, so that waits until an answer needs it.
    """

    def __init__(self, suite: Suite, declared: Iterable[str] = ()) -> None:
        self._suite, self._declared = suite, frozenset(declared)

    def accepts(self, verdict: str) -> bool:
        """Whether it is `valid`, sounds like it, or comes with an output somewhere in the suite."""
        if verdict in (VALID, INVALID):
            return verdict == VALID
        return _sounds_accepting(verdict) or verdict in self._suite.verdicts.with_outputs

    def rejects(self, verdict: str) -> bool:
        """Whether an answer with this verdict meets the expectation `invalid`."""
        if verdict == INVALID:
            return True
        return not self.accepts(verdict) and (
            verdict in self._declared or verdict in self._suite.verdicts.expected
        )
