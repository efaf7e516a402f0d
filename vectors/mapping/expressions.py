"""JMESPath expressions. A plain field path tells absent from null."""

from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

from ...base.account import Account
from ...base.errors import VecrunError, suggest
from ...base.plugins import Plugin
from ...base.values import ABSENT, Steps, is_array
from .closures import Closures, follower
from .functions import FUNCTIONS, Functions
from .joins import Joins
from .reads import NOTHING, WHOLE, Asker, Tracer
from .syntax import CONSTANTS, nodes, parse, starts, steps_of
from .watch import Watch


class Language(NamedTuple):
    """What the expressions of one suite have in common."""

    functions: Functions
    watch: Watch
    joins: Joins
    field_name: Callable[[str], str] = str
    """The name that records have for a field, where a reader lets an expression spell it freely."""

    @staticmethod
    def plain() -> "Language":
        """For an expression that belongs to no suite."""
        return Language(FUNCTIONS, Watch(Account(""), has_only_text=False), Joins())

    def unwatched(self) -> "Language":
        return self._replace(watch=Language.plain().watch)


class Expression:
    """`variables` are the names that it may start from. Without them it starts from a value."""

    def __init__(
        self,
        text: str,
        variables: Collection[str] | None,
        language: Language,
        key: str = "",
        if_absent: Callable[[], Any] = lambda: ABSENT,
    ) -> None:
        """`key` is the key of the config that states it."""
        self.text, self._language, self.key = text, language, key
        is_constant = text in CONSTANTS and variables is not None and text not in variables
        self.tree = parse(f"`{text}`" if is_constant else text)
        self._nodes = list(nodes(self.tree))
        self.functions = [n["value"] for n in self._nodes if n["type"] == "function_expression"]
        self._check_functions()
        self.reads = NOTHING
        """What it reads of the variables."""
        if variables is not None:
            self._check_variables(variables)
            self._respell_fields()
            self.reads = Tracer().trace(self.tree, WHOLE)
        for value in (node["value"] for node in self._nodes if node["type"] == "literal"):
            values = value if is_array(value) else [value]
            language.watch.constants.update(each for each in values if isinstance(each, str))
        self.steps = steps_of(self.tree)
        self.evaluate: Callable[[Any], Any] = self._compiled(if_absent)
        """The value in a scope. Where a plain field path has none, it is that of `if_absent`."""
        if variables is not None and any(n["type"] in ("current", "identity") for n in self._nodes):
            # Every record reuses one scope, and results are kept by identity.
            on_a_copy = self.evaluate
            self.evaluate = lambda scope: on_a_copy(dict(scope))

    def _check_variables(self, variables: Collection[str]) -> None:
        for node, is_nested in starts(self.tree):
            word = node["value"]
            if is_nested and word == "case":
                node["within"] = self.text  # It looks like the variable, but is an item's member.
            elif not is_nested and word not in variables:
                raise VecrunError(
                    f'"{self.text}" starts from "{word}", which is not a variable',
                    f'a field is "case.{word}", and a constant text "\'{word}\'"; '
                    f"as to variables, {suggest(word, variables)}",
                )

    def _respell_fields(self) -> None:
        """Give each name of a member of `case` or `group` the spelling that the reader gives it."""
        of_reader, of_others = set[Asker](), set[Asker]()
        for path, part in Tracer().trace(self.tree, WHOLE).parts():
            is_a_field = len(path) == 2 and path[0] in ("case", "group")
            (of_reader if is_a_field else of_others).update(part.askers)
        only_of_reader = of_reader - of_others  # After `merge`, a name can be that of an option.
        for node in self._nodes:
            if isinstance(name := node.get("value"), str) and (id(node), name) in only_of_reader:
                node["value"] = self._language.field_name(name)

    def _check_functions(self) -> None:
        functions = self._language.functions
        for call in (node for node in self._nodes if node["type"] == "function_expression"):
            name = call["value"]
            if name not in functions:
                message = f'"{self.text}" cannot be evaluated: Unknown function: {name}()'
                raise VecrunError(message, suggest(name, functions))
            if isinstance(row := functions[name], Plugin):
                _ = row.function  # It must load, even if no record makes it run.
                call["is_plugin"] = True

    @property
    def names(self) -> set[str]:
        """The names of the members that it reads, of any value and at any depth."""
        written = {node["value"] for node in self._nodes if node["type"] == "field"}
        traced = {str(path[-1]) for path, _ in self.reads.parts() if len(path) > 1}
        return written.difference(self.reads.named) | traced

    def comparisons(self) -> Iterator[tuple[Steps, Any]]:
        """Each field path that it compares with a constant, and that constant."""
        for node in (node for node in self._nodes if node["type"] == "comparator"):
            for path, constant in (node["children"], node["children"][::-1]):
                if constant["type"] == "literal" and (steps := steps_of(path)):
                    yield steps, constant["value"]

    def _compiled(self, if_absent: Callable[[], Any]) -> Callable[[Any], Any]:
        if (steps := self.steps) is not None:
            return follower(steps, self._language.watch, if_absent)
        functions, watch, joins, _ = self._language
        closure = Closures(functions, watch, joins, self.text).of(self.tree)

        def evaluate(scope: Any) -> Any:
            try:
                return closure(scope)
            except (ValueError, TypeError, ArithmeticError, RecursionError) as error:
                cause = str(error)
                cause = cause if len(cause) < 300 else f"{cause[:150]} ... {cause[-150:]}"
                raise VecrunError(f'"{self.text}" cannot be evaluated: {cause}') from None

        return evaluate
