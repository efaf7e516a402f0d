"""The native suite that a search writes, and how to tell that nobody has changed it since."""

import hashlib
import re
from pathlib import Path
from typing import Any, NamedTuple

from msgspec import UNSET, structs

from ...base.jsontext import builtins, dumps
from ...base.secrets import SECRETS
from ...base.text import cut
from ...base.writing import FileKind, starts_with
from ...reconstruct.suite import Suite
from ...vectors.model import Case, Expected
from ...vectors.native import FORMAT, FoundIn
from ...vectors.rules import RuleSpec, rules_for
from ..export import native_file, plain_vector
from .trials import Trial

_DIGEST = re.compile(rb'(?:(?<="digest": ")|(?<="digest":"))[0-9a-f]{32}')
_BLANK = "0" * 32
_ANY_OUTPUT = RuleSpec("", "ignore")


def id_of(trial: Trial, word: str) -> str:
    """It depends on the input alone, so that `diff` can pair the vectors of two searches."""
    return f"{word}-{hashlib.sha256(dumps(trial.case.question())).hexdigest()[:8]}"


def literal_vector(
    trial: Trial, suite: Suite, name: str, description: str, expected: Expected | None = None
) -> dict[str, Any]:
    """Nothing in a literal input is interpreted, so none can name a key, a base or a file."""
    described = cut(SECRETS.blank(description), 2000)
    case = structs.replace(
        trial.case, id=name, description=described, tags=(), expected=expected or UNSET
    )
    vector = plain_vector(case, suite)
    return {member: v for member, v in vector.items() if v or member != "given_inputs"}


class Found(NamedTuple):
    """What a search has found in one suite."""

    suite: Suite
    header: dict[str, Any]
    vectors: list[dict[str, Any]]

    def as_file(self, name: Path) -> bytes:
        header = builtins({"format": FORMAT, **self.header, "found_in": _found_in(self.suite)})
        batches = [builtins(self.vectors)] if self.vectors else []
        content = b"".join(native_file(name, header, batches))
        return _DIGEST.sub(_digest_of(content), content, 1)


def _found_in(suite: Suite) -> FoundIn:
    cases: list[Case] = [*suite.cases()]
    with_outputs = {c.operation or None for c in cases if not c.expected or c.expected.outputs}

    def specs(operation: str | None) -> list[RuleSpec]:
        rules = rules_for(operation, suite.rules)
        own = [RuleSpec(rule.at, rule.kind, rule.bounds) for rule in rules]
        return own if operation in with_outputs or operation not in operations else [_ANY_OUTPUT]

    operations = dict.fromkeys(case.operation or None for case in cases)
    with_texts = {case.operation or None for case in cases if isinstance(case.input, str)}
    return FoundIn(
        suite.found_in.suite if suite.found_in else suite.name,
        specs(None),
        {name: specs(name) for name in operations if name and specs(name) != specs(None)},
        suite.reject_codes,
        tuple(name for name in operations if name in with_texts & suite.operations_in_json),
        _BLANK,
    )


def _digest_of(content: bytes) -> bytes:
    return hashlib.sha256(_DIGEST.sub(_BLANK.encode(), content, 1)).hexdigest()[:32].encode()


def _why_kept(file: Path) -> str | None:
    content = file.read_bytes()
    is_as_written = (stated := _DIGEST.search(content)) and stated[0] == _digest_of(content)
    return None if is_as_written else "it has been recorded or edited since it was found"


FOUND = FileKind("found suite", starts_with(r'(?s)\{.*"found_in":'), b"\\u005b", why_kept=_why_kept)
