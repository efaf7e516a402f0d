"""Ctrl-C ends a run, whenever it comes.

On Python 3.14 a signal's handler can run after `with lock` has taken the lock and before the block
has begun. The lock then stays taken, so every place that takes a lock or uses a queue is tried.
"""

import json
from pathlib import Path

import pytest
from support import needs_posix, survivors

HERE = Path(__file__).parent
BETWEEN_THREADS = ("lock.__enter__", "lock.acquire", "lock.put", "lock.get")
OTHER_MOMENTS = 12


@needs_posix
@pytest.mark.parametrize(
    "kind",
    [
        'python = "misbehaving.py:double"',
        pytest.param('stream = ["python", "misbehaving.py", "stream"]', marks=pytest.mark.slow),
        pytest.param('exec = ["python", "misbehaving.py", "exec"]', marks=pytest.mark.slow),
    ],
    ids=lambda kind: kind.split()[0],
)
def test_ctrl_c_at_any_moment_ends_the_run(work, kind):
    work.write("misbehaving.py", (HERE / "misbehaving.py").read_bytes())
    vectors = [{"id": f"v{n}", "inputs": {"n": n}, "expected": {"output": 2 * n}} for n in (1, 2)]
    work.suite("s.json", vectors)
    work.write("vecrun.toml", f'[suites.s]\npath = "s.json"\n[implementations.it]\n{kind}')
    command = [HERE / "pressing.py", "run", "--json", "report.json"]
    report, pressed = work.path / "report.json", work.path / "pressed"

    assert work.script(*command).code == 0
    passed = work.read("moments").split()
    moments = [each for each in passed if each.endswith(BETWEEN_THREADS)]
    step = len(passed) // OTHER_MOMENTS
    moments += passed[step // 2 :: step]

    presses = 0
    for moment in moments:
        report.unlink(missing_ok=True)
        pressed.unlink(missing_ok=True)
        done = work.script(*command, env={"PRESS_AT": moment})
        # Threads take other turns in each run, so a run may not pass the moment.
        if pressed.exists():
            presses += 1
            assert done.code == 130 and "Traceback" not in done.log, f"{moment}: {done}"
            assert json.loads(work.read("report.json"))["exit_code"] == 130, moment
    assert presses > len(moments) / 2
    assert not survivors(work)
