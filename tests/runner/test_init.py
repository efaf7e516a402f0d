import pytest
from support import needs


@pytest.mark.parametrize(
    ("language", "adapter"),
    [
        ("python", "adapter.py"),
        pytest.param("node", "adapter.mjs", marks=needs("node")),
        pytest.param("rust", "adapter/src/main.rs", marks=needs("cargo")),
        pytest.param("go", "adapter/main.go", marks=[needs("go"), pytest.mark.slow]),
        pytest.param("java", "adapter/Adapter.java", marks=[needs("javac"), pytest.mark.slow]),
        pytest.param("c", "adapter/main.c", marks=[needs("cc"), pytest.mark.slow]),
    ],
)
def test_a_starter_passes_its_vectors_and_fails_a_wrong_one(work, language, adapter):
    written = work.vecrun("init", "new folder", "--language", language)
    assert written.code == 0
    assert "cd 'new folder' && vecrun run" in written.stdout
    assert (work.path / "new folder" / adapter).is_file()
    run = work.run(cwd="new folder")
    assert (run.code, run.report["summary"]["pass"]) == (0, 6)

    rest = [None, True, -1.5e30, {"text": "1"}, [], '\\"\x00\u2028\U0001f600,:]}']
    vectors = [
        {"id": "nested", "inputs": {"rest": rest, "text": "443"}, "expected": {"output": 443}},
        {"id": "wrong", "inputs": {"text": "443"}, "expected": {"output": 444}},
        {"id": "no-text", "input": None, "expected": {"verdict": "invalid"}},
    ]
    work.suite("new folder/ports.json", vectors)
    statuses = work.run(cwd="new folder").statuses
    assert statuses == {"ports/nested": "pass", "ports/wrong": "fail", "ports/no-text": "fail"}


def test_the_default_is_python_here(work):
    assert work.vecrun("init").code == 0
    assert sorted(f.name for f in work.path.iterdir()) == [
        "adapter.py",
        "ports.json",
        "vecrun.toml",
    ]


@pytest.mark.parametrize(
    ("name", "text"), [("adapter.py", "mine"), ("pyproject.toml", "[tool.vecrun]\n")]
)
def test_nothing_is_written_over_what_is_there(work, name, text):
    work.write(name, text)
    refused = work.vecrun("init")
    assert refused.code == 1
    assert name in refused.stderr
    assert [file.name for file in work.path.iterdir()] == [name]
    assert work.read(name) == text


def test_a_failure_midway_leaves_nothing_behind(work):
    work.write("adapter", "a file, where a folder is needed")
    assert work.vecrun("init", "--language", "rust").code == 1
    assert [file.name for file in work.path.iterdir()] == ["adapter"]
