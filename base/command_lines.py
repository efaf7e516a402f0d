"""Command lines as the user's shell has them: a POSIX one, or cmd and PowerShell on Windows."""

import glob
import os
import re
import shlex
from collections.abc import Iterable

# Git Bash and MSYS2 set MSYSTEM.
IS_POSIX_SHELL = os.name != "nt" or "MSYSTEM" in os.environ


def split_command(text: str) -> list[str]:
    """Quotes keep a word together. On Windows a backslash is a part of a path, and no escape."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    if os.name == "nt":
        lexer.escape = ""
    return list(lexer)


def quoted(word: str, encoding: str = "utf-8") -> str:
    """One word, written so that it survives being printed in this encoding and pasted."""
    if not IS_POSIX_SHELL:
        return _quoted_for_windows(word)
    if _can_be_printed(word, encoding):
        # The log cannot hold `##[`, but a shell joins the two quoted halves again.
        return re.sub(r"##(vso)?\[", r"##\1''[", shlex.quote(word))
    data = word.encode(errors="surrogateescape")
    escaped = re.sub(rb"[^\w ./=,-]", lambda found: b"\\x%02x" % found[0][0], data)
    return f"$'{escaped.decode()}'"


def _quoted_for_windows(word: str) -> str:
    if re.fullmatch(r"[\w./\\:~+-]+", word):
        return word
    # Backslashes are doubled only where a quote follows them, as the closing one may.
    escaped = re.sub(r'(\\+)(?="|\Z)', r"\1\1", word).replace('"', '""')
    return f'"{escaped}"'


def can_be_quoted(word: str, encoding: str) -> bool:
    """No one way of quoting keeps every character from both cmd and PowerShell."""
    special = r'["$`%!\u201c-\u201e]|##|\\\Z'
    return IS_POSIX_SHELL or (_can_be_printed(word, encoding) and not re.search(special, word))


def _can_be_printed(word: str, encoding: str) -> bool:
    return word.isprintable() and word.encode(encoding, "replace").decode(encoding) == word


def expand_patterns(words: Iterable[str]) -> list[str]:
    """Expand globs as a POSIX shell does and a Windows one does not. An idle one stays as it is."""
    paths: list[str] = []
    for word in words:
        found = [] if os.path.lexists(word) else sorted(glob.glob(word))  # noqa: PTH207 - it may be absolute
        paths += found or [word]
    return paths
