"""Under `exec`, a sanitizer's report is a crash, whatever the exit status is."""

import json
import shutil

import pytest
from support import needs_posix

pytestmark = needs_posix

# It reads a letter that says what to do wrong, and a digit to exit with.
PROGRAM = """
    #include <limits.h>
    #include <pthread.h>
    #include <stdio.h>
    #include <stdlib.h>
    #include <unistd.h>
    int shared;
    void *count(void *unused) { shared++; return unused; }
    int main(void) {
        int fault = getchar(), status = getchar() - '0';
        volatile int big = INT_MAX;
        char *volatile block = malloc(4);
        pthread_t thread;
        if (fault == 'o') block[4] = 1;
        if (fault == 'u') big += fault;
        if (fault == 'm' && block[1]) puts("1");
        if (fault == 't') {
            pthread_create(&thread, 0, count, 0);
            usleep(50000); /* The sanitizer can miss two writes at the very same moment. */
            shared++, pthread_join(thread, 0);
        }
        if (fault == 'l') for (int n = 0; n < 9; n++) block = malloc(9);
        free(block);
        if (status) fputs("bad input\\n", stderr);
        return status;
    }
"""
BUILDS = [
    ("address", "o", "AddressSanitizer"),
    ("leak", "l", "LeakSanitizer"),
    ("undefined", "u", "UndefinedBehaviorSanitizer"),
    ("thread", "t", "ThreadSanitizer"),
    ("memory", "m", "MemorySanitizer"),
]


def vector(name, text, status):
    return {"id": name, "input": text, "expected": {"verdict": "invalid" if status else "valid"}}


@pytest.mark.slow
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
@pytest.mark.parametrize(("sanitizer", "fault", "name"), BUILDS)
def test_a_real_build(work, compiler, sanitizer, fault, name):
    work.write("p.c", PROGRAM)
    flags = f"-fsanitize={sanitizer}", "-g", "-pthread"
    if not shutil.which(compiler) or work.command(compiler, *flags, "p.c", "-o", "p").code:
        pytest.skip(f"no {compiler} with -fsanitize={sanitizer}")
    if work.command("sh", "-c", "echo -0 | ./p").code:
        pytest.skip(f"-fsanitize={sanitizer} does not run on this system")
    work.suite("s.json", [vector(f"{f}{s}", f"{f}{s}", s) for f in ("-", fault) for s in (0, 1)])
    options = ", ".join(f'{tool}SAN_OPTIONS = "exitcode=1"' for tool in "LTM")
    keys = f"reject_codes = [1]\nenv = {{ {options} }}"
    work.write("vecrun.toml", f'[implementations.c]\nexec = ["./p"]\n{keys}')
    run = work.run("s.json")
    assert list(run.statuses.values()) == ["pass", "pass", "fail", "fail"], run
    observed = run.results[f"s/{fault}1"]["observed"]
    assert (observed["error"], observed["status"], observed["type"]) == ("crash", 1, name)
    if sanitizer != "thread":  # Its summary names whichever thread lost the race.
        assert work.run("s.json").report == run.report


REPORTS = {
    "==71==ERROR: AddressSanitizer: heap-use-after-free on address 0x60": "AddressSanitizer",
    "\x1b[1m\x1b[31m==71==ERROR: HWAddressSanitizer: tag-mismatch": "HWAddressSanitizer",
    "half a line==71==WARNING: MemorySanitizer: use-of-uninitialized-value": "MemorySanitizer",
    "==71==ERROR: TypeSanitizer: type-aliasing-violation on address 0x56": "TypeSanitizer",
    "FATAL: ThreadSanitizer: unexpected memory mapping": "ThreadSanitizer",
    "==71==LeakSanitizer has encountered a fatal error.": "LeakSanitizer",
    "==71==ASan runtime does not come first in initial library list": "AddressSanitizer",
    "src/p.cpp:8:16: runtime error: division by zero": "UndefinedBehaviorSanitizer",
    "\x1b[1mp.c:8:16:\x1b[1m\x1b[31m runtime error: \x1b[1mshift": "UndefinedBehaviorSanitizer",
    "<stdin>:3:5: runtime error: index 9 out of bounds for type 'int[4]'": (
        "UndefinedBehaviorSanitizer"
    ),
    "ubsan: add-overflow by 0x0000561fa127eabc": "UndefinedBehaviorSanitizer",
    "==================\nWARNING: DATA RACE": "ThreadSanitizer",
    "==71== Invalid write of size 1": "Valgrind",
    "x\n" * 40_000 + "p.c:1:2: runtime error: load of null\n" + "x\n" * 90_000: (
        "UndefinedBehaviorSanitizer"
    ),
}
REJECTIONS = [
    "ERROR: HtmlSanitizer: a script is not allowed",
    "script.lox:3:5: runtime error: division by zero",
    "==71==WARNING: AddressSanitizer failed to allocate 0xffffffffff bytes",
    "==71== ERROR SUMMARY: 0 errors from 0 contexts",
    "\n" * 60_000,
]


def test_reports_and_what_only_looks_like_one(work):
    texts = [*REPORTS, *REJECTIONS]
    work.suite("s.json", [vector(str(number), text, 1) for number, text in enumerate(texts)])
    command = json.dumps(["sh", "-c", "cat >&2; exit 1"])
    patterns = {"default": "", "own": 'crash_pattern = "(?i)oops"', "off": 'crash_pattern = ""'}
    tables = [
        f"[implementations.{n}]\nexec = {command}\nreject_codes = [1]\n{key}\n"
        for n, key in patterns.items()
    ]
    work.write("vecrun.toml", "".join(tables))
    found = {name: [] for name in patterns}
    for result in work.run("s.json").report["results"]:
        found[result["implementation"]].append(result.get("observed", {}).get("type", "pass"))
    wanted = [*REPORTS.values(), *["pass"] * len(REJECTIONS)]
    assert found == {"default": wanted, "own": wanted, "off": ["pass"] * len(texts)}
