"""examples/dpop: its commands work, and its vectors notice each check that a verifier lacks."""

import json
import re
import shlex
import shutil
import sys

import pytest
from support import REPOSITORY, needs_jose

pytest.importorskip("jwt")
EXAMPLE = REPOSITORY / "examples/dpop"
CONFIG = ("--config", EXAMPLE / "vecrun.toml")


@pytest.mark.parametrize("verifier", ["pyjwt", pytest.param("jose", marks=needs_jose)])
def test_the_verifiers_pass(work, verifier):
    done = work.run(*CONFIG, "--implementation", verifier)
    assert (done.code, done.report["summary"]["pass"]) == (0, 35), done


def test_the_exported_file_is_current(work):
    done = work.vecrun(
        "export", *CONFIG, "--suite", "dpop", "--out", EXAMPLE / "dpop.json", "--check"
    )
    assert done.code == 0, done


def test_ten_lines_run_the_exported_file_without_vecrun(work):
    for name in ("dpop.json", "run_exported.py", "verifier.py"):
        shutil.copy(EXAMPLE / name, work.path)
    assert len(work.read("run_exported.py").splitlines()) <= 10
    work.write("vecrun.py", "raise SystemExit('vecrun was imported')")
    assert work.command(sys.executable, "run_exported.py").log == "35 passed\n"
    work.write("verifier.py", work.read("verifier.py").replace("    is_new,\n", "").encode())
    assert "AssertionError: replayed" in work.command(sys.executable, "run_exported.py").log


# For each flaw, the tag of its check, and all the proofs that it lets through.
FLAWS = {
    "takes_the_first_field": ("check-1", {"two-header-fields"}),
    "ignores_further_parts": ("check-2", {"four-parts"}),
    "has_required_claims": ("check-3", {"no-jti"}),
    "has_its_type": ("check-4", {"typ-jwt", "no-typ"}),
    "has_an_accepted_algorithm": ("check-5", {"alg-none", "alg-symmetric", "alg-against-policy"}),
    "is_signed_by_its_key": (
        "check-6",
        {"tampered", "signed-by-another", "jwk-as-text", "jwk-without-y"},
    ),
    "shows_no_private_key": ("check-7", {"private-jwk"}),
    "is_for_this_method": ("check-8", {"other-method"}),
    "is_for_this_uri": ("check-9", {"other-uri"}),
    "has_the_servers_nonce": ("check-10", {"other-nonce", "no-nonce"}),
    "is_recent": ("check-11", {"too-old", "from-the-future", "iat-null"}),
    "is_for_this_access_token": ("check-12", {"other-access-token"}),
    "is_by_the_bound_key": ("check-12", {"stolen-access-token"}),
    "is_new": ("replay", {"replayed"}),
}
FLAWED = """
    import os
    import verifier

    FLAW = os.environ["FLAW"]
    ALL = verifier.CHECKS

    def verify(request, given=()):
        token, dropped = request["token"], {FLAW}
        if FLAW == "takes_the_first_field":
            token = token.split(",")[0]
        if FLAW == "ignores_further_parts" and "," not in token:
            token = ".".join(token.split(".")[:3])
        if FLAW == "has_an_accepted_algorithm" and token.endswith("."):
            dropped.add("is_signed_by_its_key")  # It believes that "none" needs no signature.
        verifier.CHECKS = [check for check in ALL if check.__name__ not in dropped]
        return verifier.verify(request | {"token": token}, given)
"""


@pytest.mark.slow
def test_a_verifier_without_any_one_check_fails(work):
    shutil.copy(EXAMPLE / "verifier.py", work.path)
    work.write("flawed.py", FLAWED)
    tables = [
        f'[implementations.{flaw}]\npython = "flawed.py:verify"\nreturns = "bool"\n'
        f'features = ["replay-detection"]\nenv = {{ FLAW = "{flaw}" }}\n'
        for flaw in FLAWS
    ]
    work.write("vecrun.toml", "".join(tables))
    accepted = {flaw: set() for flaw in FLAWS}
    for result in work.run(EXAMPLE / "vectors.yaml").report["results"]:
        if result["status"] != "pass":
            assert result["observed"] == {"verdict": "valid"}, result
            accepted[result["implementation"]].add(result["id"].removeprefix("vectors/"))
    assert accepted == {flaw: names for flaw, (_, names) in FLAWS.items()}
    tags = {
        v["id"]: v.get("tags") for v in json.loads((EXAMPLE / "dpop.json").read_bytes())["vectors"]
    }
    assert all(tags[name] == [tag] for tag, names in FLAWS.values() for name in names)
    assert {tag for tag, _ in FLAWS.values()} >= {f"check-{number}" for number in range(1, 13)}


@needs_jose
@pytest.mark.slow
def test_the_readmes_commands_make_the_site(work):
    shutil.copytree(EXAMPLE, work.path, dirs_exist_ok=True)
    [commands] = re.findall(r"```sh\n([^`]*vecrun site[^`]*)```", work.read("README.md"))
    for command in commands.splitlines():
        done = work.command(*shlex.split(command, comments=True))
        assert done.code == 0, done
    for verifier in ("pyjwt", "jose"):
        badge = json.loads(work.read(f"site/badges/{verifier}/dpop.json"))
        assert (badge["label"], badge["message"]) == ("dpop 1.0", "100%")
