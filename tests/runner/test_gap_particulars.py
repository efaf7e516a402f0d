"""A gap that states an exception's `type`, or a crash's `status`, excuses only that one."""

import hashlib
import json
import tomllib

import pytest
from bundles import sealed
from published import validate
from support import needs, needs_posix
from vecrun.base.errors import VecrunError
from vecrun.base.limits import Limits
from vecrun.base.snapshot import Snapshot
from vecrun.reporter.gaps.file import load_gaps

pytestmark = needs_posix

ADAPTER = """
    import json, os, signal, sys

    def f(name):
        exec(json.load(open("faults.json")).get(name, ""))

    if __name__ == "__main__":
        f(sys.stdin.read())
"""
CONFIG = """
    [suites.s]
    path = "s.json"
    [implementations.function]
    python = "a.py:f"
    [implementations.command]
    exec = ["python", "-S", "a.py"]
"""
FAULTS = {
    "raises": "raise NotImplementedError('later')",
    "exits": "os._exit(3)",
    "killed": "os.kill(os.getpid(), signal.SIGKILL)",
}
OTHERS = {
    "raises": "misspelt",
    "exits": "os._exit(4)",
    "killed": "os.kill(os.getpid(), signal.SIGTERM)",
}


@pytest.fixture
def project(work):
    work.write("a.py", ADAPTER)
    work.write("vecrun.toml", CONFIG)
    work.write("faults.json", FAULTS)
    work.suite(
        "s.json", [{"id": name, "input": name, "expected": {}} for name in [*FAULTS, "fine"]]
    )
    return work


def gaps(work):
    return tomllib.loads(work.read("known-gaps.toml"))["gap"]


def test_an_accepted_gap_excuses_no_other_exception_or_crash(project):
    assert project.vecrun("gaps", "accept", "--reason", "r").code == 0
    crashes = [{"error": "crash", "status": 3}, {"error": "crash", "status": "SIGKILL"}]
    assert [gap["observed"] for gap in gaps(project)] == [
        {"error": "exception", "type": "NotImplementedError"},
        *crashes,
        {"error": "crash", "type": "NotImplementedError", "status": 1},
        *crashes,
    ]
    pinned = b'{"expected":{"outputs":[],"verdicts":["valid"]},"input":"exits",'
    pinned += b'"observed":{"error":"crash"}}'
    assert gaps(project)[1]["pins"] == {"s/exits": hashlib.sha256(pinned).hexdigest()[:32]}
    project.write("faults.json", FAULTS | {"raises": "\nraise NotImplementedError('later')"})
    run = sealed(project, "b", "--strict")
    assert run.code == 2, run
    validate("report", run.report | {"gaps": []})

    project.write("faults.json", OTHERS)
    run = project.run()
    assert run.report["summary"]["fail"] == 6
    assert [stale["cause"] for stale in run.report["stale_gaps"]] == ["changed"] * 6
    assert 'only for the type "NotImplementedError"' in run.log


@pytest.mark.slow
def test_shards_carry_them_and_accept_replaces_a_gap_that_no_longer_fits(project):
    project.vecrun("gaps", "accept", "--reason", "r")
    project.write("faults.json", FAULTS | {"raises": "misspelt"})
    for shard in (1, 2):
        project.vecrun("run", "--shard", f"{shard}/2", "--json", f"{shard}.json")
    merged = project.run("1.json", "2.json", command="merge")
    assert merged.report["results"] == project.run().report["results"]
    assert merged.report["summary"]["fail"] == 2
    assert project.vecrun("gaps", "accept", "--reason", "r").code == 0
    assert {gap["observed"].get("type") for gap in gaps(project)} == {None, "NameError"}
    assert project.run("--strict").code == 2


@pytest.mark.slow
@needs("node")
def test_the_types_that_node_and_a_stream_name(work):
    errors = ["RangeError: far", "TypeError [ERR_X]: no", "std::bad_cast: no", "Boom", "it broke"]
    work.suite("s.json", [{"id": e, "input": {"error": e}, "expected": {}} for e in errors])
    work.write("a.py", "def f(reply): return reply")
    run = work.run("s.json", "--python", "a.py:f", "--returns", "reply")
    types = [result["observed"].get("type") for result in run.report["results"]]
    assert types == ["RangeError", "TypeError", "std::bad_cast", "Boom", None]
    work.write("a.js", "null.member")
    observed = work.run("s.json", "--exec", "node a.js").results["s/Boom"]["observed"]
    assert (observed["type"], observed["status"]) == ("TypeError", 1)


@pytest.mark.parametrize(
    "observed",
    [
        'verdict = "valid", type = "E"',
        'error = "exception", status = 1',
        'error = "exception", type = 1',
        'error = "crash", status = "3"',
        'error = "crash", status = true',
        'error = "crash", status = -11',
    ],
)
def test_one_that_could_never_fit_is_refused(work, observed):
    text = f'[[gap]]\nid = "G"\nreason = "r"\nvectors = ["s/a"]\nobserved = {{ {observed} }}'
    with pytest.raises(VecrunError, match=r'gap "G": observed.*(type|status)'):
        load_gaps(Snapshot(work.write("gaps.toml", text), Limits()))


def test_a_lone_surrogate_keeps_no_failure_from_being_a_gap(work):
    replies = {
        "\ud800": {"verdict": "invalid"},
        "\\ud800": {"verdict": "invalid"},
        "verdict": {"verdict": "\udc00"},
        "output": {"verdict": "valid", "output": {"\ud800": "\udfff"}},
        "error": {"error": "\ud800: \ud800"},
    }
    vectors = [{"id": n, "input": r, "expected": {"output": 1}} for n, r in replies.items()]
    work.suite("s.json", vectors)
    work.write("a.py", "def f(reply): return reply")
    flags = "s.json", "--python", "a.py:f", "--returns", "reply"
    assert work.vecrun("gaps", "accept", "--reason", "r", *flags).code == 0
    assert list(gaps(work)[0]["pins"]) == [json.dumps("s/\ud800"), "s/\\ud800"]
    assert sealed(work, "b", *flags, "--strict").code == 2
    work.suite("s.json", vectors[1:])
    assert work.vecrun("gaps", "prune", *flags).code == 0
    assert list(gaps(work)[0]["pins"]) == ["s/\\ud800"]


@pytest.mark.slow
@pytest.mark.parametrize(("status", "wanted"), [(3, "known_interop_gap"), (4, "fail")])
def test_a_cross_check_goes_by_the_status_too(work, status, wanted):
    work.write(
        "vecrun.toml",
        f"""
        [crosschecks.x]
        reference.exec = ["echo", '{{"a": 1}}']
        candidates.port.exec = ["sh", "-c", "exit {status}"]
        """,
    )
    observed = 'observed = { error = "crash", status = 3 }'
    listed = 'implementation = "port"\npatterns = ["x/*"]'
    work.write("known-gaps.toml", f'[[gap]]\nid = "G"\nreason = "r"\n{listed}\n{observed}')
    run = work.run("x", "--out", "b", command="crosscheck")
    assert run.statuses["x/a"] == wanted, run
    assert work.vecrun("analyze", "b").code == 0
