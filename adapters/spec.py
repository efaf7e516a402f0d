"""An implementation's table in the config."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct

from ..vectors.model import VALID, Word
from ..vectors.spec import Command, Seconds

Kind = Literal["python", "stream", "exec"]
_ONLY_FOR = {
    "python": ("returns", "rejects", "unsupported", "spread", "interpreter"),
    "exec": ("stdout", "reject_codes", "crash_pattern"),
}


class Implementation(
    Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True
):
    """How to reach an implementation. docs/implementations.md describes each key."""

    python: Word | None = None
    stream: Command | None = None
    exec: Command | None = None
    returns: Literal["output", "bool", "reply"] | None = None
    rejects: list[Word] | dict[str, Word] | None = None
    unsupported: list[Word] | None = None
    spread: bool | None = None
    interpreter: Word | None = None
    stdout: Literal["json", "text", "hex"] | None = None
    reject_codes: list[Annotated[int, Meta(ge=1)]] | None = None
    crash_pattern: str | None = None
    suites: Annotated[list[str], Meta(min_length=1)] | None = None
    timeout: Seconds = 10
    start_timeout: Seconds | None = None
    cwd: str = "."
    env: dict[str, str] | None = None
    pass_env: list[str] | None = None
    verdicts: list[str] | None = None
    features: list[str] | None = None
    may_skip: list[str] | None = None
    version: str | None = None
    optional: bool = False
    codes: Literal["compare", "ignore"] = "compare"

    def __post_init__(self) -> None:
        if [self.python, self.stream, self.exec].count(None) != 2:
            raise ValueError("an implementation has exactly one of `python`, `stream` and `exec`")
        for kind, keys in _ONLY_FOR.items():
            for key in keys:
                if kind != self.kind and getattr(self, key) is not None:
                    raise ValueError(f"`{key}` is only for a `{kind}` implementation")
        if self.python and not re.fullmatch(r".+:[\w.]+", self.python):
            raise ValueError(f'"{self.python}" is not "file.py:function" or "module:function"')
        if VALID in self.rejections.values():
            raise ValueError("`rejects` cannot map an exception to valid")
        try:
            re.compile(self.crash_pattern or "")
        except re.error as error:
            raise ValueError(f"crash_pattern is not a regular expression: {error}") from None

    @property
    def kind(self) -> Kind:
        return "python" if self.python else "stream" if self.stream else "exec"

    @property
    def rejections(self) -> dict[str, str]:
        """Each exception's name, with the verdict that it stands for."""
        if isinstance(self.rejects, dict):
            return self.rejects
        return dict.fromkeys(self.rejects or (), "invalid")

    @property
    def seconds_to_start(self) -> float:
        return self.start_timeout or 10 * self.timeout
