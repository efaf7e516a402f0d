"""JMESPath's interpreter, with our table of functions. Plain field paths do without it."""

from collections.abc import Iterable
from typing import Any

from jmespath import Options, functions, visitor

from ...base.jsontext import show
from ...base.plugins import Plugin
from .functions import Functions


class _TableOfFunctions(functions.Functions):
    def __init__(self, table: Functions) -> None:
        self._table = table

    def call_function(self, function_name: str, resolved_args: Iterable[Any]) -> Any:
        standard: Any = super()
        if (function := self._table[function_name]) is None:
            return standard.call_function(function_name, resolved_args)
        if isinstance(function, Plugin):
            return function.plain(function.call(*resolved_args))
        signature = [{"types": [kind] if kind else []} for kind in function.takes]
        standard._validate_arguments(resolved_args, signature, function_name)
        return function.call(*resolved_args)


class Interpreter(visitor.TreeInterpreter):
    def __init__(self, table: Functions) -> None:
        super().__init__(Options(custom_functions=_TableOfFunctions(table)))

    def visit_not_expression(self, node: Any, value: Any) -> bool:
        standard: Any = super()
        operand = standard.visit(node["children"][0], value)
        if isinstance(operand, str) and operand.strip().lower() == "false":
            raise ValueError(f"the text {show(operand)} would count as true; compare it instead")
        return standard._is_false(operand)
