"""JMESPath expressions. A plain field path takes a direct route, which tells absent from null."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

from ...base.errors import VecrunError, suggest
from ...base.plugins import Plugin
from ...base.pointers import pointer
from ...base.values import ABSENT, Steps, is_array, is_object
from .language import Language
from .syntax import CONSTANTS, Node, nodes, parse, starts, steps_of, takes_the_scope
from .watch import Watch

_TAKE_NAMES = {"has", "get", "pick", "omit"}


class Expression:
    """`variables` are the names that it may start from. Without them it starts from a value."""

    def __init__(
        self, text: str, variables: Collection[str] | None, language: Language, key: str = ""
    ) -> None:
        """`key` is the key of the config that states it."""
        self.text, self._language, self.key = text, language, key
        is_constant = text in CONSTANTS and variables is not None and text not in variables
        self.tree = parse(f"`{text}`" if is_constant else text)
        self._nodes, self._starts = list(nodes(self.tree)), list(starts(self.tree))
        self._roots = {id(node) for node, is_nested in self._starts if not is_nested}
        self.functions = [n["value"] for n in self._nodes if n["type"] == "function_expression"]
        self._check_functions()
        self.fields: set[tuple[str, str]] = set()
        """The members that it names of `case` and `group`, each with its variable."""
        for variable, name in self._members_of_variables() if variables is not None else ():
            if variable in ("case", "group"):
                name["value"] = language.field_name(name["value"])
                self.fields.add((variable, name["value"]))
        self.variables: set[str] = set()
        for node, is_nested in self._starts if variables is not None else ():
            if not is_nested:
                self.variables.add(node["value"])
            elif node["value"] == "case":
                node["within"] = text  # It looks like the variable, but is looked up in an item.
        if unknown := sorted(self.variables.difference(variables or ())):
            word = unknown[0]
            raise VecrunError(
                f'"{text}" starts from "{word}", which is not a variable',
                f'a field is "case.{word}", and a constant text "\'{word}\'"; '
                f"as to variables, {suggest(word, variables or ())}",
            )
        self.names = set(self._names_of_members())
        """The names of the members that it reads, of any value and at any depth."""
        self._announce()
        self.steps = steps_of(self.tree)
        self.evaluate: Callable[[Any], Any] = self._compiled()
        """The value in a scope. Only a plain field path can give ABSENT."""
        self.may_read = self.variables
        """The variables that its value can depend on."""
        if variables is not None and takes_the_scope(self.tree):
            # Every record reuses one scope, and the interpreter caches results by identity.
            self.may_read, on_a_copy = set(variables), self.evaluate
            self.evaluate = lambda scope: on_a_copy(dict(scope))

    def _members_of_variables(self) -> Iterator[tuple[str, Node]]:
        """Each variable with the node that names a member of it, as `case` and `x` in `case.x`."""
        for node in self._nodes:
            first, *rest = [child for child in node["children"] if is_object(child)] or [node]
            if not rest or id(first) not in self._roots:
                continue
            if node["type"] in ("subexpression", "pipe"):
                yield from (
                    (first["value"], name) for name, nested in starts(rest[0]) if not nested
                )
            elif node["type"] == "function_expression" and node["value"] in _TAKE_NAMES:
                yield from ((first["value"], name) for name in _names_given_to(node))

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

    def _names_of_members(self) -> Iterator[str]:
        for node in self._nodes:
            if node["type"] == "field" and not (id(node) in self._roots and self.variables):
                yield node["value"]
            elif node["type"] == "function_expression" and node["value"] in _TAKE_NAMES:
                yield from (name["value"] for name in _names_given_to(node))

    def _announce(self) -> None:
        """Tell the watch which texts are meant, so that it takes none for a slip."""
        watch = self._language.watch
        for node in self._nodes:
            if node["type"] == "literal":
                values = node["value"] if is_array(node["value"]) else [node["value"]]
                watch.constants.update(value for value in values if isinstance(value, str))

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

        interpreter: Any = Interpreter(self._language, self.text)
        tree = self.tree

        def evaluate(scope: Any) -> Any:
            try:
                return interpreter.visit(tree, scope)
            except (ValueError, TypeError, ArithmeticError, RecursionError) as error:
                cause = str(error)
                cause = cause if len(cause) < 300 else f"{cause[:150]} ... {cause[-150:]}"
                raise VecrunError(f'"{self.text}" cannot be evaluated: {cause}') from None

        return evaluate


def _names_given_to(call: Node) -> list[Node]:
    """The constant names in a call such as `has(case, 'a')` or `pick(case, ['a', 'b'])`."""
    given = call["children"][1:]
    names = given[0]["children"] if given and given[0]["type"] == "multi_select_list" else given
    return [name for name in names if name["type"] == "literal" and isinstance(name["value"], str)]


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
