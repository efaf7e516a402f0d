"""`run --out`, `analyze` and `pack`."""

import datetime
import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
import zipfile
from pathlib import Path

import pytest
from bundles import contents, lines, replace_in, reseal, sealed, validate_bundle
from support import BIN, Workspace, environment, needs_posix

STORED = Path(__file__).parent / "stored"
ADAPTER = """
    import os, sys, time

    def double(value):
        if value == "crash":
            print("last words", file=sys.stderr, flush=True)
            os._exit(7)
        if value == "hang":
            open("hanging", "w").close()
            time.sleep(60)
        return value * 2
"""
VECTORS = [
    {"id": "one", "input": 1, "expected": {"output": 2}},
    {"id": "wrong", "input": 2, "expected": {"output": 5}},
    {"id": "crash", "input": "crash", "expected": {"verdict": "invalid"}},
    {"id": "later", "input": 3, "expected": {"output": 6}, "skip": "not yet"},
    {"id": "four", "input": 4, "expected": {"output": 8}},
]
RUN = ("s.json", "--python", "adapter.py:double")


def project(work, vectors=VECTORS):
    work.write("adapter.py", ADAPTER)
    work.suite("s.json", vectors)
    return work


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    work = project(Workspace(tmp_path_factory.mktemp("original")))
    work.write(
        "vecrun.toml",
        """
        [suites.s]
        path = "s.json"
        [implementations.lib]
        python = "adapter.py:double"
        version = "3.1"
        env = { TOKEN = "configured-secret" }
        pass_env = ["PASSED"]
        """,
    )
    assert work.run("--out", "b", env={"PASSED": "inherited-secret"}).code == 1
    return work.path / "b"


@pytest.fixture
def bundle(original, work):
    """A moved copy, with no implementation near it."""
    return Path(shutil.copytree(original, work.path / "b"))


def test_the_summary_is_the_json_report_and_failures_point_to_raw_files(original):
    summary = (original / "summary.json").read_bytes()
    assert summary == (original.parent / ".report.json").read_bytes()
    assert str(original.parent).encode() not in summary
    raw = {result["id"]: result.get("raw") for result in json.loads(summary)["results"]}
    assert raw["s/wrong"] == raw["s/crash"] == "raw/lib/answers.jsonl"
    answers = {line["vector"]: line for line in lines(original / raw["s/wrong"])}
    assert json.loads(answers["s/wrong"]["reply"])["output"] == 4
    assert answers["s/crash"]["fault"]["kind"] == "crash"
    assert "last words" in (original / "raw/lib/stderr.txt").read_text()


def test_processes_and_inputs_are_recorded_without_secrets(original):
    first = lines(original / "raw/lib/processes.jsonl")[0]
    program = Path(first["executable"]).read_bytes()
    assert first["executable_sha256"] == hashlib.sha256(program).hexdigest()
    assert (first["executable_size"], first["exit_status"]) == (len(program), 7)
    assert {"TOKEN", "PASSED"} <= set(first["variables"])
    assert not any(b"-secret" in content for content in contents(original).values())
    manifest = json.loads((original / "manifest.json").read_text())
    sources = {Path(entry["source"]).name: entry for entry in manifest["provenance"]}
    assert sources["vecrun.toml"]["redacted"]
    copy = original / sources["s.json"]["path"]
    assert copy.read_bytes() == (original.parent / "s.json").read_bytes()
    live, analysis, total = manifest["timings"].values()
    validate_bundle(original)
    assert live > 0 and analysis > 0 and live + analysis <= total


def test_a_moved_red_run_holds_and_renders(work, bundle):
    before = contents(bundle)
    finished = work.vecrun("analyze", "b", "--json", "-", "--junit", "r.xml")
    assert finished.code == 0, finished
    assert finished.stdout.encode() == before["summary.json"]
    assert "<failure" in work.read("r.xml")
    assert work.vecrun("analyze", "b", "--json", "b/summary.json").code == 2
    assert contents(bundle) == before
    suite = work.suite("s.json", VECTORS).read_bytes()
    assert work.vecrun("analyze", "b", "--json", "s.json").code == 2
    assert work.vecrun("compare", "b", "b", "--json", "s.json").code == 2
    assert work.read("s.json").encode() == suite


def list_as(bundle, path):
    manifest = json.loads((bundle / "manifest.json").read_text())
    manifest["files"].append({**manifest["files"][-1], "path": path})
    (bundle / "manifest.json").write_text(json.dumps(manifest))


def link(bundle):
    (bundle / "summary.json").rename(bundle.parent / "outside.json")
    (bundle / "summary.json").symlink_to(bundle.parent / "outside.json")


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda b: (b / "raw/lib/stderr.txt").unlink(), "missing: raw/lib/stderr.txt"),
        (lambda b: (b / "raw/.note").touch(), "not in the manifest: raw/.note"),
        (lambda b: (b / "empty").mkdir(), "not in the manifest: empty/"),
        (lambda b: replace_in(b / "raw/lib/stderr.txt", "last", "lost"), "another SHA-256"),
        (lambda b: list_as(b, "summary.json"), "repeated: summary.json"),
        (lambda b: list_as(b, "./summary.json"), "canonically: ./summary.json"),
        (lambda b: list_as(b, "../outside.json"), "canonically: ../outside.json"),
        pytest.param(link, "not a plain file: summary.json", marks=needs_posix),
    ],
)
def test_the_inventory_and_digests_must_be_exact(work, bundle, damage, said):
    damage(bundle)
    finished = work.vecrun("analyze", "b")
    assert finished.code == 1 and said in finished.stderr, finished


@pytest.mark.parametrize(
    ("file", "old", "new", "said"),
    [
        ("summary.json", '"status":"fail"', '"status":"pass"', 'vector "s/wrong"'),
        ("summary.json", '"lib": "3.1"', '"lib": "9"', "verifier_versions/lib"),
        ("summary.json", '"skip": 1', '"skip": true', "/summary/skip"),
        ("raw/lib/answers.jsonl", ":4}", ":5}", "the raw files give"),
        ("raw/lib/answers.jsonl", '"s/one"', '"s/four"', 'answers "s/four" more than once'),
        ("raw/lib/answers.jsonl", '"request":1', '"request"', "answers.jsonl, line 1"),
        ("raw/lib/answers.jsonl", '"process":1', '"process":99', "has no process 99"),
        ("inputs/cases/s.jsonl", '"input":1', '"input":9', "/task_id"),
    ],
)
def test_new_digests_do_not_hide_an_edit(work, bundle, file, old, new, said):
    replace_in(bundle / file, old, new)
    reseal(bundle)
    work.write("r.json", {"schema": "vecrun.report/1", "exit_code": 0})
    finished = work.vecrun("analyze", "b", "--json", "r.json")
    assert finished.code == 1 and said in finished.stderr, finished
    assert json.loads(work.read("r.json"))["exit_code"] == 1


@pytest.mark.parametrize(
    ("file", "content", "said"),
    [
        ("inputs/sources/s/s.json", "{}", "not as the run copied it: inputs/sources/s/s.json"),
        ("inputs/config", None, "copied it: inputs/config/vecrun.toml"),
        ("raw/other/answers.jsonl", "", "no part of the run: raw/other/answers.jsonl"),
        ("raw/lib/stderr.txt", "", "stderr.txt is not what processes.jsonl says"),
    ],
)
def test_a_new_manifest_does_not_hide_another_file(work, bundle, file, content, said):
    if content is None:
        shutil.rmtree(bundle / file)
    else:
        work.write(f"b/{file}", content)
    reseal(bundle)
    finished = work.vecrun("analyze", "b")
    assert finished.code == 1 and said in finished.stderr, finished


def test_another_release_may_word_reasons_otherwise_but_not_judge_otherwise(work, bundle):
    replace_in(bundle / "summary.json", "wrong output at", "differs at")
    reseal(bundle)
    assert work.vecrun("analyze", "b").code == 1
    reseal(bundle, vecrun="0.1")
    assert work.vecrun("analyze", "b").code == 0
    replace_in(bundle / "summary.json", '"status":"fail",', "")
    reseal(bundle)
    assert work.vecrun("analyze", "b").code == 1


@pytest.mark.parametrize("manifest", [None, "{", '{"schema": "vecrun.bundle/2"}'])
def test_without_a_readable_manifest_nothing_is_judged(work, bundle, manifest):
    (bundle / "manifest.json").unlink()
    if manifest:
        work.write("b/manifest.json", manifest)
    finished = work.vecrun("analyze", "b")
    assert finished.code == 2 and "manifest.json" in finished.stderr, finished


def test_a_packed_bundle_is_reproducible_and_is_checked_like_a_folder(work, bundle):
    assert work.vecrun("pack", "b").code == 0
    os.utime(bundle / "summary.json", (1e9, 1e9))
    (bundle / "summary.json").chmod(0o600)
    assert work.vecrun("pack", "b", "again.zip").code == 0
    assert (work.path / "b.zip").read_bytes() == (work.path / "again.zip").read_bytes()
    assert work.vecrun("analyze", "b.zip").code == 0
    with zipfile.ZipFile(work.path / "b.zip", "a") as archive, pytest.warns(UserWarning):
        archive.writestr("summary.json", (bundle / "summary.json").read_bytes())
    finished = work.vecrun("analyze", "b.zip")
    assert finished.code == 1 and "repeated" in finished.stderr, finished
    assert work.vecrun("pack", "b").code == 2  # it would write over another file


def test_a_zip_from_another_tool_is_read(work, bundle):
    shutil.make_archive(work.path / "other", "zip", work.path, "b")
    assert work.vecrun("analyze", "other.zip").code == 0


@pytest.mark.parametrize(
    ("name", "counts"), [("run-1.zip", [6, 3, 1, 1, 1]), ("crosscheck-1.zip", [6, 5, 1, 0, 0])]
)
def test_bundles_of_the_first_release_still_open(work, name, counts):
    """These files are never made again."""
    finished = work.vecrun("analyze", STORED / name, "--json", "-")
    assert finished.code == 0, finished
    assert list(json.loads(finished.stdout)["summary"].values()) == counts
    shutil.unpack_archive(STORED / name, work.path / "b")
    validate_bundle(work.path / "b")


def test_nothing_is_written_over_or_into_a_bundle(work, bundle, original):
    before = contents(bundle)
    project(work)
    assert "exists already" in work.vecrun("run", *RUN, "--out", "b").stderr
    assert work.vecrun("run", *RUN, "--out", "b", "--json", "b/summary.json").code == 1
    assert "would alter the bundle b" in work.vecrun("run", *RUN, "--out", "b/raw/new").stderr
    assert work.vecrun("analyze", original, "--json", "b/summary.json").code == 2
    assert contents(bundle) == before


def test_a_run_that_cannot_be_made_leaves_nothing(work):
    project(work, [VECTORS[0], VECTORS[0]])
    assert work.vecrun("run", *RUN, "--out", "out/b").code == 1
    assert list((work.path / "out").iterdir()) == []


@needs_posix
def test_a_run_under_way_has_no_folder_and_a_stopped_one_leaves_none(work):
    project(work, [{"id": "hang", "input": "hang", "expected": {}}])
    command = [BIN / "vecrun", "run", *RUN, "--out", "out/b"]
    with subprocess.Popen(command, cwd=work.path, env=environment()) as process:
        while process.poll() is None and not (work.path / "hanging").exists():
            time.sleep(0.01)
        assert not (work.path / "out/b").exists()
        process.send_signal(signal.SIGTERM)
    assert process.returncode == 128 + signal.SIGTERM
    assert list((work.path / "out").iterdir()) == []


@pytest.mark.parametrize(
    "flags",
    [
        ("--stream", "no-such-program"),
        ("--exec", f"'{sys.executable}' -Sc \"import os; os.write(1, bytes([255]))\""),
        ("--python", "adapter.py:double", "--only", "nothing"),
        ("--python", "adapter.py:double", "--fail-fast", "--jobs", "2"),
        ("--python", "adapter.py:double", "--shard", "2/2", "--only", "s/*r*"),
    ],
)
@pytest.mark.slow
def test_sealing_changes_no_result(work, flags):
    project(work)
    plain = work.run("s.json", *flags).report
    report = sealed(work, "b", "s.json", *flags).report
    for result in report["results"]:
        result.pop("raw", None)
    assert report == plain


def test_any_value_and_any_name_survive(work):
    work.write("echo.py", "def echo(value):\n    return value")
    work.write(
        "s.json",
        r"""{"format": "vecrun/1", "vectors": [
          {"id": "\ud800", "input": "\udfff\u0000\u2028", "expected": {"output": "other"}},
          {"id": "bytes", "input_hex": "00ff", "expected": {"output": "00ff"}},
          {"id": "long", "input": 0.12345678901234567890123, "expected": {"output": 1e400}},
          {"id": "null", "input": null, "expected": {"output": null}},
          {"id": "open", "input": [-0, 18446744073709551617, 1.2345678901234567e16]}]}""",
    )
    names = ["../up", "Lib", "lib"]
    tables = "".join(f'[implementations."{name}"]\npython = "echo.py:echo"\n' for name in names)
    work.write("vecrun.toml", f'[suites."a b:c"]\npath = "s.json"\n{tables}')
    plain = work.run("--reference", "lib").report
    report = sealed(work, "b", "--reference", "lib").report
    assert (report["task_id"], report["summary"]) == (plain["task_id"], plain["summary"])
    assert (report["summary"]["pass"], report["summary"]["fail"]) == (6, 4)
    assert len({folder.name.lower() for folder in (work.path / "b/raw").iterdir()}) == 3


def test_a_gap_expires_as_of_the_run(work):
    project(work, [VECTORS[0], VECTORS[1]])
    expires = str(datetime.date.today() + datetime.timedelta(2))
    work.write(
        "known-gaps.toml",
        f"""
        [[gap]]
        id = "G"
        reason = "Doubles"
        expires = {expires}
        vectors = ["s/wrong"]
        observed = {{ verdict = "valid", output = 4 }}
        """,
    )
    assert work.run(*RUN, "--out", "b").code == 2
    settings = work.path / "b/inputs/settings.json"
    today = json.loads(settings.read_text())["settings"]["today"]
    for file in (settings, work.path / "b/summary.json"):
        replace_in(file, expires, "2001-01-02")
    replace_in(settings, today, "2001-01-01")
    reseal(work.path / "b")
    assert work.vecrun("analyze", "b").code == 0


def test_many_batches_replay_in_order(work):
    vectors = [{"id": f"v{n}", "input": n, "expected": {"output": 2 * n}} for n in range(9000)]
    vectors[5000] = VECTORS[2]
    project(work, vectors)
    summary = sealed(work, "b", *RUN, "--jobs", "2").report["summary"]
    assert (summary["pass"], summary["fail"]) == (8999, 1)
