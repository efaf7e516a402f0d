import ast
import json

import pytest
from support import needs

HOSTILE = "-x %s \\n ' \" $(touch owned) `id` ##[error] \n::error::\x00\x1b[31m é \U0001f600 \ud800"
ADAPTER = """
    import json, os, sys

    def echo(value, **more):
        print("a word from the library", file=sys.stderr)
        return [value.hex() if isinstance(value, bytes) else value, more, os.environ["FLAVOUR"]]

    class Keywords:
        def echo(a, given):
            return [a, given]

    if __name__ == "__main__" and sys.argv[1] == "stream":
        print('{"vecrun": 1}', flush=True)
        for line in sys.stdin:
            request = json.loads(line)
            reply = {"id": request["id"], "verdict": "valid", "output": echo(request["input"])}
            print(json.dumps(reply), flush=True)
    elif __name__ == "__main__":
        files = [open(word.partition("=")[2], "rb") for word in sys.argv[2:]] or [sys.stdin.buffer]
        print(json.dumps([[file.read().hex() for file in files], os.environ["FLAVOUR"]]))
"""
FLAVOUR = "it's\né"


def project(work, implementation, *vectors):
    work.write("my lib/adapter.py", ADAPTER)
    work.suite("s.json", [{"expected": {"output": 0}} | vector for vector in vectors])
    config = f"""
        [suites.s]
        path = "s.json"
        [implementations.mine]
        cwd = "my lib"
        env = {{ FLAVOUR = {json.dumps(FLAVOUR)} }}
    """
    work.write("vecrun.toml", f"{config}{implementation}\n")


def replayed(work, *arguments, heading="replay it without vecrun:", typed=""):
    """The last line that the printed command prints, in a shell in another folder."""
    explained = work.vecrun("explain", *arguments, env={"TMPDIR": str(work.path)})
    assert explained.code == 0, explained
    assert not any(text in explained.stdout for text in ("##[", "\n::", "\x1b", "\x00"))
    lines = explained.stdout.split("\n")
    command = lines[lines.index(heading) + 1]
    assert "bin/vecrun" not in command and "worker" not in command
    work.write("elsewhere/replay.sh", f"echo {typed} | {command}".encode())
    shell = work.command("sh", "replay.sh", cwd="elsewhere", env={"TMPDIR": str(work.path)})
    assert shell.code == 0, shell
    assert not list(work.path.rglob("owned"))
    return shell.stdout.splitlines()[-1]


@needs("sh")
@pytest.mark.parametrize("text", [HOSTILE, HOSTILE * 4000], ids=["inline", "long"])
class TestReplay:
    def test_python(self, work, text):
        project(work, 'python = "my lib/adapter.py:echo"', {"id": "a", "input": text})
        assert ast.literal_eval(replayed(work, "s/a")) == [text, {}, FLAVOUR]

    def test_stream(self, work, text):
        project(work, 'stream = ["python", "adapter.py", "stream"]', {"id": "a", "input": text})
        assert json.loads(replayed(work, "s/a"))["output"] == [text, {}, FLAVOUR]

    def test_exec(self, work, text):
        project(work, 'exec = ["python", "adapter.py", "exec"]', {"id": "a", "input": text})
        sent = text.encode(errors="surrogatepass").hex()
        assert json.loads(replayed(work, "s/a")) == [[sent], FLAVOUR]


@needs("sh")
@pytest.mark.parametrize("flags", [[], ["--save", "kept here"]])
def test_replay_with_files_for_input_and_given(work, flags):
    every_byte = bytes(range(256)).hex()
    command = 'exec = ["python", "adapter.py", "exec", "in={input}", "seen={given}"]'
    vectors = {"id": "a", "input": 1}, {"id": "b", "input_hex": every_byte, "given": ["a"]}
    project(work, command, *vectors)
    assert json.loads(replayed(work, "s/b", *flags))[0] == [every_byte, b"[1]".hex()]
    assert (work.path / "kept here" / "input").exists() == bool(flags)


@needs("sh")
def test_replay_of_bytes_and_of_keywords(work):
    project(work, 'python = "adapter:echo"', {"id": "a", "input_hex": "00ff"})
    assert ast.literal_eval(replayed(work, "s/a"))[0] == "00ff"
    vectors = {"id": "a", "inputs": {"a": 1}}, {"id": "b", "inputs": {"a": 2}, "given": ["a"]}
    project(work, 'python = "my lib/adapter.py:Keywords.echo"\nspread = true', *vectors)
    stepped = replayed(work, "s/b", heading="step through it:", typed="continue")
    assert stepped == "(Pdb) [2, [{'a': 1}]]"


def test_the_whole_story_of_a_vector(work):
    project(work, 'python = "adapter:echo"')
    vectors = """\
        {"format": "vecrun/1", "vectors": [
         {"id": "root", "inputs": {"a": 1, "b": 1}, "expected": {}},
         {"id": "middle", "inputs": {"based_on": "root", "a": 2}, "expected": {}},
         {"id": "leaf*", "inputs": {"based_on": "middle"}, "expected": {"verdict": "invalid"}}]}
    """
    work.write("s.json", vectors)
    gap = """
        [[gap]]
        id = "LAX"
        reason = "Accepts anything"
        link = "https://example.org/1"
        patterns = ["s/*"]
        observed = { verdict = "valid" }
    """
    work.write("known-gaps.toml", gap)
    story = " ".join(work.vecrun("explain", "leaf*").stdout.split())
    for part in (
        "vector s/leaf* file: s.json, line 4",
        "based_on: s/middle (s.json, line 3) s/root (s.json, line 2)",
        "implementation mine: known_interop_gap",
        'request: {"id":1,"suite":"s","input":{"a":2,"b":1}}',
        'reply: {"id":1,"verdict":"valid","output":[{"a":2,"b":1}',
        "stderr: | a word from the library",
        "LAX applies: Accepts anything",
        "https://example.org/1",
    ):
        assert part in story
    assert "LAX is stale" in work.vecrun("explain", "s/root").stdout


def test_a_skipped_vector_has_a_reason_and_no_request(work):
    project(work, 'python = "adapter:echo"', {"id": "a", "input": 1, "skip": "under review"})
    story = work.vecrun("explain", "s/a").stdout
    assert "under review" in story
    assert "request" not in story


def test_what_cannot_be_explained_exits_1(work):
    project(work, 'stream = ["./nowhere"]', {"id": "first", "input": 1})
    unknown = work.vecrun("explain", "s/frist")
    assert (unknown.code, 'did you mean "s/first"' in unknown.stderr) == (1, True)
    assert 'it is part of "s/first"' in work.vecrun("explain", "ir").stderr
    broken = work.vecrun("explain", "s/first")
    assert (broken.code, "cannot start" in broken.stderr) == (1, True)
