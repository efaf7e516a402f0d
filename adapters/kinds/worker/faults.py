"""The small faults that can be put into a file of Python, each as a replacement of some text."""

from __future__ import annotations

import ast
import itertools
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    Change = tuple[str, Any, str]
    """What is done, to which node or span of the text, and the new text."""

_OTHER_COMPARISONS: dict[type, tuple[str, ...]] = {
    **{ast.Lt: ("<=",), ast.LtE: ("<",), ast.Gt: (">=",), ast.GtE: (">",)},
    **{ast.Eq: ("!=",), ast.NotEq: ("==",), ast.Is: ("is not",), ast.IsNot: ("is",)},
    **{ast.In: ("not in",), ast.NotIn: ("in",)},
}
_HALVES: dict[type, tuple[str, ...]] = {ast.Eq: ("<=", ">="), ast.NotEq: ("<", ">")}
_OTHER_SIGNS: dict[type, str] = {ast.Add: "-", ast.Sub: "+"}
_LAXER_CALLS = {"fullmatch": "match", "all": "any", "any": "all", "min": "max", "max": "min"}
_OPERATOR = re.compile(r"(?:\s|[()\\]|#.*)*(not\s+in|is\s+not|in|is|[-+]|[<>=!]=?)")
_PART_OF_A_PATTERN = re.compile(r"\\.|\[(?:\\.|[^\\\]])*\]|(\$|\+|\{\d+)", re.DOTALL)
_TELLS = re.compile(r"(?:.*\.)?(?:print|warn\w*|debug|info|critical|exception)|(?i:_?log\w*\..*)")
_NO_BEHAVIOUR = re.compile(r"__\w+__|(?i:(?:\w*_)?(?:msg|message|help|doc))")
_PROSE = re.compile(r"[A-Za-z]{2,} [A-Za-z]{2,}")
_NEVER_MUTATED = ("annotation", "returns", "decorator_list", "bases", "type_params", "pattern")
_MOST_ITEMS = 24
"""A longer list is a table, whose rows would drown all other faults."""


class Faults:
    def __init__(self, text: str) -> None:
        self._text, self._lines = text, re.findall(r".*?(?:\r\n|\r|\n)|.+", text)
        self._starts = [0, *itertools.accumulate(map(len, self._lines))]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return self._within(ast.parse(self._text), [], set())

    def _within(
        self, node: Any, around: list[Any], reassigned: set[str]
    ) -> Iterator[dict[str, Any]]:
        """`around` has the statements that hold the node, from the outermost."""
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            reassigned = _reassigned_in(node)
        around = [*around, node] if isinstance(node, ast.stmt) else around
        if self._is_left_alone(node):
            return
        for what, place, new in self._changes(node, reassigned):
            start, end = self._span(place) if isinstance(place, ast.AST) else place
            # A keyword can stand right beside a bracket or a quote, as in `return(x)`.
            new = " " * self._text[start - 1 : start].isalnum() * new[:1].isalnum() + new
            new += " " * self._text[end : end + 1].isalnum() * new[-1:].isalnum()
            reach = [_own_lines(statement) for statement in reversed(around)]
            hints = _constants_in(around[-1]) + _constants_in(node)
            yield {"what": what, "span": [start, end], "new": new, "reach": reach, "hints": hints}
        if isinstance(node, ast.Raise):
            return
        for name, value in ast.iter_fields(node):
            is_message = name == "msg" and isinstance(node, ast.Assert)
            parts: Any = value if value.__class__ is list else [value]
            for part in () if is_message or name in _NEVER_MUTATED else parts:
                if isinstance(part, ast.AST):
                    yield from self._within(part, around, reassigned)

    def _is_left_alone(self, node: Any) -> bool:
        """Messages, documentation and types say nothing of what is accepted."""
        if isinstance(node, ast.Expr):
            return isinstance(node.value, ast.Constant) or self._is_left_alone(node.value)
        if isinstance(node, ast.Call):
            return bool(_TELLS.fullmatch(self._of(node.func)))
        if isinstance(node, ast.Assign):
            return any(_NO_BEHAVIOUR.fullmatch(self._of(name)) for name in node.targets)
        if isinstance(node, ast.AnnAssign):
            return self._of(node.annotation).endswith("TypeAlias")
        if isinstance(node, ast.If):
            return bool(re.match(r"[\w.]*TYPE_CHECKING$|__name__ ==", self._of(node.test)))
        if isinstance(node, ast.Subscript):
            return bool(re.search(r"(?:^|\.)[A-Z][a-z]\w*$|^(?:tuple|dict)$", self._of(node.value)))
        return type(node).__name__ in ("JoinedStr", "TemplateStr", "TypeAlias")

    def _changes(self, node: Any, reassigned: set[str]) -> Iterator[Change]:
        if isinstance(node, (ast.If, ast.IfExp)):
            is_check = isinstance(node, ast.If) and isinstance(node.body[-1], ast.Raise)
            yield "a check is removed" if is_check else "a case is removed", node.test, "False"
            if not is_check:
                yield "a condition is dropped", node.test, "True"
        elif isinstance(node, ast.BoolOp):
            for part in node.values:
                yield "a part of a condition is dropped", part, str(isinstance(node.op, ast.And))
        elif isinstance(node, ast.Compare):
            yield from self._comparisons(node)
        elif isinstance(node, ast.Return) and _is_a_condition(node.value):
            yield from (("a check is removed", node.value, new) for new in ("True", "False"))
        elif isinstance(node, ast.Constant):
            yield from (
                ("a constant is changed", node, new) for new in _other_constants(node.value)
            )
        elif isinstance(node, (ast.List, ast.Set, ast.Tuple)):
            yield from self._without_an_item(node)
        elif isinstance(node, ast.Call):
            yield from self._laxer_calls(node)
        elif isinstance(node, ast.BinOp) and type(node.op) in _OTHER_SIGNS:
            yield "a sign is changed", self._operator_after(node.left), _OTHER_SIGNS[type(node.op)]
        elif _can_be_left_out(node, reassigned):
            is_check = isinstance(node, (ast.Raise, ast.Assert))
            yield "a check is removed" if is_check else "a statement is left out", node, "pass"

    def _comparisons(self, node: ast.Compare) -> Iterator[Change]:
        sides = [node.left, *node.comparators]
        counts = any(re.match(r"len\(|\d+$", self._of(side)) for side in sides)
        for left, operator in zip(sides, node.ops):  # noqa: B905 - Python 3.8 has no `strict`.
            halves = _HALVES.get(type(operator), ()) if counts else ()
            for new in (*_OTHER_COMPARISONS[type(operator)], *halves):
                yield "a comparison is changed", self._operator_after(left), new

    def _without_an_item(self, node: ast.List | ast.Set | ast.Tuple) -> Iterator[Change]:
        """An item is replaced by its neighbour, which needs no thought for commas."""
        items, is_read = node.elts, isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        is_plain = all(isinstance(item, (ast.Constant, ast.Name)) for item in items)
        is_a_pair = isinstance(node, ast.Tuple) and not isinstance(items and items[0], ast.Constant)
        if is_read and is_plain and not is_a_pair and 1 < len(items) <= _MOST_ITEMS:
            for number, item in enumerate(items):
                if (other := self._of(items[number - 1])) != self._of(item):
                    yield "an item is dropped", item, other

    def _laxer_calls(self, node: ast.Call) -> Iterator[Change]:
        called, (_, end) = self._of(node.func), self._span(node.func)
        if (name := called.rpartition(".")[2]) in _LAXER_CALLS:
            yield "a check is changed", (end - len(name), end), _LAXER_CALLS[name]
        if called == "abs":
            yield "a check is changed", node.func, ""
        pattern = node.args[0] if called.startswith("re.") and node.args else None
        if isinstance(pattern, ast.Constant) and isinstance(pattern.value, str):
            start, end = self._span(pattern)
            for part in _PART_OF_A_PATTERN.finditer(self._text, start, end):
                if part[1]:
                    looser = {"$": "", "+": "*"}.get(part[1], f"{{1,{part[1][1:]}")
                    if part[1][0] != "{" or self._text[part.end()] == "}":
                        yield "a pattern is loosened", part.span(1), looser

    def _span(self, node: Any) -> tuple[int, int]:
        """Python counts columns in bytes of UTF-8."""

        def offset(line: int, column: int) -> int:
            return self._starts[line - 1] + len(self._lines[line - 1].encode()[:column].decode())

        return offset(node.lineno, node.col_offset), offset(node.end_lineno, node.end_col_offset)

    def _of(self, node: Any) -> str:
        start, end = self._span(node)
        return self._text[start:end]

    def _operator_after(self, node: Any) -> tuple[int, int]:
        found = _OPERATOR.match(self._text, self._span(node)[1])
        assert found
        return found.span(1)


def _own_lines(statement: Any) -> list[int]:
    """The first and the last line of a statement, without the statements in its body."""
    body = getattr(statement, "body", None) or getattr(statement, "cases", None)
    inner = body and getattr(body[0], "pattern", body[0]).lineno
    return [statement.lineno, max(inner - 1, statement.lineno) if inner else statement.end_lineno]


def _constants_in(node: Any) -> list[Any]:
    """What a statement compares with is worth trying in an input."""
    parts = ast.walk(getattr(node, "test", node))
    values = (part.value for part in itertools.islice(parts, 200) if isinstance(part, ast.Constant))
    return [v for v in values if type(v) is int or (type(v) is str and 0 < len(v) <= 16)][:16]


def _is_a_condition(node: Any) -> bool:
    is_negation = isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)
    return is_negation or isinstance(node, (ast.Compare, ast.BoolOp))


def _other_constants(value: Any) -> list[str]:
    if isinstance(value, bool):
        return [str(not value)]
    if isinstance(value, (int, float)):
        return [f"({n!r})" if n < 0 else repr(n) for n in (value + 1, value - 1) if n != value]
    if isinstance(value, bytes) or (isinstance(value, str) and not _PROSE.search(value)):
        return [ascii(value[:-1])] if 0 < len(value) <= 80 else []
    return []


def _reassigned_in(function: Any) -> set[str]:
    """Leaving out a name's only assignment would just raise NameError."""
    stored = [
        part.arg if isinstance(part, ast.arg) else part.id
        for part in ast.walk(function)
        if isinstance(part, ast.arg) or (isinstance(part, ast.Name) and type(part.ctx) is ast.Store)
    ]
    return {name for name in stored if stored.count(name) > 1}


def _can_be_left_out(node: Any, reassigned: set[str]) -> bool:
    if isinstance(node, ast.Assign):
        names = (target.id for target in node.targets if isinstance(target, ast.Name))
        return not isinstance(node.targets[0], ast.Tuple) and reassigned.issuperset(names)
    if isinstance(node, ast.Expr):
        return isinstance(node.value, (ast.Call, ast.Await))
    kinds = ast.AugAssign, ast.Raise, ast.Assert, ast.Delete, ast.Break, ast.Continue
    return isinstance(node, kinds)
