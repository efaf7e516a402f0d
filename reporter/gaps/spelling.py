"""How the gaps file writes an id or a verdict that has a lone surrogate, which TOML cannot hold.

Such a text is written as a JSON string, quotes included. No ordinary id looks like that, because
an id starts with the name of its suite.
"""

import contextlib
import json
import re


def toml_can_hold(text: str) -> bool:
    return not re.search("[\ud800-\udfff]", text)


def spelled(text: str) -> str:
    """The form in which the gaps file holds the text."""
    return text if toml_can_hold(text) else json.dumps(text)


def meant(written: str) -> str:
    """The text that an entry of the gaps file stands for."""
    if written.startswith('"'):
        with contextlib.suppress(ValueError):
            if not toml_can_hold(text := json.loads(written)):
                return text
    return written
