"""Quick vectors are sent ahead and served without threads. That changes no result."""

import os
import random
import subprocess
import sys

import pytest
from support import needs_posix
from vecrun import runner
from vecrun.adapters.kinds.conversation import Conversation
from vecrun.adapters.process.pipes import PolledPipes, ThreadedPipes

ADAPTER = """
    import os, time

    def answer(asked):
        number, act = asked
        if act == "crash":
            os._exit(3)
        if act == "raise":
            raise KeyError(number)
        if act in ("hang", "late"):
            time.sleep(600 if act == "hang" else 1.5)
        return {"large": "x" * 2000, "wrong": -1}.get(act, number)

    def slow_process(_):
        time.sleep(0.002)
        return str(os.getpid())
"""
ERRORS = {"crash": "crash", "raise": "exception", "hang": "timeout", "large": "protocol"}


def write_suite(work, size, acts, config=""):
    work.write("adapter.py", ADAPTER)
    vectors = [
        {"id": f"v{n}", "input": [n, acts.get(n)], "expected": {"output": n}} for n in range(size)
    ]
    work.suite("s.json", vectors)
    work.write(
        "vecrun.toml",
        f"""
        [limits]
        reply_bytes = 1000
        [implementations.default]
        python = "adapter.py:answer"
        timeout = 0.7
        start_timeout = 60
        [suites.s]
        path = "s.json"
        {config}
        """,
    )


def errors_of(run):
    failures = (each for each in run.report["results"] if each["status"] != "pass")
    return {each["id"]: each["observed"].get("error") for each in failures}


@pytest.mark.parametrize("jobs", [(), ("--jobs", "2")])
def test_each_fault_among_quick_vectors_is_laid_on_its_own_vector(work, jobs):
    # The first batches end at 7, 17 and 29.
    places = [7, 8, 17, 30, *random.Random(1).sample(range(31, 3999), 5), 3999]
    acts = dict(zip(places, ["crash", "large", "wrong", "crash", "raise"] * 2, strict=True))
    acts[2000] = "hang"
    write_suite(work, 4000, acts)
    run = work.run(*jobs)
    assert errors_of(run) == {f"s/v{n}": ERRORS.get(act) for n, act in acts.items()}
    assert (len(run.results), run.report["errors"]) == (4000, [])


def test_quick_vectors_are_sent_ahead(work, monkeypatch):
    ahead, take_replies = [], Conversation.take_replies

    def watched(self, requests, answers, send_ahead):
        ahead.append(send_ahead())
        return take_replies(self, requests, answers, send_ahead)

    monkeypatch.setattr(Conversation, "take_replies", watched)
    write_suite(work, 2000, {})
    assert runner.run(config=work.path / "vecrun.toml").exit_code == 0
    assert max(ahead) > 0


def test_a_late_answer_fails_even_while_vecrun_is_busy(work):
    work.write("tools.py", "import time\ndef same(expected, observed): return not time.sleep(2.5)")
    rules = 'match = [{ at = "", as = "sleepy" }]\n[comparators]\nsleepy = "tools.py:same"'
    write_suite(work, 100, {0: "wrong", 25: "late"}, rules.replace("\n", "\n        "))
    assert errors_of(work.run()) == {"s/v25": "timeout"}


@pytest.mark.skipif(len(getattr(os, "sched_getaffinity", str)(0)) < 2, reason="needs two cores")
def test_slow_vectors_get_a_second_process(work):
    write_suite(work, 700, {})
    run = work.run("--python", "adapter.py:slow_process")
    assert len({each["observed"]["output"] for each in run.report["results"]}) > 1


ECHO = "import os\nwhile data := os.read(0, 9999): os.write(1, data)\nos.write(2, b'the end')"


@needs_posix
@pytest.mark.parametrize("sizes", [[], [0, 1], [700_000, 3, 900_000]])
@pytest.mark.parametrize("kind", ["threaded", "polled", "one-shot"])
def test_both_ways_of_serving_pipes_carry_every_byte(kind, sizes):
    blocks, log, printed = [random.Random(size).randbytes(size) for size in sizes], [], b""
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    process = subprocess.Popen([sys.executable, "-c", ECHO], bufsize=0, **streams)
    pipes = (
        ThreadedPipes(process, log.append)
        if kind == "threaded"
        else PolledPipes(process, log.append, is_one_shot=kind == "one-shot")
    )
    for block in blocks:
        pipes.send(block)
    pipes.end_input()
    while (block := pipes.read(pause=0.002)) != b"":
        printed += block or b""
    assert process.wait(60) == 0
    pipes.close()
    assert printed == b"".join(blocks)
    assert b"".join(log) == b"the end"
