"""Running the user's own git."""

import os
import re
import signal
import subprocess
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from .errors import VecrunError

# Within a hook, these would turn git to the repository that the hook belongs to.
_OF_A_HOOK = re.compile(
    r"GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|\w*OBJECT_DIRECTOR\w+|NAMESPACE|SHALLOW_FILE"
    r"|GRAFT_FILE|QUARANTINE_PATH|PREFIX|TRACE\w*|CURL_VERBOSE)"
)


class GitError(VecrunError):
    """git ran, and failed."""


def git(
    folder: Path,
    words: Sequence[str],
    *,
    options: Sequence[str] = (),
    variables: Mapping[str, str] = {},
    given: str = "",
    to: IO[bytes] | None = None,
) -> str:
    """What a command prints, unless that goes `to` a file. `options` stand before its `words`."""
    inherited = {n: value for n, value in os.environ.items() if not _OF_A_HOOK.fullmatch(n)}
    try:
        done = subprocess.run(
            ["git", *options, *words],
            cwd=folder,
            env={**inherited, "LC_ALL": "C", **variables},
            input=os.fsencode(given),
            stdout=to or subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    except (FileNotFoundError, PermissionError):
        raise VecrunError("this needs git, which was not found", "install git") from None
    if done.returncode:
        raise GitError(f"git {words[0]} failed: {_cause(done)}")
    return os.fsdecode(done.stdout or b"")


def _cause(done: subprocess.CompletedProcess[bytes]) -> str:
    said = done.stderr.decode(errors="backslashreplace")
    lines = [line.strip().removeprefix("fatal: ") for line in said.splitlines()]
    causes = [line for line in lines if line and not line.startswith(("warning:", "hint:"))]
    status = done.returncode
    ending = signal.strsignal(-status) if status < 0 else f"it exited with {status}"
    return "; ".join(dict.fromkeys(causes[:4])) or str(ending)
