"""Patterns in which only `*` is special."""

from collections.abc import Iterable


def matches(pattern: str, text: str) -> bool:
    if "*" not in pattern:
        return pattern == text
    first, *middle, last = pattern.split("*")
    position, end = len(first), len(text) - len(last)
    if position > end or not (text.startswith(first) and text.endswith(last)):
        return False
    for part in middle:
        position = text.find(part, position, end)
        if position < 0:
            return False
        position += len(part)
    return True


def matches_any(patterns: Iterable[str], text: str) -> bool:
    return any(matches(pattern, text) for pattern in patterns)


def can_match_below(pattern: str, prefix: str) -> bool:
    """Whether some text that starts with `prefix` matches."""
    fixed, star, _ = pattern.partition("*")
    return fixed.startswith(prefix) or (bool(star) and prefix.startswith(fixed))
