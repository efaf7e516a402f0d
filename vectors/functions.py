"""The functions that mappings have beside JMESPath's own."""

from functools import cache
from typing import Any

from jmespath import Options, functions, visitor

from .values import NUMBERS, is_object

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

    @functions.signature(_ANY)
    def _func_type(self, value: Any) -> Any:
        standard: Any = super()
        return "number" if type(value) in NUMBERS else standard._func_type(value)


@cache
def interpreter() -> Any:
    return visitor.TreeInterpreter(Options(custom_functions=_Functions()))
