"""How a run was to be judged, as a bundle stores it. These types are a released format."""

from collections.abc import Iterable
from typing import Annotated, Any, TypeVar

from msgspec import Meta, Struct, field

from ...adapters.kinds.interface import ImplementationSpec
from ...base.errors import Doubt
from ...base.jsontext import builtins
from ...base.limits import Limits
from ...base.plugins import Plugin, PluginError
from ...base.secrets import without_url_secrets
from ...base.table import Table
from ...base.values import with_each_text
from ...reconstruct.suite import LeftOut
from ...reporter.judge.comparators import COMPARATORS
from ...reporter.settings import Settings
from ...vectors.rules import Rule, RuleSpec, Tolerance, resolve_rules
from .manifest import SETTINGS

T = TypeVar("T")


def recast(value: Struct, shape: type[T], **others: Any) -> T:
    """Make a `shape` from the attributes of the same names in `value`, and from `others`."""
    names = getattr(shape, "__struct_fields__", None) or getattr(shape, "_fields")  # noqa: B009
    return shape(**{name: getattr(value, name) for name in names if hasattr(value, name)} | others)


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
        [rule] = resolve_rules([written], tolerances, comparators, SETTINGS, is_stored=True)
        return rule._replace(operation=self.operation)


def stored_spec(spec: ImplementationSpec) -> dict[str, Any]:
    """An implementation's table in the config, without what may be a secret."""
    table = {key: v for key, v in builtins(spec).items() if key not in spec.secret_keys}
    return with_each_text(table, without_url_secrets)


class StoredSuite(Struct, frozen=True, omit_defaults=True):
    name: str
    cases: str
    match: list[StoredRule]
    doubts: tuple[Doubt | str, ...] = ()
    verdicts_with_outputs: tuple[tuple[str, ...], ...] = ()
    source: dict[str, str] | None = None
    version: str | None = None
    description: str = ""
    settled: list[str] = []
    own_settled: list[str] = []
    reject_codes: tuple[int, ...] = ()
    left_out: LeftOut | None = None
    file_digests: dict[str, str] = {}
    """The SHA-256 of each file that is not copied, as it may hold vectors that were left out."""


class StoredImplementation(Struct, frozen=True):
    name: str
    raw: str
    spec: dict[str, Any]
    program: dict[str, str] = {}


class StoredRun(Struct, frozen=True, omit_defaults=True):
    settings: Settings
    limits: Limits
    suites: list[StoredSuite]
    implementations: list[StoredImplementation]
    copies: dict[str, str]
    earlier_rounds: Annotated[
        list[list[StoredImplementation]],
        Meta(description="Under --repeat, the rounds before the last, which is `implementations`"),
    ] = []
