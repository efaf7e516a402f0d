"""A long JSON file is read in parts, and gives what it gives when it is read whole."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from listing import configure, listed
from support import Workspace
from vecrun.base import json_places
from vecrun.base.json_places import LineFinder, all_lines
from vecrun.base.values import children
from vecrun.runner import VecrunError
from vecrun.vectors import native
from vecrun.vectors.readers import json_values

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)


TRICKY = st.text('[]{}":,\\a1\n', max_size=4)


documents = st.recursive(
    st.none() | st.integers(0, 11) | TRICKY,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TRICKY, inner, max_size=3),
)


@seeded
@given(documents, st.sampled_from([None, 0, 2]), st.sampled_from([": ", " :\n"]))
def test_finding_lines_level_by_level(document, indent, colon):
    data = b"\n " + json.dumps(document, indent=indent, separators=(",", colon)).encode()
    value = json.loads(data)
    lines, find, waiting = all_lines(data, value, []), LineFinder(data, value, []), [value]
    for node in waiting:
        assert find(node) == lines.get(id(node))
        waiting += (child for _, child in children(node))


def outcome(work, *arguments):
    try:
        return listed(work, *arguments)
    except VecrunError as error:
        return str(error)


def read_in_parts(patch):
    patch.setattr(json_values, "LONG_FILE_BYTES", 0)
    patch.setattr(json_values, "BATCH", 2)
    patch.setattr(native, "BATCH", 2)
    patch.setattr(json_places, "_BLOCK", 16)


PIECES = [
    '{"id": "a", "input": 1}',
    '{"id": "b",\n "inputs": {"x": [{}, "]"]}, "expected": {"output": 1.10}}',
    '{"id": "c", "inputs": {"based_on": "b"}}',
    '{"id": "d", "input": -0}',
    '{"id": "e", "input": 1, "input": 2}',
    '{"id": "f", "input": "\\ud800"}',
    '{"id": "g", "input": ' + "[" * 598 + "]" * 598 + "}",
    '{"id": "h", "inptu": 1}',
    '{"id": "i", "input": 1,}',
    '{"id": "j", "input": 1, "expected": {"verdict": "valid"}, "tags": []}',
    '{"id": "k", "input": 1, "expected": {"verdict": "no", "verdict": "valid"}}',
    '{"id": "l", "input": 1, "expected": {"output": 1, "output": 2}}',
    '{"id": "m", "input": 1, "expected": {"verdict": "valid"}}',
    "[7]",
]


AROUND = ['"version": "2"', '"vectors": []', '"vectors": [{"id": "a", "input": 1}]', '"x": 1']


@seeded
@given(
    st.lists(st.sampled_from(PIECES), max_size=4),
    st.lists(st.sampled_from(AROUND), max_size=1),
    st.data(),
)
def test_reading_a_long_file_in_parts(tmp_path_factory, pieces, around, data):
    members = ['"format": "vecrun/1"', '"vectors": [\n{}]'.format(",\n".join(pieces)), *around]
    work = Workspace(tmp_path_factory.mktemp("quick"))
    work.write("s.json", "{" + ",\n".join(data.draw(st.permutations(members))) + "}")

    whole = outcome(work, "s.json")
    with pytest.MonkeyPatch.context() as patch:
        read_in_parts(patch)
        in_parts = outcome(work, "s.json")
    # Of two faults, either may be found first.
    has_faults = isinstance(whole, str) and isinstance(in_parts, str)
    assert in_parts == whole or (has_faults and len(pieces + around) > 1)


RECORDS = [
    *['{"name": "a", "in": 1, "out": 2}', '{"name": "b",\n "in": [{}, "]"], "out": 1.10}'] * 4,
    '{"name": "c", "in": -0, "out": "\\ud800"}',
    '{"name": "d", "in": 1, "in": 2, "out": 2}',
    '{"name": "e", "in": 1, "out": 2, "note": {"x": 1, "x": 2}}',
    '{"name": "f", "in": 1, "out": 2, "more": [{"name": "g", "in": 1, "out": 3}]}',
    '{"name": "h", "in": 1, "ot": 2}',
    '{"nme": "i", "in": 1, "out": 2}',
    '{"name": "j", "in": ' + "[" * 598 + "]" * 598 + ', "out": 2}',
]
BESIDE = ['"version": 2', '"tests": []', '"test": [{"name": "k", "in": 1, "out": 2}]']
MAPPING = """
    format = "json"
    id = "case.name"
    input = { x = "case.in", at = "index" }
    expect = [{ output = "case.out" }]
"""


@seeded
@given(st.lists(st.sampled_from(RECORDS), max_size=5), st.sampled_from([None, "", *BESIDE]))
def test_mapping_a_long_file_in_parts(tmp_path_factory, records, beside):
    text, keys = " [\n{}]".format(" ,\n".join(records)), MAPPING
    if beside is not None:
        text, keys = (
            f'{{{beside and beside + ","}\n"tests":{text}}}',
            MAPPING + '    cases = "tests"',
        )
    work = Workspace(tmp_path_factory.mktemp("long"))
    configure(work, "s.json", text, keys)
    with pytest.MonkeyPatch.context() as patch:
        whole = outcome(work)
        read_in_parts(patch)
        in_parts = outcome(work)
    if isinstance(whole, str):
        assert in_parts == whole
    else:
        assert (in_parts.vectors, sorted(in_parts.doubts)) == (whole.vectors, sorted(whole.doubts))


def test_a_plain_long_file_is_never_parsed_whole(work, monkeypatch):
    text = "[{}]".format(",\n".join(RECORDS[:5])).replace('"in": 1', '"in": "test-0, "')
    configure(work, "s.json", text, MAPPING)
    read_in_parts(monkeypatch)
    monkeypatch.delattr(json_values.JsonReader, "document")
    assert listed(work).each("line") == {"a": 1, "b": 2, "a#2": 4, "b#2": 5, "a#3": 7}


@pytest.mark.parametrize(
    "spelling", ["file.v", "@.file.v", "get(@, 'file').v", "@ | file.v", "*.v | [0]"]
)
def test_a_long_file_is_there_for_an_expression_that_reads_it(work, monkeypatch, spelling):
    keys = f'format = "json"\ncases = "tests"\ninput = "[{spelling}]"'
    configure(work, "s.json", {"v": 7, "tests": [{"in": 1}]}, keys)
    read_in_parts(monkeypatch)
    assert listed(work).inputs == [[7]]


def test_the_name_of_a_long_files_list_is_not_that_of_a_field(work, monkeypatch):
    keys = 'format = "json"\ncases = "tests"\ninput = "case.in"\ndescription = "case.test"'
    records = [{"in": 1, "test": "a"}, {"in": 2, "tests": 3}]
    configure(work, "s.json", {"tests": records}, keys)
    read_in_parts(monkeypatch)
    assert listed(work).doubts == ["field:tests"]


def test_a_long_native_file_under_another_formats_name_is_refused(work, monkeypatch):
    work.suite("s.csv", [{"id": "a", "input": 1}])
    read_in_parts(monkeypatch)
    assert 'set format = "csv"' in outcome(work, "s.csv")
