"""A `.gz` file stands for the file that it holds."""

import gzip
import json

import pytest
from bundles import contents, sealed
from listing import configure, listed, refusal
from origins import doubling
from pinned_suites import cases_in
from pinned_suites import configure as configure_source
from support import needs, needs_posix

MAPPED = "input = 'case.x'\nexpect = [{ output = 'case.y' }]"
NATIVE = (
    '{"format": "vecrun/1", "vectors": [{"id": "a", "input": "1", "expected": {"output": "2"}}]}'
)
PACKED = gzip.compress(NATIVE.encode())


def pack(work, name, text):
    return work.write(f"{name}.gz", gzip.compress(text.encode() if type(text) is str else text))


def suite(work, path, keys=""):
    work.write("vecrun.toml", f"[suites.s]\npath = '{path}'\n{keys}")


@pytest.mark.parametrize(
    ("name", "text", "keys"),
    [
        ("t.json", NATIVE.encode("utf-16"), ""),
        ("t.jsonl", '{"id": "a", "input": "1", "expected": {"output": "2"}}\n', ""),
        ("t.yaml", "format: vecrun/1\nvectors: [{id: a, input: '1', expected: {output: '2'}}]", ""),
        ("t.ndjson", '{"x": "1", "y": "2"}\n', f"format = 'json'\n{MAPPED}"),
        ("t.yml", "- {x: '1', y: '2'}", f"format = 'yaml'\n{MAPPED}"),
        ("t.toml", "[a]\nx = '1'\ny = '2'", f"format = 'toml'\n{MAPPED}"),
        ("t.csv", "\ufeffx;y\r\n1;2\r\n", f"format = 'csv'\n{MAPPED}"),
        ("t.rsp", "x = 1\ny = 2\n", f"format = 'rsp'\n{MAPPED}"),
        ("t.txt", "1 2", f"format = 'text'\nrecord = '(?P<x>.) (?P<y>.)'\n{MAPPED}"),
        (
            "t.xml",
            '<r><t x="1" y="2"/></r>',
            """format = 'xml'\ninput = 'case."@x"'\nexpect = [{ output = 'case."@y"' }]""",
        ),
        ("t.in", "1", """format = 'files'\ninput = 'case.text'\nexpect = [{ output = "'2'" }]"""),
    ],
)
def test_every_reader_takes_one_however_it_is_named(work, name, text, keys):
    pack(work, f"v/{name}", text)
    for path in ("v", f"v/{name}.gz", f"v/{name}", f"v/*{name[1:]}", "v/*.gz"):
        suite(work, path, keys)
        found = listed(work)
        assert found.each("input") == {"t/0/0" if keys else "a": "1"}, path
        assert [each["output"] for each in found.each("expected").values()] == ["2"]
        assert not found.doubts


def test_files_that_belong_to_a_record_can_be_compressed(work):
    for name, text in {"a.in": "A", "a.out": "1", "b.in": "B", "b.out": "2", "x.txt": "X"}.items():
        pack(work, f"v/{name}", text)
    pack(work, "v/more/k.json", "3")
    pack(work, "v/spare.log", "")
    keys = """
        format = "files"
        include = "*.in"
        exclude = "b.in"
        settled = "file:*.log"
        pair = "{stem}.out"
        input = "[case.name, case.bytes, load('x.txt').bytes, keys(load_all('more/*.json'))]"
        expect = [{ output = "[pair.json, load('more/k.json.gz').json]" }]
    """
    suite(work, "v", keys)
    found = listed(work)
    assert found.each("input") == {"a/0/0": ["a.in", "41", "58", ["more/k.json"]]}
    assert (found.vectors["a/0/0"]["expected"]["output"], found.doubts) == ([1, 3], [])
    pack(work, "v/c.out", "4")
    assert listed(work).doubts == ["file:*.gz"]


def test_a_preset_finds_and_lists_its_files_by_their_inner_names(work):
    pack(work, "tests/files-toml-1.0.0", "valid/a.toml\nvalid/a.json\n")
    pack(work, "tests/valid/a.toml", "a=1")
    pack(work, "tests/valid/a.json", "{}")
    pack(work, "tests/valid/newer.toml", "b=1")
    found = listed(work, "tests", "--format", "toml-test")
    assert (found.each("input_hex"), found.doubts) == ({"valid/a": b"a=1".hex()}, [])


@pytest.mark.parametrize("keys", ["include = '*.gz'", ""])
def test_a_decoder_gets_the_compressed_bytes(work, keys):
    work.write("v/good.txt.gz", PACKED)
    work.write("v/good.txt", NATIVE)
    work.write("v/cut.gz", PACKED[:20])
    rules = "[{ when = 'pair == null', verdict = 'invalid' }, { output = 'pair.text' }]"
    suite(work, "v", f"format='files'\npair='{{stem}}'\ninput='case.bytes'\nexpect={rules}\n{keys}")
    found = listed(work)
    assert found.each("input_hex") == {"cut/0/0": PACKED[:20].hex(), "good.txt/0/0": PACKED.hex()}
    assert found.vectors["cut/0/0"]["expected"] == {"verdict": "invalid"}


@pytest.mark.parametrize(
    "data",
    [b"", NATIVE.encode(), PACKED[:-9], PACKED[:-8] + bytes(8), PACKED + b"x", PACKED[:12] * 9],
    ids=["empty", "plain", "cut", "checksum", "trailing", "garbled"],
)
def test_a_damaged_one_is_refused(work, data):
    work.suite("v/a.json", [{"id": "b", "input": 1}])
    work.write("v/b.json.gz", data)
    assert "v/b.json.gz: cannot be decompressed" in refusal(work, "v").replace("\\", "/")


def test_decompression_stops_at_the_limit(work):
    # The damage at the end is never reached.
    configure(
        work, "t.json.gz", gzip.compress(b" " * 2**20) * 3 + b"x", "[limits]\nfile_bytes=9999"
    )
    assert "the decompressed size is past the limit (file_bytes = 9999)" in refusal(work)


def test_a_vector_is_held_to_its_limit_by_its_decompressed_size(work):
    pack(work, "t.json", NATIVE.replace('"1"', f'"{"1" * 5000}"'))
    suite(work, "t.json.gz", "[limits]\nvector_bytes = 1000")
    assert "vector_bytes = 1000" in refusal(work)


def test_a_long_file_of_several_members_is_read_to_its_end(work):
    line = json.dumps({"x": "a" * 2**20, "y": 1}).encode() + b"\n"
    data = gzip.compress(line, 1) * 33 + gzip.compress(b'{"x": "z", "y": 1}')
    configure(work, "t.jsonl.gz", data, "format = 'json'\ninput = '[length(case.x), case.y]'")
    assert listed(work).inputs == [[2**20, 1]] * 33 + [[1, 1]]


def test_a_bundle_holds_the_file_as_it_is_and_ids_lack_its_ending(work):
    work.write("t.json.gz", PACKED)
    work.write("f.py", "def f(x): return '2'")
    assert sealed(work, "b", "t.json.gz", "--python", "f.py:f").statuses == {"t/a": "pass"}
    assert contents(work.path / "b")["inputs/sources/t/t.json.gz"] == PACKED


def test_record_and_regenerate_leave_it_compressed(work):
    file = pack(work, "v/t.json", '{"format": "vecrun/1", "vectors": [{"id": "a", "input": "1"}]}')
    work.write("f.py", "def f(x): return '2'")
    work.write("g.py", f"import sys; open(sys.argv[1] + '/t.json.gz', 'wb').write({PACKED!r})")
    suite(work, "v", "generate = ['{python}', 'g.py', '{out}']")
    assert work.vecrun("regenerate").code == 0
    assert file.read_bytes() == PACKED
    assert work.vecrun("regenerate", "--check").code == 0
    pack(work, "v/t.json", '{"format": "vecrun/1", "vectors": [{"id": "a", "input": "1"}]}')
    suite(work, "v", "[implementations.f]\npython = 'f.py:f'")
    assert work.vecrun("record", "--implementation", "f").code == 0
    assert json.loads(gzip.decompress(file.read_bytes())) == json.loads(NATIVE)
    assert work.vecrun("export", "--out", "out.json.gz").code == 2


@needs("git")
@needs_posix
def test_a_download_can_be_one(work, server):
    configure_source(work, server.offer("v.json.gz", gzip.compress(doubling(1).encode())), "")
    assert [case.id for case in cases_in(work)] == ["s/n1"]


@pytest.mark.parametrize(
    "keys", ["'files'\ninput='case.text'", "'files'\ninput='case.json'", "'csv'"]
)
def test_a_binary_file_is_pointed_to_its_bytes(work, keys):
    configure(work, "t.bin", b"\x89PNG\r\n\x1a\n\0\0", f"format = {keys}")
    message = refusal(work)
    assert "case.bytes" in message
    assert "save the file" not in message
