"""Regular expressions that users write."""

import functools
import re
import warnings


@functools.lru_cache(256)
def compile_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Raises ValueError, with the spelling that Python wants where it is a common slip."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return re.compile(pattern, flags)
    except (re.error, OverflowError, RecursionError) as error:
        advice = "; a named group is (?P<name>...)" if re.search(r"\(\?<\w", pattern) else ""
        raise ValueError(f"'{pattern}' is not a regular expression: {error}{advice}") from None
