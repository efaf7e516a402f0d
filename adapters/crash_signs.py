"""What a program prints of a crash that its answer does not show. One check serves every kind.

Each pattern here takes time in proportion to the text. In particular, none lets white space at the
start of a line run on into the following lines.
"""

import re
from typing import NamedTuple

from ..base.secrets import WITHHELD

_UNCAUGHT_EXCEPTION = (
    r"Traceback \(most recent call last\)|^Fatal Python error"
    r'|^  File ".*", line \d+\r?\n(.*\n){0,3}(Syntax|Indentation|Tab)Error'
    r"|^\S*python[\d.]*(\.exe)?: |^SyntaxError: (Non-UTF-8|encoding problem|source code)"
    r'|^  File ".*", line \d+, in '
    r"|^Node\.js v\d|^[^\S\n]+at .*\(node:internal/"
    r'|^Exception in thread "|^Error: (Could not find or load main class|Unable to access jarfile)'
    r"|^panic: |^fatal error: |^goroutine \d+ \[|^thread '.*' (\(\d+\) )?panicked at"
    r"|^\S+:\d+:in [`'].*\([A-Z][\w:]*\)\r?$|^Unhandled [Ee]xception|^(PHP )?Fatal error: "
    r"|^\s?at [\w.$/<>]+\(\w+\.(java|kt|scala):\d+\)"
    r"|^\S+: line \d+: .*(unbound variable|command not found|Segmentation fault)"
    r"|^Segmentation fault|^\S+: \d+: \S+: not found\r?$|^Undefined subroutine &"
)
_FAILED_THREAD = r"""^Exception in thread (?!"main")|^thread '(?!main').*' (\(\d+\) )?panicked at"""

_SANITIZER = (
    r"(?:Address|HWAddress|Leak|Memory|Thread|UndefinedBehavior|DataFlow|Type|Realtime"
    r"|NumericalStability)Sanitizer"
)
_COLOURS = r"(?:\x1b\[[\d;]*m)*"
_C_SOURCE = r"\.(?:[cChHmyl]|cc|hh|mm|yy|ll|[chi](?:pp|xx|\+\+)|cu|tcc|inc|inl|def|re|rl)"
_SANITIZER_REPORT = (
    # A note such as "WARNING: AddressSanitizer failed to allocate" has no colon, and is no report.
    rf"(?:ERROR|WARNING|FATAL|SUMMARY): {_SANITIZER}:|(?:ERROR|FATAL): {_SANITIZER}"
    rf"|==\d+==ERROR: \w+Sanitizer|{_SANITIZER}(?::DEADLYSIGNAL|:? CHECK failed| has encountered)"
    r"|==\d+==(?:ASan runtime does not come first|Shadow memory range interleaves|ABORTING)"
    # An interpreter under test may say "runtime error" too, of the script that it rejects. So the
    # line must name C source, a binary without symbols, or a C type.
    rf"|(?:{_C_SOURCE}(?::\d+){{1,2}}|<unknown>|\+0x[0-9a-f]+\)):{_COLOURS} runtime error: "
    r"|runtime error: [^\n]{0,120}(?:represented in|pointer of|-bit|bounds for) type '"
    r"|^ubsan: [a-z-]+|^WARNING: DATA RACE"
    # These are Valgrind's.
    r"|^==\d+== (?:Invalid (?:read|write|free)|Mismatched free|Conditional jump or move"
    r"|Use of uninitialised|Syscall param|Source and destination overlap|ERROR SUMMARY: [1-9]"
    r"|[^\n]{0,120} are definitely lost)"
)
_WORDS_OF_A_REPORT = ("Sanitizer", "==", "runtime error", "ubsan", "DATA RACE")
"""Each report has one of these. Looking for them first spares a long output the pattern."""
_OTHER_TOOLS = {
    "runtime error": "UndefinedBehaviorSanitizer",
    "ubsan": "UndefinedBehaviorSanitizer",
    "DATA RACE": "ThreadSanitizer",
    "== ": "Valgrind",
}
_PYTHON_TRACEBACK = "Traceback (most recent call last):"
_NAME_IN_TRACEBACK = r"^([^\W\d][\w.<>]*)(?=: |\r?$)"
_NAME_IN_JAVA_OR_NODE = (
    r'^Exception in thread "[^"\n]*" ([\w.$]+)|^(\w+)(?: \[\w+\])?(?:: .*)?\r?\n    at '
)


class Sign(NamedTuple):
    what: str
    """A phrase that can follow "after", and is the same for each crash of its kind."""
    particulars: str = ""


class CrashSigns(NamedTuple):
    """`pattern` is an implementation's `crash_pattern`. An empty one turns off every check."""

    pattern: str | None

    @property
    def patterns(self) -> tuple[str, ...]:
        if self.pattern == "":
            return ()
        return self.pattern or _UNCAUGHT_EXCEPTION, _SANITIZER_REPORT, _FAILED_THREAD

    def find(self, printed: str, with_a_rejection: bool = False) -> Sign | None:
        """A program can outlive a sanitizer's report or a failed thread, so those always count.

        Any other traceback may only have been logged. It counts if it comes with an exit code or
        a status that would otherwise pass for a rejection.
        """
        if not printed or self.pattern == "":
            return None
        printed = printed.replace(WITHHELD, "withheld")  # A pattern may expect a single word.
        if sanitizer := sanitizer_in(printed):
            # The rest of the report holds process ids and addresses, which differ in each run.
            finding = re.search(r"SUMMARY: \w+Sanitizer(: [^\n\x1b]{1,300})", printed)
            return Sign(f"a report by {sanitizer}", finding[1].rstrip() if finding else "")
        if with_a_rejection and re.search(self.patterns[0], printed, re.MULTILINE):
            return Sign("an uncaught exception")
        if "thread" in printed and re.search(_FAILED_THREAD, printed, re.MULTILINE):
            return Sign("an uncaught exception in a thread")
        return None


def sanitizer_in(stderr: str) -> str | None:
    """The name of the sanitizer whose report is in the text, if there is one."""
    if not any(word in stderr for word in _WORDS_OF_A_REPORT):
        return None
    if not (report := re.search(_SANITIZER_REPORT, stderr, re.MULTILINE)):
        return None
    if named := re.search(r"\w+Sanitizer", report[0]):
        return named[0]
    names = (name for sign, name in _OTHER_TOOLS.items() if sign in report[0])
    return next(names, "AddressSanitizer")


def uncaught_exception_in(stderr: str) -> str | None:
    """The class of the exception that ended a Python, Java or Node program, if one did."""
    _, traced, traceback = stderr.rpartition(_PYTHON_TRACEBACK)
    pattern = _NAME_IN_TRACEBACK if traced else _NAME_IN_JAVA_OR_NODE
    found = re.search(pattern, traceback, re.MULTILINE)
    return found and found[found.lastindex or 0]
