"""How a run was to be judged, as a bundle stores it.

These types are a released format. The running code has types of its own, which may change.
"""

import datetime
from collections.abc import Iterable
from typing import Annotated, Any, Literal, TypeVar

from msgspec import UNSET, Meta, Struct, UnsetType, field

from ...adapters.kinds import read_spec
from ...adapters.kinds.interface import ImplementationSpec
from ...base.jsontext import builtins
from ...base.limits import Limits
from ...base.plugins import Plugin, PluginError
from ...base.table import Table
from ...reporter.gaps.file import Gap
from ...reporter.hosts import HostPaths
from ...reporter.judge.comparators import COMPARATORS
from ...reporter.part import Unread
from ...reporter.selection import Selection
from ...reporter.settings import Settings
from ...vectors.rules import Rule, RuleSpec, Tolerance, resolve_rules
from .manifest import SETTINGS

T = TypeVar("T")


def recast(value: Struct, shape: type[T], **others: Any) -> T:
    """Make a `shape` from the attributes of the same names in `value`, and from `others`."""
    names = getattr(shape, "__struct_fields__", None) or getattr(shape, "_fields")  # noqa: B009
    return shape(**{name: getattr(value, name) for name in names if hasattr(value, name)} | others)


class StoredHost(Struct, frozen=True):
    project: str = ""
    tops: tuple[str, ...] = ()


class StoredUnread(Struct, frozen=True):
    """The configured suites that the run did not read."""

    sizes: dict[str, int | None]
    stand_ins: dict[str, str]


class StoredSettings(Struct, frozen=True):
    today: datetime.date
    selection: Selection = field(default_factory=Selection)
    gaps: list[Gap] = field(default_factory=list[Gap])
    strict: bool = False
    allow_gaps: bool = False
    fail_fast: bool = False
    wiring: Literal["registry", "caller_supplied"] = "registry"
    all_suites: list[str] = field(default_factory=list[str])
    host: StoredHost = field(default_factory=StoredHost)
    partial_suites: list[str] = field(default_factory=list[str])
    unread: StoredUnread | UnsetType = UNSET
    platform: str | None = None

    @staticmethod
    def of(settings: Settings) -> "StoredSettings":
        is_chosen = settings.unread.sizes or settings.selection.suites or settings.partial_suites
        unread = recast(settings.unread, StoredUnread) if is_chosen else UNSET
        host = recast(settings.host, StoredHost)
        return recast(settings, StoredSettings, host=host, unread=unread)

    def settings(self) -> Settings:
        return recast(self, Settings, host=recast(self.host, HostPaths), unread=self._unread())

    def _unread(self) -> Unread:
        """The first release stored which suites were not read, but not their sizes."""
        if self.unread is not UNSET:
            return recast(self.unread, Unread)
        chosen = self.selection.suites or self.all_suites
        names = [n for n in self.all_suites if n not in chosen or n in self.partial_suites]
        return Unread(dict.fromkeys(names), {name: name for name in self.partial_suites})


def comparators_as_sealed(plugins: Iterable[str], offered: Table[Any]) -> Table[Any]:
    """The comparators for a bundle: the built-in ones, and the `plugins` that it names.

    A bundle only chooses among the plug-ins that are `offered`. It never says where code is.
    """
    found: dict[str, Plugin] = {}
    for name in plugins:
        if not (plugin := offered.plugin(name)):
            raise PluginError(
                f'it was judged with the comparator "{name}", a plug-in that is not here',
                "install its package, or pass --config with a config that has it in [comparators]",
            )
        found[name] = plugin
    return COMPARATORS.extended(found, dict)


class StoredRule(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    at: str
    kind: str | None = field(default=None, name="as")
    tolerance: str | None = None
    bounds: Tolerance | None = None
    plugin: bool = False
    operation: str | None = None

    @staticmethod
    def of(rule: Rule) -> "StoredRule":
        return StoredRule(
            rule.at, rule.kind, rule.tolerance, rule.bounds, bool(rule.plugin), rule.operation
        )

    def rule(self, offered: Table[Any]) -> Rule:
        written = RuleSpec(self.at, self.kind, self.tolerance)
        tolerances = {self.tolerance: self.bounds} if self.tolerance and self.bounds else {}
        comparators = comparators_as_sealed([self.kind or ""] * self.plugin, offered)
        [rule] = resolve_rules([written], tolerances, comparators, SETTINGS)
        return rule._replace(operation=self.operation)


class StoredSpec(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """An implementation's table in the config, without the keys that may hold secrets."""

    python: str | None = None
    stream: list[str] | None = None
    exec: list[str] | None = None
    returns: str | None = None
    rejects: list[str] | dict[str, str] | None = None
    unsupported: list[str] | None = None
    spread: bool | None = None
    interpreter: str | None = None
    stdout: str | None = None
    reject_codes: list[int] | None = None
    crash_pattern: str | None = None
    suites: list[str] | None = None
    timeout: float | None = None
    start_timeout: float | None = None
    cwd: str | None = None
    pass_env: list[str] | None = None
    verdicts: list[str] | None = None
    features: list[str] | None = None
    may_skip: list[str] | None = None
    version: str | None = None
    optional: bool = False
    codes: str | None = None
    other_keys: dict[str, Any] | None = None
    """The keys that the first release did not have, such as those of a later kind."""

    @staticmethod
    def of(spec: ImplementationSpec) -> "StoredSpec":
        table = {key: v for key, v in builtins(spec).items() if key not in spec.secret_keys}
        known = {key: table.pop(key) for key in StoredSpec.__struct_fields__ if key in table}
        return StoredSpec(**known, other_keys=table or None)

    def spec(self) -> ImplementationSpec:
        table = builtins(self)
        return read_spec(table.pop("other_keys", {}) | table, SETTINGS)


class StoredSuite(Struct, frozen=True, omit_defaults=True):
    name: str
    cases: str
    match: list[StoredRule]
    doubts: tuple[str, ...] = ()
    verdicts_with_outputs: tuple[tuple[str, ...], ...] = ()
    source: dict[str, str] | None = None
    version: str | None = None
    description: str = ""


class StoredImplementation(Struct, frozen=True):
    name: str
    raw: str
    spec: StoredSpec


class StoredRun(Struct, frozen=True, omit_defaults=True):
    settings: StoredSettings
    limits: Limits
    suites: list[StoredSuite]
    implementations: list[StoredImplementation]
    copies: dict[str, str]
    earlier_rounds: Annotated[
        list[list[StoredImplementation]],
        Meta(description="Under --repeat, the rounds before the last, which is `implementations`"),
    ] = []
