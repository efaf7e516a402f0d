"""jsonpath-ng's basic parser. A test of an invalid selector has no document."""

from importlib.metadata import version
from typing import Any

import jsonpath_ng

__version__ = version("jsonpath-ng")


def find(selector: str, document: Any = None) -> list[Any]:
    return [match.value for match in jsonpath_ng.parse(selector).find(document)]
