"""jsonpath-rfc9535. A test of an invalid selector has no document."""

from importlib.metadata import version
from typing import Any

import jsonpath_rfc9535

__version__ = version("jsonpath-rfc9535")


def find(selector: str, document: Any = None) -> list[Any]:
    return jsonpath_rfc9535.compile(selector).find(document).values()
