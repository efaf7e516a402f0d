"""Running the user's own git against a remote repository."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path
from typing import IO

from ....base.addresses import without_credentials
from ....base.errors import VecrunError
from ....base.paths import VARIABLE, expand_variables

# Within a hook, these would turn git to the user's own repository.
_LOCATIONS = re.compile(
    r"GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|\w*OBJECT_DIRECTOR\w+|NAMESPACE|SHALLOW_FILE"
    r"|GRAFT_FILE|QUARANTINE_PATH|PREFIX|TRACE\w*|CURL_VERBOSE)"
)
_SETTINGS = {
    "core.hooksPath": os.devnull,
    "core.fsmonitor": "false",
    "protocol.ext.allow": "never",  # An `ext::` address is a command.
    "protocol.version": "2",  # The first version gives only the commits that a ref names.
    "fetch.negotiationAlgorithm": "noop",
    "fetch.unpackLimit": "1",
    "gc.auto": "0",
    "maintenance.auto": "false",
}


class Remote:
    """An empty repository in `folder`, whose remote is `address`. It has no work tree.

    With nothing checked out, no filter or attribute has a say in the bytes of a file.
    """

    def __init__(self, address: str, project: Path, folder: Path) -> None:
        url = expand_variables(address, "its address")
        self._secrets = [os.environ[name] for name in VARIABLE.findall(address)]
        self._secrets += re.findall(r"://[^/:]*:(?!\d+/)([^@]+)@", url)
        settings = _SETTINGS | {"remote.pinned.url": url}
        self._command = ["git", f"--git-dir={folder}", "--no-replace-objects"]
        self._command += (word for item in settings.items() for word in ("-c", "=".join(item)))
        self._project = project
        defaults = {"GIT_HTTP_LOW_SPEED_LIMIT": "1", "GIT_HTTP_LOW_SPEED_TIME": "60"}
        if not (sys.stderr and sys.stderr.isatty()):  # Nobody would see the question.
            defaults["GIT_TERMINAL_PROMPT"] = "0"
        inherited = {n: v for n, v in os.environ.items() if not _LOCATIONS.fullmatch(n)}
        self._environment = defaults | inherited | {"LC_ALL": "C"}
        self.git("init", "--quiet", "--bare", "--template=", "--object-format=sha1")

    def git(self, *words: str, lines: list[str] | None = None, to: IO[bytes] | None = None) -> str:
        """`lines` are git's input. Its output is returned, unless it goes `to` a file."""
        try:
            done = subprocess.run(
                [*self._command, *words],
                cwd=self._project,
                env=self._environment,
                input="".join(f"{line}\n" for line in lines or ()).encode(),
                stdout=to or subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
        except (FileNotFoundError, PermissionError):
            hint = "install git, or give the suite a `path` to a copy of its files"
            raise VecrunError("a git source needs git, which was not found", hint) from None
        if done.returncode:
            raise GitError(f"git {words[0]} failed: {self._cause(done)}")
        return (done.stdout or b"").decode(errors="surrogateescape")

    def _cause(self, done: subprocess.CompletedProcess[bytes]) -> str:
        said = without_credentials(done.stderr.decode(errors="backslashreplace"))
        for secret in self._secrets:
            said = said.replace(secret, "...")
        lines = [line.strip().removeprefix("fatal: ") for line in said.splitlines()]
        causes = [line for line in lines if line and not line.startswith(("warning:", "hint:"))]
        status = done.returncode
        ending = signal.strsignal(-status) if status < 0 else f"it exited with {status}"
        return "; ".join(dict.fromkeys(causes[:4])) or str(ending)

    def fetch(self, objects: list[str], *flags: str) -> None:
        fixed = "--quiet", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head"
        self.git("fetch", *fixed, *flags, "--stdin", "pinned", lines=objects)

    def refs(self, *patterns: str) -> dict[str, str]:
        """The object that each matching ref of the remote names."""
        rows = (line.split("\t") for line in self.git("ls-remote", "pinned", *patterns).split("\n"))
        return {row[1]: row[0] for row in rows if len(row) == 2}


class GitError(VecrunError):
    """git ran, and failed."""
