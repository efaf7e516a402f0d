"""jsonpath-ng's basic parser. A test of an invalid selector has no document."""

from importlib.metadata import version
from typing import Any

import jsonpath_ng

__version__ = version("jsonpath-ng")


class BadSelector(Exception):
    """Only an exception while parsing is a rejection; one while searching is a fault."""


def find(selector: str, document: Any = None) -> list[Any]:
    try:
        query = jsonpath_ng.parse(selector)
    except Exception as error:
        raise BadSelector(error) from error
    return [match.value for match in query.find(document)]
