"""The shipped suite, through the command line."""

import pytest
from support import REPOSITORY, needs

VERDICTS = [
    "malformed",
    "tampered",
    "unknown-signer",
    "bad-signature",
    "genesis-trace-mismatch",
    "unknown-parent",
    "parent-trace-mismatch",
    "replayed-nonce",
    "rejected-lineage-cycle",
]
NODE_CONFIG = REPOSITORY / "examples/envelope-node/vecrun.toml"


def test_the_demo_passes_whatever_is_in_the_folder(work):
    work.write("vecrun.toml", "broken")
    work.write("known-gaps.toml", "broken")
    run = work.run(command="demo")
    assert run.code == 0
    assert run.report["summary"]["pass"] == len(run.results) >= 40
    named = "genesis-alpha-valid replay-genesis tampered-genesis cross-trace-replay"
    named += " lineage-cycle-birth key/alpha"
    assert {f"envelope/{name}" for name in named.split()} <= run.results.keys()


@pytest.mark.parametrize("verdict", VERDICTS)
def test_removing_a_check_fails_a_vector_that_expects_it(work, verdict):
    work.write(
        "lax.py",
        f"""
        from vecrun.envelope import handle
        from vecrun.envelope.verifier import CHECKS
        del CHECKS["{verdict}"]
        """,
    )
    run = work.run("builtin:envelope", "--python", "lax.py:handle", "--returns", "reply")
    assert {r["expected"]["verdict"] for r in run.report["results"] if r["status"] == "fail"} == {
        verdict
    }


@needs("node")
def test_the_node_verifier_needs_its_gaps(work):
    run = work.run("--config", NODE_CONFIG)
    assert (run.code, set(run.statuses.values())) == (2, {"pass", "skip", "known_interop_gap"})
    assert run.statuses["envelope/lineage-cycle-birth"] == "skip"
    assert run.results["envelope/replay-utf16-order"]["observed"] == {"verdict": "tampered"}
    assert work.run("--config", NODE_CONFIG, "--gaps", work.write("none.toml", "")).code == 1
