"""An expression's tree as nested closures. All that follows from the text is decided only once.

They differ from JMESPath wherever it would give null or a wrong answer in silence.
"""

import operator
import re
from collections.abc import Callable, Sequence
from functools import lru_cache, partial, reduce
from types import SimpleNamespace
from typing import Any

from ...base.jsontext import show
from ...base.plugins import Plugin
from ...base.pointers import pointer
from ...base.values import ABSENT, Steps, is_array, is_object, same
from .functions import ORDERS, Functions, is_ordered
from .joins import Joins
from .syntax import Node, nodes, steps_of
from .watch import Watch, says_false

Closure = Callable[[Any], Any]
_COMPARING = ("contains", "starts_with", "ends_with")


def _nothing(*_: Any) -> None:
    return None


def follower(steps: Steps, watch: Watch, if_absent: Callable[[], Any], text: str = "") -> Closure:
    """Follows names and indexes. `text` names a value that is no list, in place of its path."""

    def follow(value: Any) -> Any:
        for number, step in enumerate(steps):
            if isinstance(step, str):
                if not (is_object(value) and step in value):
                    watch.missed(value, step)
                    return if_absent()
                value = value[step]
            elif is_array(value) and -len(value) <= step < len(value):
                value = value[step]
            else:
                watch.not_a_list(value, text or pointer(steps[:number])[1:].replace("/", "."))
                return if_absent()
        return value

    # Python can index a text, so only names can be tried without a look at each value.
    if not 0 < len(steps) < 4 or int in map(type, steps):
        return follow
    first, second, third = (*steps, None, None)[:3]

    def follow_names(value: Any) -> Any:
        try:
            if third is not None:
                return value[first][second][third]
            return value[first] if second is None else value[first][second]
        except (KeyError, TypeError):
            return follow(value)

    return follow_names


class Closures:
    """Makes the closures of one expression, whose `text` is for messages."""

    def __init__(self, functions: Functions, watch: Watch, joins: Joins, text: str) -> None:
        self._functions, self._watch, self._joins, self._text = functions, watch, joins, text

    def of(self, node: Node) -> Closure:
        steps, children = steps_of(node), node["children"]
        if steps is not None and not any("within" in each for each in nodes(node)):
            return follower(steps, self._watch, _nothing, self._text)
        match node["type"]:
            case "literal":
                constant = node["value"]
                return lambda _: constant
            case "field":
                return self._member_of_item(node)
            case "subexpression" | "index_expression" | "pipe":
                return self._chain(children)
            case "comparator":
                return self._ordering(node) if node["value"] in ORDERS else self._equality(node)
            case "function_expression":
                return self._call(node)
            case "or_expression":
                left, right = map(self.of, children)
                return lambda value: right(value) if _is_false(found := left(value)) else found
            case "and_expression":
                (left, right), is_true = map(self.of, children), self._is_true
                return lambda value: right(value) if is_true(found := left(value)) else found
            case "not_expression":
                return _then(self.of(children[0]), self._negated)
            case "slice":
                return self._once(partial(self._sliced, slice(*children)), [lambda value: value])
            case "flatten":
                return self._over_items(self.of(children[0]), _flattened)
            case "projection" | "filter_projection" | "value_projection":
                return self._projection(node)
            case "multi_select_list":
                items = self._once(lambda *found: [*found], [*map(self.of, children)])
                return lambda value: None if value is None else items(value)
            case "multi_select_dict":
                pairs = [(pair["value"], self.of(pair["children"][0])) for pair in children]
                return lambda value: None if value is None else {n: of(value) for n, of in pairs}
            case _:
                return self._reference(node)

    def _chain(self, links: list[Node]) -> Closure:
        """The plain steps at its end are followed as one path."""
        for start in range(1, len(links)):
            if steps_of(end := {"type": "subexpression", "children": links[start:]}) is not None:
                return reduce(_then, map(self.of, [*links[:start], end]))
        return reduce(_then, map(self.of, links))

    def _member_of_item(self, node: Node) -> Closure:
        name, watch = node["value"], self._watch
        member = follower((name,), watch, _nothing)

        def get(item: Any) -> Any:
            watch.looked_in_item(node, is_object(item) and name in item)
            return member(item)

        return get

    def _is_true(self, value: Any) -> bool:
        if value is True or value is False:
            return value
        if isinstance(value, str) and value:
            self._watch.counted_as_true(value, self._text)
        return not _is_false(value)

    def _negated(self, value: Any) -> bool:
        if says_false(value):
            raise ValueError(f"the text {show(value)} would count as true; compare it instead")
        return not self._is_true(value)

    def _ordering(self, node: Node) -> Closure:
        order, (first, second) = node["value"], map(self.of, node["children"])

        def compare(value: Any) -> bool | None:
            left, right = first(value), second(value)
            return None if left is None or right is None else is_ordered(order, left, right)

        return compare

    def _equality(self, node: Node) -> Closure:
        sides, watch, if_equal = node["children"], self._watch, node["value"] == "eq"
        (first, second), names = map(self.of, sides), [*map(_name_of, sides)]
        look_at_left, look_at_right = map(self._looking_at_unequal, sides[::-1])
        left_name, right_name = names

        def compare(value: Any) -> bool:
            left, right = first(value), second(value)
            if left == right if type(left) is type(right) is str else same(left, right):
                if type(left) in (bool, int):
                    watch.cleared.update([(left_name, repr(left)), (right_name, repr(left))])
                return if_equal
            if look_at_left:
                look_at_left(left, right, left_name)
            if look_at_right:
                look_at_right(right, left, right_name)
            return not if_equal

        return compare

    def _looking_at_unequal(self, other: Node) -> Callable[[Any, Any, str], None] | None:
        """What is shown a value that differs from that of `other`, as `Watch.unequal` is."""

        def refuse_unquoted_text(found: Any, wanted: Any, _: str) -> None:
            if wanted is None and other["value"] == found:
                raise ValueError(f"{found} is read as the name of a field; a text is '{found}'")

        if other["type"] == "literal" or (steps_of(other) or [None])[0] == "options":
            return self._watch.unequal
        return refuse_unquoted_text if other["type"] == "field" else None

    def _call(self, node: Node) -> Closure:
        name, watch = node["value"], self._watch
        work, check = self._function(name)
        if "computed" in node:
            work = partial(_noting_names, node["computed"], work)
        if name in _COMPARING and len(node["children"]) == 2:
            work = self._watched_as_equality(node, work)
        call = self._once(work, [*map(self.of, node["children"])], check)
        if not (text := node.get("made")):
            return call

        def call_and_tell(value: Any) -> Any:
            watch.made.append((text, made := call(value)))
            return made

        return call_and_tell

    def _function(self, name: str) -> tuple[Callable[..., Any], Callable[..., None]]:
        """The function, and the check that arguments of new types must pass."""
        from jmespath.functions import Functions as Library

        library: Any = Library()
        if isinstance(row := self._functions[name], Plugin):
            return lambda *arguments: row.plain(row.call(*arguments)), _nothing
        if row is None:
            entry = library.FUNCTION_TABLE[name]
            call, signature = partial(entry["function"], library), entry["signature"]
        else:
            needed = {"watch": self._watch, "joins": self._joins}
            call = partial(row.call, needed[row.needs]) if row.needs else row.call
            signature = [{"types": [kind] if kind else []} for kind in row.takes]
        if any("-" in kind for argument in signature for kind in argument["types"]):

            def check_and_call(*arguments: Any) -> Any:
                """A type such as "array-string" is also that of the items."""
                library._validate_arguments(arguments, signature, name)
                return call(*arguments)

            return check_and_call, _nothing
        accepted: set[tuple[object, ...]] = set()

        def check(*arguments: Any) -> None:
            if (types := (*map(type, arguments),)) not in accepted:
                library._validate_arguments(arguments, signature, name)
                accepted.add(types)

        return call, check

    def _watched_as_equality(self, node: Node, work: Callable[..., Any]) -> Callable[..., Any]:
        name, sides, unequal = node["value"], node["children"], self._watch.unequal
        is_whole_constant, is_part_constant = map(_is_constant, sides)
        whole_name, part_name = map(_name_of, sides)

        def call(whole: Any, part: Any) -> Any:
            if (result := work(whole, part)) is False:
                for near in _near_parts(name, whole, part):
                    if is_part_constant:
                        unequal(near, part, whole_name)
                    else:
                        unequal(part, near, part_name)
            return result

        return call if is_whole_constant or is_part_constant else work

    def _reference(self, node: Node) -> Closure:
        """`&expression`, in the form in which the library's functions apply it."""
        from jmespath import visitor

        library: Any = visitor
        made = library._Expression(
            self.of(node["children"][0]), SimpleNamespace(visit=operator.call)
        )
        return lambda _: made

    def _sliced(self, part: slice, value: Any) -> Any:
        if isinstance(value, str | bytes) or is_array(value):
            return value[part]
        return self._watch.not_a_list(value, self._text)

    def _projection(self, node: Node) -> Closure:
        first, is_true = node["children"][0], self._is_true
        items, each, *conditions = map(self.of, node["children"])
        if node["type"] == "value_projection":
            items = self._once(_values, [items])

        def project(found: list[Any]) -> list[Any]:
            kept = (item for item in found if is_true(conditions[0](item))) if conditions else found
            return [result for item in kept if (result := each(item)) is not None]

        is_slice = first["type"] == "index_expression" and first["children"][-1]["type"] == "slice"
        if not (is_slice and node["type"] == "projection"):
            return self._over_items(items, project)
        of_list = self._over_items(lambda found: found, project)
        return lambda value: (each if isinstance(x := items(value), str | bytes) else of_list)(x)

    def _over_items(self, items: Closure, work: Callable[[list[Any]], Any]) -> Closure:
        def of_list(found: Any) -> Any:
            return work(found) if is_array(found) else self._watch.not_a_list(found, self._text)

        return self._once(of_list, [items])

    def _once(
        self,
        work: Callable[..., Any],
        parts: Sequence[Closure],
        check: Callable[..., None] = _nothing,
    ) -> Closure:
        """Gives `work` the values of `parts`. The same values as last time give the same object.

        That is what lets `lookup` index a list that an expression has to build first. `check` sees
        the values first, unless they have the same types as last time.
        """
        joins, size = self._joins, len(parts)
        first, second, third = [*parts, _nothing, _nothing, _nothing][:3]
        beside = result = None
        last_a = last_b = last_c = ABSENT
        last: Sequence[Any] = [ABSENT] * size

        def of_few(value: Any) -> Any:
            """Python is several times faster with three variables than with a list."""
            nonlocal beside, result, last_a, last_b, last_c
            a, b, c = first(value), size > 1 and second(value), size > 2 and third(value)
            if a is last_a and b is last_b and c is last_c and beside is joins.beside:
                return result
            if not (
                type(a) is type(last_a) and type(b) is type(last_b) and type(c) is type(last_c)
            ):
                check(*(a, b, c)[:size])
            result = work(a) if size == 1 else work(a, b) if size == 2 else work(a, b, c)
            last_a, last_b, last_c, beside = a, b, c, joins.beside
            return result

        def of_any(value: Any) -> Any:
            nonlocal beside, result, last
            found = [part(value) for part in parts]
            if beside is not joins.beside or not all(map(operator.is_, found, last)):
                check(*found)
                result, last, beside = work(*found), found, joins.beside
            return result

        return of_few if 0 < size <= 3 else of_any


def _then(first: Closure, second: Closure) -> Closure:
    return lambda value: second(first(value))


def _is_false(value: Any) -> bool:
    return value is None or value is False or (isinstance(value, str | list | dict) and not value)


def _values(value: Any) -> list[Any] | None:
    return [*value.values()] if is_object(value) else None


def _flattened(items: list[Any]) -> list[Any]:
    return [inner for item in items for inner in (item if is_array(item) else [item])]


def _noting_names(names: set[str], work: Callable[..., Any], *arguments: Any) -> Any:
    """The account must know which members a call such as `get` was asked for."""
    result, asked = work(*arguments), arguments[1]
    names.update([step for step in (asked if is_array(asked) else [asked]) if type(step) is str])
    return result


def _is_constant(node: Node) -> bool:
    return all(each["type"] in ("literal", "multi_select_list") for each in nodes(node))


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
    at_start = function == "starts_with"
    pattern, letters = _family_of(part, at_start)
    found = pattern.match(whole[:200]) if at_start else pattern.search(whole[-200:])
    return [found[0]] if found and (letters > 3 or found[0].lower() == part.lower()) else []


@lru_cache(256)
def _family_of(part: str, at_start: bool) -> tuple[re.Pattern[str], int]:
    """A prefix or a suffix is often one of a family, such as `y_` and `n_`, so only a word counts.

    This gives a pattern for the same signs around any words, and the number of its letters.
    """
    signs = re.split(r"[^\W_]+", part)
    pattern = r"[^\W_]+".join(map(re.escape, signs)) + "$" * (not at_start)
    return re.compile(pattern), len(part) - sum(map(len, signs))
