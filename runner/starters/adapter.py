"""vecrun calls this function with each vector's input. Call your own library from it."""

import re


def parse_port(inputs: dict[str, str]) -> int:
    """What it returns is the output. To reject, raise an exception that `rejects` names."""
    text = inputs["text"]
    if not re.fullmatch(r"[0-9]{1,5}", text) or int(text) > 65535:
        raise ValueError("not a port number")
    return int(text)
