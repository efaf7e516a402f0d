"""JMESPath's interpreter, changed wherever it would give null or a wrong answer in silence.

Plain field paths do without it.
"""

import operator
import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from jmespath import Options, functions, visitor

from ...base.jsontext import show
from ...base.plugins import Plugin
from ...base.values import is_array, is_object, same
from .functions import ORDERS, Functions, Joins, is_ordered
from .syntax import Node, nodes, steps_of
from .watch import Watch, says_false

T = TypeVar("T")
_COMPARING = ("contains", "starts_with", "ends_with")


class _TableOfFunctions(functions.Functions):
    def __init__(self, table: Functions, watch: Watch, joins: Joins) -> None:
        self._table, self._needed = table, {"watch": watch, "joins": joins}
        self._accepted: dict[tuple[object, ...], Callable[..., Any]] = {}
        """vecrun's functions whose argument types were already checked, by name and types."""

    def call_function(self, function_name: str, resolved_args: Iterable[Any]) -> Any:
        if call := self._accepted.get(types := (function_name, *map(type, resolved_args))):
            return call(*resolved_args)
        standard: Any = super()
        if (function := self._table[function_name]) is None:
            return standard.call_function(function_name, resolved_args)
        if isinstance(function, Plugin):
            return function.plain(function.call(*resolved_args))
        signature = [{"types": [kind] if kind else []} for kind in function.takes]
        standard._validate_arguments(resolved_args, signature, function_name)
        needed = [self._needed[function.needs]] if function.needs else []
        call = partial(function.call, *needed)
        if not any("-" in kind for kind in function.takes):  # "array-string" also checks the items.
            self._accepted[types] = call
        return call(*resolved_args)


class Interpreter(visitor.TreeInterpreter):
    def __init__(self, table: Functions, watch: Watch, joins: Joins, text: str) -> None:
        super().__init__(Options(custom_functions=_TableOfFunctions(table, watch, joins)))
        self._watch, self._joins, self._text = watch, joins, text
        self._latest: dict[int, tuple[Path, Sequence[Any], Any]] = {}
        self._own: Any = self
        self._methods: dict[str, Callable[[Any, Any], Any]] = {}

    def visit(self, node: Any, value: Any) -> Any:  # pyright: ignore[reportIncompatibleMethodOverride]
        """The library's own takes any arguments, which makes each step slower."""
        kind = node["type"]
        if kind not in self._methods:
            self._methods[kind] = getattr(self, f"visit_{kind}")
        return self._methods[kind](node, value)

    def visit_subexpression(self, node: Any, value: Any) -> Any:
        for step in node["children"]:
            is_plain = step["type"] == "field" and value.__class__ is dict and "within" not in step
            is_there = is_plain and step["value"] in value
            value = value[step["value"]] if is_there else self.visit(step, value)
        return value

    def visit_field(self, node: Any, value: Any) -> Any:
        name = node["value"]
        found = is_object(value) and name in value
        if "within" in node:
            self._watch.looked_in_item(node, found)
        if found:
            return value[name]
        self._watch.missed(value, name)
        return None

    def visit_comparator(self, node: Any, value: Any) -> bool | None:
        sides = node["children"]
        left, right = self.visit(sides[0], value), self.visit(sides[1], value)
        if node["value"] in ORDERS:
            return None if left is None or right is None else is_ordered(node["value"], left, right)
        is_equal = left == right if type(left) is type(right) is str else same(left, right)
        if not is_equal:
            self._look_at_unequal(sides[0], left, sides[1], right)
            self._look_at_unequal(sides[1], right, sides[0], left)
        elif type(left) in (bool, int):
            self._watch.cleared.update((_name_of(side), repr(left)) for side in sides)
        return is_equal == (node["value"] == "eq")

    def _look_at_unequal(self, path: Node, found: Any, other: Node, wanted: Any) -> None:
        if _is_stated(other):
            self._watch.unequal(found, wanted, _name_of(path))
        elif wanted is None and other["type"] == "field" and other["value"] == found:
            raise ValueError(f"{found} is read as the name of a field; a text is '{found}'")

    def visit_function_expression(self, node: Any, value: Any) -> Any:
        """Functions that compare with a constant are watched as `==` is."""
        arguments = [self.visit(child, value) for child in node["children"]]
        call = partial(self._own._functions.call_function, node["value"], arguments)
        result = self._once(node, arguments, call)
        if "computed" in node:
            steps = arguments[1] if is_array(arguments[1]) else [arguments[1]]
            node["computed"].update(step for step in steps if type(step) is str)
        elif "made" in node:
            self._watch.made.append((node["made"], result))
        if result is False and node["value"] in _COMPARING and len(arguments) == 2:
            (whole_node, part_node), (whole, part) = node["children"], arguments
            for near in _near_parts(node["value"], whole, part):
                if _is_constant(part_node):
                    self._watch.unequal(near, part, _name_of(whole_node))
                elif _is_constant(whole_node):
                    self._watch.unequal(part, near, _name_of(part_node))
        return result

    def visit_not_expression(self, node: Any, value: Any) -> bool:
        operand = self.visit(node["children"][0], value)
        if says_false(operand):
            raise ValueError(f"the text {show(operand)} would count as true; compare it instead")
        return not self._is_true(operand)

    def visit_and_expression(self, node: Any, value: Any) -> Any:
        left = self.visit(node["children"][0], value)
        return self.visit(node["children"][1], value) if self._is_true(left) else left

    def _is_true(self, value: Any) -> bool:
        if isinstance(value, str) and value:
            self._watch.counted_as_true(value, self._text)
        return not self._own._is_false(value)

    def visit_slice(self, node: Any, value: Any) -> Any:
        if isinstance(value, str | bytes) or is_array(value):
            return self._once(node, [value], lambda: value[slice(*node["children"])])
        return self._watch.not_a_list(value, self._text)

    def visit_index(self, node: Any, value: Any) -> Any:
        standard: Any = super()
        self._watch.not_a_list(value, self._text)
        return standard.visit_index(node, value)

    def visit_projection(self, node: Any, value: Any) -> Any:
        first = node["children"][0]
        items = self.visit(first, value)
        is_slice = first["type"] == "index_expression" and first["children"][-1]["type"] == "slice"
        if is_slice and isinstance(items, str | bytes):
            return self.visit(node["children"][1], items)
        return self._over_items("projection", node, items)

    def visit_filter_projection(self, node: Any, value: Any) -> Any:
        return self._over_items("filter_projection", node, self.visit(node["children"][0], value))

    def visit_flatten(self, node: Any, value: Any) -> Any:
        return self._over_items("flatten", node, self.visit(node["children"][0], value))

    def _over_items(self, kind: str, node: Any, items: Any) -> Any:
        """The library's own step, on a list that has been worked out already."""
        self._watch.not_a_list(items, self._text)
        on_items: Node = {"children": [{"type": "identity", "children": []}, *node["children"][1:]]}
        return self._once(
            node, [items], partial(getattr(super(), f"visit_{kind}"), on_items, items)
        )

    def visit_value_projection(self, node: Any, value: Any) -> Any:
        members = self.visit(node["children"][0], value)
        values = (
            self._once(node["children"], [members], lambda: [*members.values()])
            if is_object(members)
            else None
        )
        return self._over_items("projection", node, values)

    def visit_multi_select_list(self, node: Any, value: Any) -> Any:
        if value is None:
            return None
        items = [self.visit(child, value) for child in node["children"]]
        return self._once(node, items, lambda: items)

    def visit_expref(self, node: Any, value: Any) -> Any:
        standard: Any = super()
        return self._once(node, [], partial(standard.visit_expref, node, value))

    def _once(self, node: Any, inputs: Sequence[Any], work: Callable[[], Any]) -> Any:
        """A step that meets the same inputs as for the last record gives the very same list again.

        That is what lets `lookup` index a list that an expression has to build first.
        """
        last = self._latest.get(id(node))
        if last and last[0] is self._joins.beside and all(map(operator.is_, inputs, last[1])):
            return last[2]
        result = work()
        self._latest[id(node)] = self._joins.beside, inputs, result
        return result


def _kept_in_the_node(work_out: Callable[[Node], T]) -> Callable[[Node], T]:
    """What follows from a node alone is the same for every record."""
    key = work_out.__name__

    def kept(node: Node) -> T:
        if key not in node:
            node[key] = work_out(node)
        return node[key]

    return kept


@_kept_in_the_node
def _is_constant(node: Node) -> bool:
    return all(each["type"] in ("literal", "multi_select_list") for each in nodes(node))


@_kept_in_the_node
def _is_stated(node: Node) -> bool:
    """Whether the config gives its value."""
    return node["type"] == "literal" or (steps_of(node) or [None])[0] == "options"


@_kept_in_the_node
def _name_of(node: Node) -> str:
    """The last name in an expression, which is the best short word for its value."""
    names = [each["value"] for each in nodes(node) if each["type"] == "field"]
    return names[-1] if names else "the value"


def _near_parts(function: str, whole: Any, part: Any) -> list[Any]:
    """What a function has compared with `part` and found to differ, or might have been meant to."""
    if function == "contains" and is_array(whole):
        return whole[:200]
    if not (isinstance(whole, str) and isinstance(part, str)):
        return []
    if function == "contains":
        return re.findall(re.escape(part), whole, re.IGNORECASE)[:1]
    # A prefix or a suffix is often one of a family, such as `y_` and `n_`, so only a word counts.
    words = re.findall(r"[^\W_]+", part)
    pattern = "".join(
        r"[^\W_]+" if p in words else re.escape(p) for p in re.split(r"([^\W_]+)", part)
    )
    at_start = function == "starts_with"
    found = re.match(pattern, whole[:200]) if at_start else re.search(f"{pattern}$", whole[-200:])
    letters = sum(map(len, words))
    return [found[0]] if found and (letters > 3 or found[0].lower() == part.lower()) else []
