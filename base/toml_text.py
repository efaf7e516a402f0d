"""Writing values in TOML, for the gaps file and the config.

TOML cannot hold a lone surrogate. A text that has one is *spelled* as a JSON string, quotes
included. No ordinary id looks like that, because an id starts with the name of its suite.
"""

import contextlib
import json
import re
from typing import Any

from .values import is_array, is_object

_INVISIBLE = re.compile("[\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]")


def toml_value(value: Any, one_a_line: bool = False) -> str:
    """A value in TOML 1.0. tomlkit's own strings can hold `\\e`, which Python cannot read."""
    if isinstance(value, str):
        spelled = value if toml_can_hold(value) else json.dumps(value)
        quoted = json.dumps(spelled, ensure_ascii=False)
        return _INVISIBLE.sub(lambda found: f"\\u{ord(found[0]):04x}", quoted)
    if is_array(value):
        if one_a_line and len(value) > 1:
            return "".join(["[\n", *(f"  {toml_value(member)},\n" for member in value), "]"])
        return f"[{', '.join(map(toml_value, value))}]"
    if is_object(value):
        return f"{{ {', '.join(f'{toml_key(n)} = {toml_value(v)}' for n, v in value.items())} }}"
    return str(value).lower()  # a number, a boolean or a date


def toml_key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else toml_value(name)


def toml_table(steps: list[str], members: dict[str, Any]) -> str:
    lines = (f"{toml_key(n)} = {toml_value(v, one_a_line=True)}\n" for n, v in members.items())
    return f"[{'.'.join(map(toml_key, steps))}]\n{''.join(lines)}"


def toml_can_hold(text: str) -> bool:
    return not re.search("[\ud800-\udfff]", text)


def meant(written: str) -> str:
    """The text that a string of a TOML file stands for, which differs if it is spelled."""
    if written.startswith('"'):
        with contextlib.suppress(ValueError):
            if not toml_can_hold(text := json.loads(written)):
                return text
    return written
