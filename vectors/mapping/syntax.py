"""Parsing JMESPath into a tree that means what the text appears to say, and looking into trees."""

import contextlib
import json
import re
from collections.abc import Iterator
from functools import cache
from typing import Any

from ...base.errors import VecrunError
from ...base.jsontext import dumps
from ...base.values import Steps, is_object, read_constant

Node = dict[str, Any]
_DOTTED = re.compile(r"[A-Za-z_]\w*(\.[A-Za-z_]\w*)*", re.ASCII)
_QUOTED = re.compile(r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|`((?:[^`\\]|\\.)*)`""", re.DOTALL)
CONSTANTS = {"true": True, "false": False, "null": None}
# In each of these the first child gives a value, and the others go on from that value.
CHAINS = {
    *("subexpression", "index_expression", "flatten", "pipe"),
    *("projection", "filter_projection", "value_projection"),
}


def parse(text: str) -> Node:
    if text == "@":
        return {"type": "current", "children": []}
    if _DOTTED.fullmatch(text):
        fields: list[Node] = [
            {"type": "field", "value": n, "children": []} for n in text.split(".")
        ]
        return {"type": "subexpression", "children": fields}
    exact: dict[str, Any] = {}
    tree = _compile(text, _QUOTED.sub(lambda found: _set_aside(found, exact), text))
    return _as_meant(tree, text, exact)


def _set_aside(found: re.Match[str], exact: dict[str, Any]) -> str:
    """The library would round a long fraction in a literal, so such a literal is read here.

    Nor does its tree tell `"null"`, which is a field, from `null`.
    """
    with contextlib.suppress(ValueError):
        if found[0][0] == '"' and (word := json.loads(found[0])) in CONSTANTS:
            exact[name := f"\0{len(exact)}"] = word
            return json.dumps(name)
    with contextlib.suppress(ValueError):
        value = json.loads(found[1] or "", parse_float=read_constant)
        if dumps(value) != dumps(json.loads(found[1])):
            exact[name := f"\0{len(exact)}"] = value
            return f"'{name}'"
    return found[0]


@cache
def _compile(text: str, prepared: str) -> Node:
    import jmespath

    try:
        compiled: Any = jmespath.compile(prepared)
    except (ValueError, RecursionError) as error:
        hint = 'a name with spaces or signs is quoted, as in case."public key" or case."@id"'
        cause = str(error).splitlines()[0].rstrip(":")
        raise VecrunError(f'"{text}" is not JMESPath: {cause}', hint) from None
    return compiled.parsed


def _as_meant(node: Node, text: str, exact: dict[str, Any]) -> Node:
    """A copy, without the traps of JMESPath that give null for every record.

    It reads `!a.b` as `(!a).b`, and `true` as the name of a field.
    """
    kind = node["type"]
    children = [_as_meant(c, text, exact) if is_object(c) else c for c in node["children"]]
    if isinstance(node.get("value"), str) and node["value"] in exact:
        node = node | {"value": exact[node["value"]], "is_quoted": True}
    if kind == "subexpression" and [c["type"] for c in children[:2]] == ["current", "field"]:
        del children[0]  # `@.case.x` becomes `case.x`, so that it gets the same checks.
    for child in (child for child in children if is_object(child) and kind not in CHAINS):
        if child["type"] == "field" and child["value"] in CONSTANTS and "is_quoted" not in child:
            child.update(type="literal", value=CONSTANTS[child["value"]])
    if kind in (*CHAINS, "comparator") and children[0]["type"] == "not_expression":
        negated, other = children[0], children[-1]
        if kind == "pipe" or (kind == "comparator" and not _is_a_truth(other)):
            hint = "write !( ... ) around all that is to be negated, or use !="
            raise VecrunError(f'in "{text}", the ! applies only to the value right after it', hint)
        if kind != "comparator":
            return _negation_of_chain(node, negated, children[1:])
    return node | {"children": children}


def _negation_of_chain(chain: Node, negated: Node, rest: list[Node]) -> Node:
    [operand] = negated["children"]
    if operand["type"] == "not_expression":
        return negated | {"children": [_negation_of_chain(chain, operand, rest)]}
    return negated | {"children": [chain | {"children": [operand, *rest]}]}


def _is_a_truth(node: Node) -> bool:
    """Whether it can be true or false, so that comparing a negation with it makes sense."""
    return node["type"] != "literal" or isinstance(node["value"], bool)


def nodes(node: Node) -> Iterator[Node]:
    yield node
    for child in node["children"]:
        if is_object(child):
            yield from nodes(child)


def starts(node: Node, is_nested: bool = False) -> Iterator[tuple[Node, bool]]:
    """Each name that starts a path, and whether it is looked up in an item and not in the scope."""
    kind, children = node["type"], list(filter(is_object, node["children"]))
    if kind == "field":
        yield node, is_nested
    for number, child in enumerate(children):
        goes_on = kind in CHAINS and number > 0
        is_condition = kind == "filter_projection" and number == 2
        found = list(starts(child, is_nested or goes_on or kind == "expref"))
        if goes_on and not is_condition and kind != "pipe":
            # In `a.b` and in `a[*].b`, the name `b` continues a path. It does not start one.
            found = [start for start in found if start[0] is not _first_step(child)]
        yield from found


def _first_step(node: Node) -> Node:
    return _first_step(node["children"][0]) if node["type"] in CHAINS else node


def steps_of(node: Node) -> Steps | None:
    """The names and indexes of a plain field path. None for any other expression."""
    if node["type"] in ("current", "identity"):
        return ()
    if node["type"] in ("field", "index"):
        return (node["value"],)
    if node["type"] not in ("subexpression", "index_expression"):
        return None
    steps: Steps = ()
    for child in node["children"]:
        if (more := steps_of(child)) is None:
            return None
        steps += more
    return steps


def alternatives(node: Node) -> list[frozenset[str]]:
    """A condition as an `or` of `and`s, in which equal parts are equal texts."""
    if node["type"] == "or_expression":
        return [each for child in node["children"] for each in alternatives(child)]
    if node["type"] == "and_expression":
        left, right = map(alternatives, node["children"])
        return [one | other for one in left for other in right][:64]
    if node["type"] == "literal" and node["value"] is True:
        return [frozenset()]
    if node["type"] == "comparator" and node["value"] == "ne":
        return [frozenset([f"!{canonical_text(node | {'value': 'eq'})}"])]
    if node["type"] == "not_expression":
        return [frozenset([f"!{canonical_text(node['children'][0])}"])]
    return [frozenset([canonical_text(node)])]


def canonical_text(node: Node) -> str:
    """A text that is equal for equal expressions, however they are spaced or quoted."""
    if (steps := steps_of(node)) is not None:
        return repr(steps)
    parts = [canonical_text(c) if is_object(c) else repr(c) for c in node["children"]]
    is_a_call = node["type"] == "function_expression"
    head = node["value"] if is_a_call else f"{node['type']} {node.get('value')!r}"
    return f"{head}({', '.join(parts)})"
