import codecs
import json
import textwrap

import pytest
import yaml

TRUSTED = """
    def answer(value):
        if value == "bad":
            raise ValueError
        if value == "crash":
            raise KeyError
        if value == "later":
            raise NotImplementedError
        return value
"""
CONFIG = """
    [implementations.t]
    python = "t.py:answer"
    rejects = ["ValueError"]
    unsupported = ["NotImplementedError"]
"""
AWKWARD = ["no", "0010", 'é😀\x85\u2028\0"\\', 1e22, 1e-7, -0.0, 10**30, None, {"<<": [], "a": {}}]


@pytest.fixture
def record(work):
    work.write("t.py", TRUSTED)
    work.write("vecrun.toml", CONFIG)
    return lambda *arguments: work.vecrun("record", *arguments, "--implementation", "t")


def expectations(work):
    return [vector.get("expected") for vector in json.loads(work.read("s.json"))["vectors"]]


@pytest.mark.parametrize("layout", [{"indent": 4}, {"indent": "\t"}, {}, {"separators": ",:"}])
def test_json_keeps_its_layout(work, record, layout):
    vectors = [{"id": "a", "input": {"k": ["é", "a, b:"]}}, {"id": "b", "input": "bad"}]
    suite = {"vectors": vectors, "format": "vecrun/1"}
    work.write("s.json", json.dumps(suite, **layout).encode())
    assert record("s.json").code == 0
    vectors[0]["expected"] = {"output": vectors[0]["input"]}
    vectors[1]["expected"] = {"verdict": "invalid"}
    assert work.read("s.json") == json.dumps(suite, **layout)


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (codecs.BOM_UTF16_BE, "utf-16-be")],
)
def test_json_lines_keep_encoding_line_ends_and_numbers(work, record, mark, encoding):
    text = '{"format": "vecrun/1"}\r\n\r\n{"id": "é", "input": 1.50%s }\r\n'
    text += '{"id":"b","input":1E2,"expected":{"output":1.0e2}}'
    file = work.write("s.jsonl", mark + (text % "").encode(encoding))
    assert record("s.jsonl", "--update").code == 0
    assert file.read_bytes() == mark + (text % ', "expected": {"output": 1.5}').encode(encoding)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_yaml_keeps_its_comments_and_anchors(work, record, newline):
    marked = """\
        =# é😀 comes first, so that characters are not bytes
        =format: vecrun/1
        =vectors:
        =  - id: a   # plain
        =    input: 1.50  # kept
        +    expected:
        +      output: 1.5
        =
        =  # between
        -  - {id: b, input: bad}
        +  - {id: b, input: bad, expected: {verdict: "invalid"}}
        =  - id: c
        =    input: |
        =      text
        +    expected:
        +      output: "text\\n"
        =  - id: d
        =    expected:
        =        # why
        -        output: 1 # after
        +        output: 2 # after
        =    input: 2
        =  - id: e
        =    input: 3
        -    expected: &four {output: 4}
        +    expected: {output: 3}
        =  - id: f
        =    input: 4
        -    expected: *four
        +    expected: {output: 4}
        =  - id: g
        +    expected:
        +      output: "end"
        =    input: >
        =      end"""
    lines = textwrap.dedent(marked).split("\n")
    before, after = (newline.join(n[1:] for n in lines if n[0] != drop).encode() for drop in "+-")
    file = work.write("s.yaml", before)
    done = record("s.yaml", "--update")
    assert done.code == 0, done
    assert file.read_bytes() == after


@pytest.mark.parametrize("scalars", ["", 'scalars = "text"'])
def test_values_reach_yaml_as_they_were_answered(work, scalars):
    work.write("t.py", f"def answer(_): return {AWKWARD!r}".encode())
    work.write("vecrun.toml", f'[suites.s]\npath = "s.yaml"\n{scalars}')
    work.write("s.yaml", "format: vecrun/1\nvectors:\n- id: a\n  input: x\n")
    done = work.vecrun("record", "--python", "t.py:answer")
    assert done.code == 0, done
    assert repr(yaml.safe_load(work.read("s.yaml"))["vectors"][0]["expected"]["output"]) == repr(
        AWKWARD
    )


def test_an_edit_that_would_change_another_vector_is_refused(work, record):
    text = "format: vecrun/1\nvectors:\n- &a\n  id: a\n  input: 1\n- {<<: *a, id: b, input: 2}\n"
    work.write("s.yaml", text)
    assert record("s.yaml", "--only", "s/a").code == 2
    assert work.read("s.yaml") == text


def test_only_update_rewrites_and_only_what_differs(work, record):
    written = [{"output": 0}, {"output_any_of": [1, 2]}, {"verdict": "valid"}, {"output": 0}]
    vectors = [{"id": str(n), "input": n + 1, "expected": e} for n, e in enumerate(written)]
    work.suite("s.json", vectors)
    gap = 'id = "G"\nreason = "r"\nvectors = ["s/3"]\nobserved = { verdict = "valid", output = 4 }'
    work.write("known-gaps.toml", f"[[gap]]\n{gap}")
    assert record("s.json").code == 0
    assert expectations(work) == written
    done = record("s.json", "--update")
    assert done.code == 0 and "/expected/output: 0 -> 1" in done.stdout, done
    assert expectations(work) == [{"output": 1}, *written[1:]]


def test_an_error_is_never_recorded(work, record):
    work.suite("s.json", [{"id": word, "input": word} for word in ("fine", "crash", "later")])
    done = record("s.json")
    assert done.code == 2 and "s/crash" in done.log and "KeyError" in done.log
    assert expectations(work) == [None] * 3
    assert record("s.json", "--partial").code == 0
    assert expectations(work) == [{"output": "fine"}, None, None]
    assert record("s.json", "--partial").code == 2


def test_a_stray_verdict_is_not_recorded(work):
    work.write("t.py", "def answer(_): return {'verdict': 'error'}")
    work.suite("s.json", [{"id": "a", "input": 1}])
    done = work.vecrun("record", "s.json", "--python", "t.py:answer", "--returns", "reply")
    assert (done.code, expectations(work)) == (2, [None])


def test_what_was_recorded_across_files_then_passes(work, record):
    work.suite("s/a.json", [{"id": "a", "inputs": {"x": "\ud800"}}])
    work.write("s/deep/b.jsonl", '{"id": "b", "inputs": {"based_on": "a", "y": 1e400}}\n')
    work.write("t.py", "def answer(value): return [value['x'], len(value)]")
    assert record("s").code == 0
    assert work.run("s").statuses == {"s/a": "pass", "s/b": "pass"}
    assert json.loads(work.read("s/deep/b.jsonl"))["expected"] == {"output": ["\ud800", 2]}


def test_it_needs_a_named_implementation_and_a_native_suite(work, record):
    work.suite("s.json", [{"id": "a", "input": 1}])
    assert work.vecrun("record", "s.json").code == 2
    assert record("s.json", "--only", "typo").code == 2
    work.write("p.json", [{"doc": {}, "patch": [], "expected": {}}])
    done = record("p.json", "--format", "json-patch-tests")
    assert done.code == 2 and "native" in done.stderr
