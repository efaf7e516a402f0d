import pytest

STREAM = """
    import json, sys
    fault = sys.argv[1]
    if fault == "banner":
        print("Welcome!", flush=True)
    if fault == "crash":
        import no_such_library
    if fault != "mute":
        print(json.dumps({"vecrun": 1, "version": "4.2"}), flush=fault != "buffered")
    for line in sys.stdin.readlines() if fault == "slurps" else sys.stdin:
        request = json.loads(line)
        reply = {"id": request["id"], "verdict": "valid", "output": request["input"]}
        if fault == "noisy":
            print("debug: got it")
        if fault == "wrong":
            reply["output"] = 0
        if fault == "skips":
            reply = {"id": request["id"], "unsupported": "not today"}
        print(json.dumps(reply), flush=fault != "buffered")
    sys.exit(fault == "sour")
"""


def doctor(work, fault, *flags):
    work.write("adapter.py", STREAM)
    rejected = {"id": "bad", "input": 0, "expected": {"verdict": "invalid"}}
    work.suite("s.json", [rejected, {"id": "good", "input": 7, "expected": {"output": 7}}])
    return work.vecrun("doctor", "s.json", "--stream", f"python adapter.py {fault}", *flags)


def test_a_sound_implementation_is_tried_on_a_vector_with_an_output(work):
    found = doctor(work, "none")
    assert found.code == 0
    assert "version 4.2" in found.stdout
    assert "it passes s/good" in found.stdout


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ("banner", "is not the greeting: Welcome!"),
        ("crash", "No module named 'no_such_library'"),
        ("noisy", "no reply: debug: got it"),
        ("wrong", "it answers, but fails s/good"),
        ("skips", "skipped all of the 2 vectors tried: not today"),
        ("sour", "exited with status 1 after its last answer"),
        ("mute", "no greeting: before it reads"),
        ("buffered", "its greeting comes only once its input has ended: it does not flush"),
    ],
)
@pytest.mark.slow
def test_each_fault_is_named(work, fault, words):
    found = doctor(work, fault)
    assert found.code == 1
    assert words in found.stdout


def test_a_reply_that_waits_for_the_end_of_input(work):
    found = doctor(work, "slurps", "--timeout", "2")
    assert found.code == 1
    assert "its reply comes only once its input has ended" in found.stdout


def test_every_implementation_is_examined(work):
    work.suite("s.json", [{"id": "a", "input": "1", "expected": {"output": 1}}])
    config = """
        [suites.s]
        path = "s.json"
        [implementations.missing]
        exec = ["./nowhere"]
        [implementations.extra]
        stream = ["./nowhere"]
        optional = true
        [implementations.sound]
        python = "json:loads"
    """
    work.write("vecrun.toml", config)
    found = work.vecrun("doctor")
    assert found.code == 1
    assert '"./nowhere" was not found' in found.stdout
    assert "optional and not installed" in found.stdout
    assert "it passes s/a" in found.stdout
    assert found.stdout.endswith("problems in 1 implementation\n")
    assert work.vecrun("doctor", "--implementation", "extra").code == 1
