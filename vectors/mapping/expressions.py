"""JMESPath expressions. A plain field path takes a direct route, which tells absent from null."""

from collections.abc import Callable, Collection, Iterator
from typing import Any, NamedTuple

from ...base.account import Account
from ...base.errors import VecrunError, suggest
from ...base.plugins import Plugin
from ...base.pointers import pointer
from ...base.values import ABSENT, Steps, is_array
from .functions import FUNCTIONS, Functions, Joins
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
        self, text: str, variables: Collection[str] | None, language: Language, key: str = ""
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
        self.evaluate: Callable[[Any], Any] = self._compiled()
        """The value in a scope. Only a plain field path can give ABSENT."""
        if variables is not None and any(n["type"] in ("current", "identity") for n in self._nodes):
            # Every record reuses one scope, and the interpreter caches results by identity.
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

    def _compiled(self) -> Callable[[Any], Any]:
        if (steps := self.steps) is not None:
            return shortcut(steps, _follower(steps, self._language.watch))
        from .interpreter import Interpreter

        functions, watch, joins, _ = self._language
        interpreter: Any = Interpreter(functions, watch, joins, self.text)
        tree = self.tree

        def evaluate(scope: Any) -> Any:
            try:
                return interpreter.visit(tree, scope)
            except (ValueError, TypeError, ArithmeticError, RecursionError) as error:
                cause = str(error)
                cause = cause if len(cause) < 300 else f"{cause[:150]} ... {cause[-150:]}"
                raise VecrunError(f'"{self.text}" cannot be evaluated: {cause}') from None

        return evaluate


def _follower(steps: Steps, watch: Watch) -> Callable[[Any], Any]:
    def follow(value: Any) -> Any:
        for number, step in enumerate(steps):
            try:
                if isinstance(value, str | bytes):  # Python can index these, but JMESPath cannot.
                    raise TypeError
                value = value[step]
            except (LookupError, TypeError):
                if isinstance(step, int):
                    watch.not_a_list(value, pointer(steps[:number])[1:].replace("/", "."))
                else:
                    watch.missed(value, step)
                return ABSENT
        return value

    return follow


def shortcut(steps: Steps, follow: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """Gives the value at a short path of names in one call. Where there is none, `follow` does."""
    if len(steps) not in (2, 3) or not all(isinstance(step, str) for step in steps):
        return follow
    first, second, last = steps[0], steps[1], steps[-1]

    def follow_two(scope: Any) -> Any:
        try:
            return scope[first][second]
        except (LookupError, TypeError):
            return follow(scope)

    def follow_three(scope: Any) -> Any:
        try:
            return scope[first][second][last]
        except (LookupError, TypeError):
            return follow(scope)

    return follow_two if len(steps) == 2 else follow_three
