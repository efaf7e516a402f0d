import pytest
from listing import configure, listed, refusal


def native(*vectors):
    return {"format": "vecrun/1", "vectors": list(vectors)}


def nested(levels):
    return '{"format": "vecrun/1", "vectors": [{"id": "a", "input": %s}]}' % (
        "[" * levels + "]" * levels
    )


def aliases(levels):
    rows = ["- {id: a0, input: &a0 [x, x]}"]
    rows += [f"- {{id: a{n}, input: &a{n} [*a{n - 1}, *a{n - 1}]}}" for n in range(1, levels)]
    return "format: vecrun/1\nvectors:\n" + "\n".join(rows)


def copies(times):
    patch = [{"op": "copy", "from": "", "path": f"/{n}"} for n in range(times)]
    return native({"id": "a", "inputs": {"x": "x" * 100}, "patch": patch})


LARGE = native({"id": "a", "input": "x" * 1000})
CHAIN = [{"id": f"v{n}", "inputs": {"based_on": f"v{n - 1}"} if n else {}} for n in range(20)]


@pytest.mark.parametrize(
    ("name", "content", "limit", "low"),
    [
        ("s.json", LARGE, "file_bytes", 500),
        ("s.json", LARGE, "vector_bytes", 500),
        ("s.json", nested(20), "nesting", 10),
        ("s.yaml", nested(20), "nesting", 10),
        ("s.yaml", aliases(8), "yaml_nodes", 100),
        ("s.yaml", aliases(8), "vector_bytes", 1000),
        ("s.json", native(*CHAIN), "chain", 10),
        ("s.json", native({"id": "a", "inputs": {"submission_index": 20}}), "submissions", 10),
        ("s.json", copies(8), "vector_bytes", 5000),
    ],
    ids=range(9),
)
def test_a_limit_refuses_and_can_be_raised(work, name, content, limit, low):
    configure(work, name, content, f"[limits]\n{limit} = {low}")
    assert f"past the limit ({limit} = {low})" in refusal(work)
    configure(work, name, content, f"[limits]\n{limit} = {low * 100}")
    assert listed(work).vectors


@pytest.mark.parametrize(
    ("name", "content", "limit"),
    [
        ("s.json", nested(200_000), "nesting"),
        ("s.yaml", nested(700), "nesting"),
        ("s.yaml", aliases(60), "yaml_nodes"),
        ("s.json", copies(60), "vector_bytes"),
        ("s.json", native({"id": "a", "inputs": {"submission_index": 10**30}}), "submissions"),
        (
            "s.json",
            native({"id": "a", "inputs": {"x": "x" * 10_000, "submission_index": 99_999}}),
            "vector_bytes",
        ),
    ],
    ids=range(6),
)
def test_the_defaults_stop_a_small_file_that_expands_without_end(work, name, content, limit):
    work.write(name, content)
    done = work.vecrun("list", name)
    assert (done.code, done.stdout) == (1, "")
    assert f"raise {limit} under [limits]" in done.stderr


@pytest.mark.parametrize("padding", [0, 5 << 20], ids=["short", "long"])
def test_the_highest_nesting_limit_is_met_before_the_stack_ends(work, padding):
    configure(work, "s.json", nested(200_000) + " " * padding, "[limits]\nnesting = 5000")
    done = work.vecrun("list")
    assert done.code == 1, done
    assert "s.json: the nesting is past the limit (nesting = 5000)" in done.stderr


def test_brackets_in_a_text_are_no_nesting(work):
    vector = {"id": "a", "input": '"[' * 20_000}
    configure(work, "s.json", native(vector), "[limits]\nnesting = 5000")
    assert listed(work).inputs == [vector["input"]]


def test_a_report_that_is_nested_without_end_is_refused(work):
    work.write("r.json", nested(200_000))
    done = work.vecrun("merge", "r.json")
    assert done.code == 1, done
    assert "r.json: the nesting is past the limit" in done.stderr
