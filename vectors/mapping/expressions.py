"""JMESPath, with a direct route for plain field paths, which also tells absent from null."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import cache
from typing import Any

from ...base.errors import VecrunError, suggest
from ...base.plugins import Plugin
from ...base.values import ABSENT, Steps, is_object
from .functions import Functions

_DOTTED = re.compile(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*", re.ASCII)
_FIRST_CHILD_ONLY = {"subexpression", "index_expression", "pipe", "flatten"}
_TAKE_NAMES = {"has", "get", "pick", "omit"}
_CONSTANTS = {"true": True, "false": False, "null": None}
Node = dict[str, Any]


class Expression:
    """An expression of a mapping, compiled.

    `variables` are the names that it may start from; None allows any. `field_name` gives the name
    that records have for a field, where a reader lets the two differ.
    """

    def __init__(
        self,
        text: str,
        variables: Collection[str] | None,
        functions: Functions,
        field_name: Callable[[str], str] = str,
    ) -> None:
        self.text, self._functions = text, functions
        tree = self._tree = _parse(text)
        for node in (node for node in _nodes(tree) if node["type"] == "function_expression"):
            if (name := node["value"]) not in functions:
                message = f'"{text}" cannot be evaluated: Unknown function: {name}()'
                raise VecrunError(message, suggest(name, functions))
            if isinstance(row := functions[name], Plugin):
                _ = row.function  # It must load, even if no record makes it run.
        self.variables: set[str] = set()
        self.fields: set[tuple[str, str]] = set()
        """The members that it names of `case` and `group`, each with its variable."""
        for root, names in _reads(tree):
            self.variables.add(variable := root["value"])
            for name in names if variable in ("case", "group") else ():
                name["value"] = field_name(name["value"])
                self.fields.add((variable, name["value"]))
        if variables is not None and (unknown := sorted(self.variables - set(variables))):
            word = unknown[0]
            raise VecrunError(
                f'"{text}" starts from "{word}", which is not a variable',
                f'a field is "case.{word}", and a constant text "\'{word}\'"; '
                f"as to variables, {suggest(word, variables)}",
            )
        self.steps = _steps(tree)
        self.evaluate = self._general(tree) if self.steps is None else _follow(self.steps)
        """The value in a scope. Only a plain field path can give ABSENT."""

    def comparisons(self) -> Iterator[tuple[Steps, Any]]:
        """Each field path that it compares with a constant, and that constant."""
        for node in _nodes(self._tree):
            if node["type"] == "comparator":
                for field, constant in (node["children"], node["children"][::-1]):
                    if constant["type"] == "literal" and (steps := _steps(field)):
                        yield steps, constant["value"]

    def _general(self, tree: Node) -> Callable[[Any], Any]:
        from .interpreter import Interpreter

        interpreter: Any = Interpreter(self._functions)
        visit = interpreter.visit

        def evaluate(scope: Any) -> Any:
            try:
                return visit(tree, scope)
            except (ValueError, TypeError, ArithmeticError, RecursionError) as error:
                cause = str(error)
                cause = cause if len(cause) < 300 else f"{cause[:150]} ... {cause[-150:]}"
                raise VecrunError(f'"{self.text}" cannot be evaluated: {cause}') from None

        return evaluate


def _parse(text: str) -> Node:
    if text == "@":
        return {"type": "current", "children": []}
    if _DOTTED.fullmatch(text):
        fields: list[Node] = [
            {"type": "field", "value": n, "children": []} for n in text.split(".")
        ]
        return {"type": "subexpression", "children": fields}
    return _as_meant(_compile(text))


def _as_meant(node: Node) -> Node:
    """A copy, without two traps of JMESPath that make a condition false for every record.

    It reads `!a.b` as `(!a).b`, and the `true` of `a == true` as the name of a field.
    """
    children = [_as_meant(child) if is_object(child) else child for child in node["children"]]
    if node["type"] == "subexpression" and children[0]["type"] == "not_expression":
        path = node | {"children": [*children[0]["children"], *children[1:]]}
        return children[0] | {"children": [_as_meant(path)]}
    if node["type"] == "comparator":
        for child in children:
            if child["type"] == "field" and child["value"] in _CONSTANTS:
                child.update(type="literal", value=_CONSTANTS[child["value"]])
    return node | {"children": children}


@cache
def _compile(text: str) -> Node:
    import jmespath

    try:
        compiled: Any = jmespath.compile(text)
    except (ValueError, RecursionError) as error:
        hint = 'a name with spaces or dashes is quoted, as in case."public key"'
        cause = str(error).splitlines()[0].rstrip(":")
        raise VecrunError(f'"{text}" is not JMESPath: {cause}', hint) from None
    return compiled.parsed


def _nodes(node: Node) -> Iterator[Node]:
    yield node
    for child in node["children"]:
        if is_object(child):
            yield from _nodes(child)


def _reads(node: Node) -> Iterator[tuple[Node, list[Node]]]:
    """The node of each name that it looks up in its scope, with those that name its members."""
    kind, children = node["type"], [c for c in node["children"] if is_object(c)]
    on_variable = len(children) > 1 and children[0]["type"] == "field"
    if kind == "field":
        yield node, []
    elif on_variable and kind in ("subexpression", "pipe"):
        yield children[0], [member for member, _ in _reads(children[1])]
    elif on_variable and kind == "function_expression" and node["value"] in _TAKE_NAMES:
        names = children[1]["children"] if children[1]["type"] == "multi_select_list" else children
        yield children[0], [name for name in names if _is_text(name)]
        yield from _reads(children[1])
    elif kind in _FIRST_CHILD_ONLY or kind.endswith("projection"):
        yield from _reads(children[0])
    elif kind != "expref":
        for child in children:
            yield from _reads(child)


def _is_text(node: Node) -> bool:
    return node["type"] == "literal" and isinstance(node["value"], str)


def _steps(node: Node) -> Steps | None:
    if node["type"] in ("current", "identity"):
        return ()
    if node["type"] in ("field", "index"):
        return (node["value"],)
    if node["type"] not in ("subexpression", "index_expression"):
        return None
    steps: Steps = ()
    for child in node["children"]:
        if (more := _steps(child)) is None:
            return None
        steps += more
    return steps


def _follow(steps: Steps) -> Callable[[Any], Any]:
    def follow(value: Any) -> Any:
        try:
            for step in steps:
                if isinstance(value, str | bytes):  # Python can index these, but JMESPath cannot.
                    return ABSENT
                value = value[step]
        except (LookupError, TypeError):
            return ABSENT
        return value

    if len(steps) != 2 or not all(isinstance(step, str) for step in steps):
        return follow
    first, second = steps

    def follow_two(scope: Any) -> Any:
        try:
            return scope[first][second]
        except (LookupError, TypeError):
            return ABSENT

    return follow_two
