"""The functions that mappings have beside JMESPath's own."""

from functools import cache
from typing import Any

from jmespath import Options, functions, visitor

from ...base.jsontext import dumps, loads, show
from ...base.limits import Limits
from ...base.values import FRACTION, NUMBERS, as_json, is_array, is_object, read_fraction

_ANY: Any = {"types": []}
_TEXT: Any = {"types": ["string"]}
_OBJECT: Any = {"types": ["object"]}
_TEXTS: Any = {"types": ["array-string"]}


class _Functions(functions.Functions):
    @functions.signature(_ANY, _TEXT)
    def _func_has(self, value: Any, name: str) -> bool:
        return is_object(value) and name in value

    @functions.signature(_ANY, _TEXT)
    def _func_get(self, value: Any, name: str) -> Any:
        return value.get(name) if is_object(value) else None

    @functions.signature(_OBJECT, _TEXTS)
    def _func_pick(self, value: dict[str, Any], names: list[str]) -> dict[str, Any]:
        return {name: value[name] for name in names if name in value}

    @functions.signature(_OBJECT, _TEXTS)
    def _func_omit(self, value: dict[str, Any], names: list[str]) -> dict[str, Any]:
        return {name: member for name, member in value.items() if name not in names}

    @functions.signature(_TEXT)
    def _func_lower(self, text: str) -> str:
        return text.lower()

    @functions.signature(_TEXT)
    def _func_trim(self, text: str) -> str:
        return text.strip()

    @functions.signature(_TEXT, _TEXT)
    def _func_split(self, text: str, separator: str) -> list[str]:
        return text.split(separator) if text else []

    @functions.signature(_TEXT)
    def _func_from_json(self, text: str) -> Any:
        return loads(text.encode(errors="surrogatepass"), Limits())

    @functions.signature(_ANY, _TEXT)
    def _func_leaves(self, value: Any, name: str) -> list[Any]:
        below = value[name] if is_object(value) and is_array(value.get(name)) else value
        if not is_array(below):
            return [value]
        return [
            leaf
            for item in below
            for leaf in (self._func_leaves(item, name) if is_object(item) else [item])
        ]

    @functions.signature(_ANY)
    def _func_length(self, value: Any) -> int:
        """Of a file's bytes too."""
        return len(value)

    # JMESPath's own versions of the next three round a long fraction, or do not know it.

    @functions.signature(_ANY)
    def _func_to_number(self, value: Any) -> Any:
        if not isinstance(value, str):
            return value if type(value) in NUMBERS else None
        if not FRACTION.fullmatch(text := value.strip()):
            raise ValueError(f"{show(value, 60)} is not a number")
        return int(text) if text.lstrip("+-").isdigit() else read_fraction(text)

    @functions.signature(_ANY)
    def _func_to_string(self, value: Any) -> str:
        plain = as_json(value)
        return plain if isinstance(plain, str) else dumps(plain).decode()

    @functions.signature(_ANY)
    def _func_type(self, value: Any) -> Any:
        standard: Any = super()
        return "number" if type(value) in NUMBERS else standard._func_type(value)


class _Interpreter(visitor.TreeInterpreter):
    def visit_not_expression(self, node: Any, value: Any) -> bool:
        standard: Any = super()
        operand = standard.visit(node["children"][0], value)
        if isinstance(operand, str) and operand.strip().lower() == "false":
            raise ValueError(f"the text {show(operand)} would count as true; compare it instead")
        return standard._is_false(operand)


@cache
def interpreter() -> Any:
    return _Interpreter(Options(custom_functions=_Functions()))
