"""A known gap, and the file that holds the gaps."""

import datetime
import sys
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field, structs

from ...base.errors import VecrunError, suggest
from ...base.jsontext import canonical
from ...base.patterns import matches_any
from ...base.shapes import Word, convert, read_toml
from ...base.snapshot import Snapshot
from ...base.toml_text import meant
from ...base.values import as_list, same
from ..results import Result

Platform = Literal["linux", "macos", "windows"]
UNSTABLE = "unstable"
"""The error of a vector whose status differs between the rounds of `--repeat`."""
PARTICULARS = ("type", "status")
"""The members of `observed` that tell one exception or crash from another. No pin covers them."""
_OBSERVABLE = ("verdict", "output", "error", "message", *PARTICULARS)
_EXCUSABLE_ERRORS = ("crash", "timeout", "exception", "protocol", "producer", UNSTABLE)


class Gap(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    id: Word
    """A name that is unique in the file."""
    reason: Word
    """Why the vectors fail."""
    observed: dict[str, Any]
    """The failure that the gap excuses: a `verdict` or an `error`, with any `output`, `message`,
    `type` and `status`. Each member that is stated must equal what vecrun observed."""
    link: str | None = None
    """Where the problem is tracked."""
    expires: datetime.date | None = None
    """The last date, in UTC, on which the gap excuses anything."""
    implementation: Word | list[Word] | None = None
    """The implementation that has the gap, or a list of them. Default: all."""
    versions: Word | list[Word] | None = None
    """Patterns for the implementation's version. One that states no version matches none."""
    vectors: list[str] = field(default_factory=list[str])
    """Full ids of vectors. No character is special."""
    patterns: list[str] = field(default_factory=list[str])
    """Full ids in which `*` stands for any text."""
    pins: dict[str, str] = field(default_factory=dict[str, str])
    """A table from a vector's full id to its pin. The pin must fit, even if `vectors` or `patterns`
    lists the vector too."""
    platforms: Platform | Annotated[list[Platform], Meta(min_length=1)] | None = None
    """`linux`, `macos`, `windows`, or a list of these. Default: all."""
    flaky: bool = False
    """If `true`, its vectors may also pass."""

    @property
    def names_instability(self) -> bool:
        return self.observed.get("error") == UNSTABLE

    def applies_to(self, implementation: str, version: str | None, platform: str | None) -> bool:
        if self.platforms is not None and platform not in as_list(self.platforms):
            return False
        if self.implementation is not None and implementation not in as_list(self.implementation):
            return False
        return self.versions is None or bool(
            version and matches_any(as_list(self.versions), version)
        )

    def expired(self, today: datetime.date) -> bool:
        return self.expires is not None and today > self.expires

    def other_particulars(self, result: Result) -> list[str]:
        """The names, of `type` and `status`, for which the gap and the failure disagree."""
        stated, observed = self.observed, result.observed or {}
        return [n for n in PARTICULARS if n in stated and stated[n] != observed.get(n)]

    def pin_fits(self, result: Result) -> bool:
        """The pin of an exception ends with the digest of its cause. A gap may leave that out."""
        return self.pins[result.id] in (result.pin, (result.pin or "").partition("-")[0] or None)

    def excuses(self, result: Result) -> bool:
        """Whether the gap describes this failure. The caller knows that it lists the vector."""
        observed = result.observed or {}
        if not all(n in observed and same(v, observed[n]) for n, v in self.observed.items()):
            return False
        if result.id in self.pins:
            return self.pin_fits(result)
        return result.mismatch is None or "output" in self.observed


def platform_for(gaps: list[Gap]) -> str | None:
    """This machine's platform, if a gap names any. Otherwise reports are the same everywhere."""
    here = {"darwin": "macos", "win32": "windows"}.get(sys.platform, sys.platform)
    return here if any(gap.platforms for gap in gaps) else None


def as_meant(gap: Gap) -> Gap:
    """The gap as it was read from the file, with each spelled text replaced by what it means."""
    verdict = gap.observed.get("verdict")
    return structs.replace(
        gap,
        observed=gap.observed | ({"verdict": meant(verdict)} if isinstance(verdict, str) else {}),
        vectors=[meant(vector) for vector in gap.vectors],
        patterns=[meant(pattern) for pattern in gap.patterns],
        pins={meant(vector): pin for vector, pin in gap.pins.items()},
    )


class _GapsFile(Struct, forbid_unknown_fields=True):
    gap: list[dict[str, Any]] = field(default_factory=list[dict[str, Any]])


def load_gaps(snapshot: Snapshot) -> list[Gap]:
    gaps: dict[str, Gap] = {}
    for number, table in enumerate(convert(read_toml(snapshot), _GapsFile, snapshot.label).gap, 1):
        place = (
            f'{snapshot.label}, gap "{table["id"]}"'
            if "id" in table
            else f"{snapshot.label}, gap {number}"
        )
        gap = as_meant(convert(table, Gap, place))
        try:
            if gap.id in gaps:
                raise VecrunError("this id is repeated")
            _check(gap)
        except VecrunError as error:
            raise error.at(place) from None
        gaps[gap.id] = gap
    return list(gaps.values())


def _check(gap: Gap) -> None:
    if not gap.reason.strip():
        raise VecrunError("the reason is blank")
    if not (gap.vectors or gap.patterns or gap.pins):
        raise VecrunError("it lists no vector", "give it `vectors`, `patterns` or `pins`")
    for name in gap.observed:
        if name not in _OBSERVABLE:
            raise VecrunError(f'unknown key "{name}" in observed', suggest(name, _OBSERVABLE))
    stated = [gap.observed[name] for name in ("verdict", "error") if name in gap.observed]
    if len(stated) != 1 or not isinstance(stated[0], str):
        hint = 'write observed = { verdict = "valid" }, or observed = { error = "crash" }'
        raise VecrunError("observed must name one of `verdict` and `error`", hint)
    if "error" in gap.observed and stated[0] not in _EXCUSABLE_ERRORS:
        raise VecrunError(
            f'no gap excuses the error "{stated[0]}"', suggest(stated[0], _EXCUSABLE_ERRORS)
        )
    if gap.names_instability and not gap.flaky:
        raise VecrunError(f'only a flaky gap excuses the error "{UNSTABLE}"', "add flaky = true")
    _check_particulars(gap.observed)
    try:
        canonical(gap.observed)
    except TypeError:
        raise VecrunError("observed holds a date or a time", "quote it") from None


def _check_particulars(observed: dict[str, Any]) -> None:
    error, status = observed.get("error"), observed.get("status", 0)
    if "type" in observed and error not in ("exception", "crash", "producer"):
        raise VecrunError(
            'observed has a `type` only with the error "exception" or "crash", or "producer"'
        )
    if "status" in observed and error != "crash":
        raise VecrunError('observed has a `status` only with the error "crash"')
    if not isinstance(observed.get("type", ""), str):
        raise VecrunError("observed.type must be text", 'write it as type = "ValueError"')
    is_signal = isinstance(status, str) and status.startswith(("SIG", "signal "))
    if not is_signal and not (type(status) is int and status >= 0):
        message = "observed.status must be an exit status, or the name of a signal"
        raise VecrunError(message, 'write it as status = 3, or status = "SIGSEGV"')
