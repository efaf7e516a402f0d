"""Whatever an implementation does, only the vector that caused it fails, and nothing is left."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support import BIN, environment, needs_posix, survivors, wait_until

pytestmark = needs_posix
KINDS = {
    "python": 'python = "misbehaving.py:double"',
    "stream": 'stream = ["python", "misbehaving.py", "stream"]',
    "exec": 'exec = ["python", "misbehaving.py", "exec"]',
}
GREETING = "print('{\"vecrun\": 1}', flush=True)\n"


def arrange(work, kind, deeds, size=5, timeout=20, expected=None):
    """`deeds` maps a vector's number to its misbehaviour."""
    work.write("misbehaving.py", Path(__file__).with_name("misbehaving.py").read_bytes())
    vectors = [
        {"id": f"v{n}", "inputs": {"n": n}, "expected": {"output": 2 * n}} for n in range(size)
    ]
    for n, deed in deeds.items():
        vectors[n]["inputs"]["do"] = deed
        vectors[n]["expected"] = expected or vectors[n]["expected"]
    work.suite("s.json", vectors)
    limits = "[limits]\nreply_bytes = 1000000"
    implementation = f"[implementations.it]\n{KINDS[kind]}\ntimeout = {timeout}"
    work.write("vecrun.toml", f'{limits}\n[suites.s]\npath = "s.json"\n{implementation}')


def faults(run):
    failed = [r for r in run.report["results"] if r["status"] != "pass"]
    return {r["id"]: r["observed"].get("error") for r in failed}


@pytest.mark.parametrize("kind", KINDS)
def test_a_crash_is_no_rejection(work, kind):
    deeds = {0: "segfault", 2: "import_error", 3: "exit_zero"}
    arrange(work, kind, deeds, expected={"verdict": "invalid"})
    run = work.run()
    assert faults(run) == {
        "s/v0": "crash",
        "s/v2": "exception" if kind == "python" else "crash",
        "s/v3": None if kind == "exec" else "crash",  # under exec, exit 0 says valid
    }
    assert (run.code, run.report["errors"]) == (1, [])
    assert "SIGSEGV" in run.results["s/v0"]["observed"]["message"]
    assert "last words" in run.log


@pytest.mark.parametrize("kind", ["python", "stream"])
def test_among_many_pipelined_vectors_only_the_cause_fails(work, kind):
    arrange(work, kind, {700: "exit_zero", 701: "segfault", 1999: "exit_zero"}, size=2000)
    run = work.run("--jobs", 3)
    assert faults(run) == {"s/v700": "crash", "s/v701": "crash", "s/v1999": "crash"}
    assert list(run.results) == [f"s/v{n}" for n in range(2000)]
    assert not survivors(work)


def test_replies_lost_in_a_buffer_do_not_shift_the_blame(work):
    arrange(work, "stream", {}, size=8)
    work.write(
        "misbehaving.py",
        f"import json, os\n{GREETING}"
        "while block := os.read(0, 65536):\n"
        "    asked = [json.loads(line) for line in block.splitlines()]\n"
        "    assert all(r['input']['n'] != 5 for r in asked)\n"
        "    for r in asked:\n"
        "        reply = {'id': r['id'], 'verdict': 'valid', 'output': 2 * r['input']['n']}\n"
        "        print(json.dumps(reply), flush=True)\n",
    )
    run = work.run()
    assert (faults(run), run.report["errors"]) == ({"s/v5": "crash"}, [])


@pytest.mark.parametrize("kind", ["python", "stream"])
def test_a_crash_that_does_not_repeat_is_an_error_of_the_run(work, kind):
    arrange(work, kind, {1: "crash_once", 3: "flood_and_die"})
    run = work.run()
    assert (run.code, faults(run)) == (1, {"s/v3": "crash"})
    assert "did not repeat" in run.report["errors"][0]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.slow
def test_a_hang_times_out_and_is_killed(work, kind):
    arrange(work, kind, {1: "hang"}, size=3, timeout=1.5)
    assert faults(work.run()) == {"s/v1": "timeout"}
    assert not survivors(work)


def test_bad_replies_are_protocol_errors_of_their_own_vector(work):
    deeds = "echo empty no_id next_id last_id text_id both no_verdict typo noise repeated_member"
    deeds = [*deeds.split(), "nan", "deep", "endless_line", "twice"]
    arrange(
        work, "stream", {2 * n + 1: deed for n, deed in enumerate(deeds)}, size=2 * len(deeds) + 1
    )
    assert faults(work.run()) == {f"s/v{2 * n + 1}": "protocol" for n in range(len(deeds))}


@pytest.mark.parametrize("position", [0, 4])
def test_a_second_answer_fails_its_vector_wherever_it_stands(work, position):
    arrange(work, "stream", {position: "twice"})
    assert faults(work.run("--jobs", 2)) == {f"s/v{position}": "protocol"}


@pytest.mark.parametrize("deed", ["silent", "half_a_line"])
def test_a_missing_line_times_out_with_a_hint(work, deed):
    arrange(work, "stream", {1: deed}, size=3, timeout=1)
    run = work.run()
    assert (faults(run), run.report["errors"]) == ({"s/v1": "timeout"}, [])
    assert "flush" in run.results["s/v1"]["observed"]["message"]


def test_a_stated_error_fails_and_crlf_does_not(work):
    arrange(work, "stream", {1: "error", 2: "crlf"})
    assert faults(work.run()) == {"s/v1": "exception"}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.slow
def test_floods_and_grandchildren_block_nothing(work, kind):
    deeds = {
        0: "flood_stderr",
        1: "leave_grandchild",
        2: "flood_and_die",
        3: "leave_grandchild_and_die",
    }
    arrange(work, kind, deeds)
    run = work.run()
    assert faults(run) == {"s/v2": "crash", "s/v3": "crash"}
    assert len(run.log) < 20_000
    assert sys.platform != "linux" or not survivors(work)


def test_endless_output_of_a_command_is_capped(work):
    arrange(work, "exec", {1: "endless_line"}, size=2)
    assert "reply_bytes" in work.run().results["s/v1"]["observed"]["message"]


DRIP = "for _ in range({}): print(end=' ', flush=True); time.sleep(0.03)"


@pytest.mark.parametrize(
    ("flag", "program"),
    [
        ("--exec", f"{DRIP.format(30)}\nprint(1)"),
        (
            "--stream",
            f'{GREETING}input()\n{DRIP.format(30)}\nprint(\'{{"id": 1, "verdict": "valid"}}\')',
        ),
    ],
)
def test_printing_a_little_at_a_time_does_not_put_off_the_time_out(work, flag, program):
    work.suite("s.json", [{"id": "slow", "input": 1, "expected": {}}])
    work.write("drip.py", f"import time\n{program}")
    run = work.run("s.json", flag, "python drip.py", "--timeout", 0.4)
    assert faults(run) == {"s/slow": "timeout"}


def test_a_command_that_leaves_a_printing_process_behind_is_told_so(work):
    work.suite("s.json", [{"id": "a", "input": 1, "expected": {}}])
    work.write("leave.sh", "yes '' | while read line; do echo; sleep 0.001; done &\nsleep 0.1")
    run = work.run("s.json", "--exec", "sh leave.sh", "--timeout", 1)
    assert "a process that it started" in run.results["s/a"]["observed"]["message"]


def test_a_long_answer_is_not_late_because_vecrun_was_paused(work):
    work.suite("s.json", [{"id": "long", "input": 1, "expected": {}}])
    work.write(
        "pausing.py",
        """
        import os, signal, time
        time.sleep(0.3)
        os.kill(os.getppid(), signal.SIGSTOP)
        time.sleep(3)
        os.kill(os.getppid(), signal.SIGCONT)
        for _ in range(10):  # A busy machine takes this long to pass a long answer through a pipe.
            print(end=" " * 70_000, flush=True)
            time.sleep(0.02)
        print(1)
        """,
    )
    assert faults(work.run("s.json", "--exec", "python pausing.py", "--timeout", 2)) == {}


def test_too_much_output_ends_the_wait_for_a_command(work):
    arrange(work, "exec", {}, size=1, timeout=600)
    work.write("misbehaving.py", "import time; print('x' * 1000000, flush=True); time.sleep(600)")
    assert "reply_bytes" in work.run().results["s/v0"]["observed"]["message"]


@pytest.mark.parametrize("flag", ["--stream", "--exec"])
def test_one_that_never_reads_does_not_block_the_run(work, flag):
    work.suite("s.json", [{"id": "big", "input": "x" * 2_000_000, "expected": {}}])
    work.write("deaf.py", f"import time\n{GREETING}time.sleep(600)")
    assert faults(work.run("s.json", flag, "python deaf.py", "--timeout", 1)) == {
        "s/big": "timeout"
    }


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        ("import sys; sys.exit('no licence file')", "no licence file"),
        ("pass", "before its greeting"),
        ("print('hello', flush=True); input()", "not the greeting"),
        ("print('{\"vecrun\": 2}', flush=True); input()", "protocol 2"),
    ],
)
def test_a_failed_start_is_said_once_and_not_tried_again(work, program, cause):
    arrange(work, "stream", {}, size=500)
    work.write("misbehaving.py", f"open('starts', 'a').write('x')\n{program}")
    run = work.run("--jobs", 4)
    assert set(faults(run).values()) == {"not_run"}
    assert len(faults(run)) == 500
    assert [cause in error for error in run.report["errors"]] == [True]
    assert work.read("starts") == "x"


def test_starting_has_its_own_time_out(work):
    arrange(work, "python", {}, timeout=0.9)
    work.write("misbehaving.py", "import time; time.sleep(1.2)\ndouble = lambda c: 2 * c['n']")
    assert work.run().code == 0
    work.write("vecrun.toml", work.read("vecrun.toml") + "\nstart_timeout = 0.2")
    assert "start_timeout" in work.run().report["errors"][0]


def test_one_that_dies_at_its_restart_fails_the_cause_and_runs_no_more(work):
    arrange(work, "stream", {1: "exit_zero"}, size=4)
    work.write(
        "misbehaving.py",
        "import os\nassert not os.path.exists('pids')\n" + work.read("misbehaving.py"),
    )
    run = work.run()
    assert faults(run) == {"s/v1": "crash", "s/v2": "not_run", "s/v3": "not_run"}
    assert "cannot start again" in run.report["errors"][0]


def test_one_that_dies_on_every_vector_is_given_up(work):
    arrange(work, "stream", {}, size=3000)
    work.write(
        "vecrun.toml",
        work.read("vecrun.toml").replace('"python", "misbehaving.py"', '"sh", "die.sh"'),
    )
    work.write("die.sh", "echo '{\"vecrun\": 1}'; read line; exit 3")
    run = work.run()
    assert len(faults(run)) == 3000
    assert list(faults(run).values()).count("not_run") > 2900
    assert any("the rest were not run" in error for error in run.report["errors"])


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ("sys.exit(3)", "status 3 after its last answer"),
        ("print('bye')", "after its last answer"),
        ("hang()", "did not exit"),
    ],
)
def test_a_bad_ending_is_an_error_of_the_run(work, ending, cause):
    arrange(work, "stream", {}, timeout=1.5 if ending == "hang()" else 20)
    work.write("misbehaving.py", f"{work.read('misbehaving.py')}{ending}\n")
    run = work.run()
    assert (run.code, faults(run)) == (1, {})
    assert cause in run.report["errors"][0]


def test_changing_an_input_or_a_suites_file_changes_no_other_case(work):
    base = {"id": "a", "inputs": {"items": [1]}, "expected": {"output": [1]}}
    work.suite("s/1.json", [base, base | {"id": "b", "inputs": {"based_on": "a"}}])
    work.write("s/2.jsonl", json.dumps(base | {"id": "c"}))
    work.write(
        "vandal.py",
        """
        open("s/2.jsonl", "w").close()
        def f(case):
            seen = list(case["items"])
            case["items"].append(2)
            return seen
        """,
    )
    assert work.run("s", "--python", "vandal.py:f").statuses == dict.fromkeys(
        ["s/a", "s/b", "s/c"], "pass"
    )


@pytest.mark.parametrize(
    ("kind", "number"),
    [("python", signal.SIGINT), ("stream", signal.SIGTERM), ("exec", signal.SIGINT)],
)
def test_a_signal_leaves_no_child_and_no_green_report(work, kind, number):
    arrange(work, kind, {1: "hang"}, timeout=600)
    work.write("report.json", {"schema": "vecrun.report/1", "exit_code": 0})
    command = [BIN / "vecrun", "run", "--json", "report.json"]
    with subprocess.Popen(
        command, cwd=work.path, env=environment(), stderr=subprocess.PIPE
    ) as process:
        wait_until((work.path / "hanging").exists)
        assert not (work.path / "report.json").exists()  # so not even SIGKILL leaves it
        process.send_signal(number)
        assert b"Traceback" not in process.communicate(timeout=60)[1]
    assert process.returncode == json.loads(work.read("report.json"))["exit_code"] == 128 + number
    assert not survivors(work)


@pytest.mark.parametrize("step", range(1, 5))
def test_ctrl_c_at_any_step_of_handing_over_a_batch_ends_the_run(work, step):
    arrange(work, "python", {})
    script = f"""
        import itertools, signal, sys
        from vecrun.runner.cli import main

        steps = itertools.count(1)

        def interrupt(frame, event, _):
            within = frame.f_code.co_name, frame.f_back and frame.f_back.f_code.co_name
            if event == "c_return" and "give" in within and next(steps) == {step}:
                signal.raise_signal(signal.SIGINT)

        sys.setprofile(interrupt)
        sys.exit(main())
    """
    done = work.command(sys.executable, work.write("interrupted.py", script), "run")
    assert done.code == 130, done
    assert not survivors(work)


def test_a_closed_pipe_leaves_no_green_report(work):
    arrange(work, "python", {})
    reading, writing = os.pipe()
    os.close(reading)
    command = [BIN / "vecrun", "run", "--json", "report.json"]
    process = subprocess.run(
        command, cwd=work.path, env=environment(), stdout=writing, stderr=subprocess.PIPE
    )
    os.close(writing)
    assert process.returncode == json.loads(work.read("report.json"))["exit_code"] == 1
    assert b"standard output cannot be written" in process.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_disk_turns_the_other_reports_red(work):
    arrange(work, "python", {})
    run = work.run("--junit", "/dev/full")
    assert run.code == 1
    assert "No space left" in run.report["errors"][0]
    assert not list(work.path.glob("*.tmp"))


def test_a_process_that_nobody_asked_for_need_not_start(work):
    arrange(work, "stream", {}, size=3000)
    lock = "import os\nos.mkdir('lock')\n"
    work.write("misbehaving.py", lock + work.read("misbehaving.py"))
    assert work.run("--out", "sealed").code == 0
    assert work.vecrun("analyze", "sealed").code == 0


def test_a_second_answer_just_before_a_crash_is_still_seen(work):
    arrange(work, "stream", {1: "twice", 2: "segfault"})
    assert faults(work.run()) == {"s/v1": "protocol", "s/v2": "crash"}
