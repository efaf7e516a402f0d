"""Seeded properties of matching and of the protocol's decoder."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st
from vecrun.adapters.model import Answer, Fault, Unsupported
from vecrun.adapters.replies import decode_answers, decode_reply
from vecrun.base.limits import Limits
from vecrun.reporter.judge.matching import Matcher
from vecrun.vectors.rules import Rule, Tolerance

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)
texts = st.text(st.characters(), max_size=4)
leaves = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats(allow_nan=False, allow_infinity=False)
    | texts
)
values = st.recursive(
    leaves, lambda v: st.lists(v, max_size=3) | st.dictionaries(texts, v, max_size=3), max_leaves=8
)
EXACT = [[], *([Rule("", kind)] for kind in ("hex", "unordered", "strict-numbers", "toml-test"))]
LOOSE = [[Rule("/*", "ignore")], [Rule("", None, "t", Tolerance(1e-9, 1e-9))]]


def with_one_leaf_changed(value):
    if isinstance(value, dict) and value:
        for name, member in value.items():
            yield from (value | {name: changed} for changed in with_one_leaf_changed(member))
    elif isinstance(value, list) and value:
        for n, member in enumerate(value):
            yield from ([*value[:n], c, *value[n + 1 :]] for c in with_one_leaf_changed(member))
    elif isinstance(value, bool):
        yield from (not value, int(value))
    elif isinstance(value, int):
        yield from (value + 1, str(value), bool(value))
    elif isinstance(value, float):
        yield value / 2 if abs(value) > 1 else value + 1
    else:
        yield f"{value}?"


@seeded
@given(values)
def test_matching_is_reflexive(value):
    for rules in EXACT + LOOSE:
        assert Matcher(rules).mismatch([value], json.loads(json.dumps(value))) is None


@seeded
@given(values)
def test_matching_notices_any_one_changed_leaf(value):
    for changed in with_one_leaf_changed(value):
        assert all(Matcher(rules).mismatch([value], changed) for rules in EXACT)


names = st.sampled_from(["id", "verdict", "output", "error", "unsupported", "detail", "input"])
replies = st.dictionaries(names, values).map(
    lambda extra: json.dumps({"id": 1, "verdict": "valid"} | extra).encode()
)


@seeded
@given(replies, st.integers(0, 60), st.binary(max_size=2))
def test_any_line_is_an_observation_and_both_decoders_agree(reply, place, junk):
    for line in (reply, reply[:place] + junk + reply[place + 1 :], reply[:place]):
        _, observation = decode_reply(line, Limits())
        assert isinstance(observation, Answer | Fault | Unsupported)
        assert decode_answers([line], Limits()) in (None, [observation])
