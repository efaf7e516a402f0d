"""Whatever a file holds, the loader gives vectors or an error of its own."""

import contextlib
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from listing import configure, listed
from vecrun.runner import VecrunError

SEEDED = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=list(HealthCheck),
)
NATIVE = {
    "format": "vecrun/1",
    "vectors": [
        {"id": "a", "inputs": {"x": [1, {"y": 2.5}], "s": "t"}, "expected": {"output": 1}},
        {
            "id": "b",
            "inputs": {"based_on": "a", "submission_index": 2},
            "given": ["a"],
            "patch": [
                {"op": "move", "from": "/x/0", "path": "/z"},
                {"op": "replace", "path": "/x/0/y", "value": 1},
                {"op": "remove", "path": "/s"},
            ],
        },
    ],
}
ENVELOPE = {
    "format": "vecrun/1",
    "profile": "envelope",
    "vectors": [
        {
            "id": "a",
            "id_hex": "01",
            "sig_hex": "02",
            "known_keys": [],
            "inputs": {"type": "birth", "from": "f", "nonce": "n", "payload": {"child": "c"}},
        },
        {"id": "b", "inputs": {"based_on": "a", "submission_index": 2}, "given": ["a"]},
    ],
}
GROUPED = {
    "numberOfTests": 1,
    "testGroups": [
        {"type": "AeadTest", "tests": [{"tcId": 1, "msg": "", "flags": ["F"], "result": "valid"}]}
    ],
}
MAPPING = "id = 'case.a'\ninput = { a = 'case.a' }\nexpect = [{ output = 'case.b' }]"
SAMPLES = {
    "s.json": (json.dumps(NATIVE, indent=1), ""),
    "s.jsonl": ("\n".join(map(json.dumps, NATIVE["vectors"])), ""),
    "s.yaml": (
        "format: vecrun/1\nvectors:\n- &v {id: a, input: [1.5, 'x']}\n- {<<: *v, id: b}",
        "",
    ),
    "m.yaml": (
        '- a: !!int 1\n  b: |\n    text\n- {a: "\\u00e9", b: ~}',
        f"format = 'yaml'\n{MAPPING}",
    ),
    "m.jsonl": ('{"a": 1, "b": 2}\n{"a": "x", "b": []}', f"format = 'json'\n{MAPPING}"),
    "m.csv": ('title\na,b\n1,"x, y"\n2,\n', f"format = 'csv'\n{MAPPING}"),
    "m.rsp": ("[L = 1]\nK = 0\n\na = 1\nb = 2\nFAIL\n\na = 3\nb =\n", f"format = 'rsp'\n{MAPPING}"),
    "m.bin": ('{"a": 1}', "format = 'files'\ninput = '[case.text, case.json, case]'"),
}
PIECES = [
    *(bytes([byte]) for byte in b"\0\xff\r\n\t \"'[]{},:;=#*&!|-\\"),
    *(b"\xff\xfe", b"\xef\xbb\xbf", b"\\ud800", b"1e999999999999999999999", b"!!float ", b"---\n"),
]
edits = st.tuples(
    st.integers(0, 999), st.integers(0, 6), st.sampled_from(PIECES) | st.binary(max_size=3)
)
words = st.sampled_from(["", "a", "b", "/", "/x", "/x/-", "/s/0", "$key", "copy", "id", "\ud800"])
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | words,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner, max_size=2),
    max_leaves=3,
)


def load(work):
    with contextlib.suppress(VecrunError):
        assert listed(work).vectors


@pytest.mark.parametrize("name", SAMPLES)
@SEEDED
@given(changes=st.lists(edits, min_size=1, max_size=3))
def test_damaged_bytes(work, name, changes):
    text, keys = SAMPLES[name]
    data = text.encode()
    for position, length, piece in changes:
        start = position % (len(data) + 1)
        data = data[:start] + piece + data[start + length :]
    configure(work, name, data, keys)
    load(work)


def places(value):
    steps = (
        range(len(value)) if isinstance(value, list) else value if isinstance(value, dict) else ()
    )
    for step in steps:
        yield value, step
        yield from places(value[step])


@pytest.mark.parametrize(
    ("sound", "keys"), [(NATIVE, ""), (ENVELOPE, ""), (GROUPED, "format = 'wycheproof'")]
)
@SEEDED
@given(place=st.integers(0, 999), value=values)
def test_any_value_in_any_place(work, sound, keys, place, value):
    document = json.loads(json.dumps(sound))
    every = list(places(document))
    parent, step = every[place % len(every)]
    parent[step] = value
    configure(work, "s.json", document, keys)
    load(work)
