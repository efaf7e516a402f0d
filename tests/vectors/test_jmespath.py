"""Expressions are held to JMESPath's own compliance tests."""

import json

import pytest
from support import SUITES, needs_suites
from vecrun.base.errors import VecrunError
from vecrun.base.values import ABSENT, same
from vecrun.vectors.mapping.expressions import Expression, Language

# JMESPath gives null for these, where the manual promises an error.
REFUSED = {
    "emptylist < one",
    "emptylist < boolvalue",
    "one < boolvalue",
    "to_number('notanumber')",
    "array[].to_number(@)",
    "sum(array[].to_number(@))",
}


@needs_suites
@pytest.mark.filterwarnings("ignore:deprecated string literal")
def test_each_expression_gives_its_result_or_an_error():
    files = (SUITES / "jmespath/tests").glob("*.json")
    groups = [group for file in files for group in json.loads(file.read_bytes())]
    cases = [(group["given"], case) for group in groups for case in group["cases"]]
    refused = set()
    for data, case in cases:
        try:
            found = Expression(case["expression"], None, Language.plain()).evaluate(data)
        except VecrunError:
            refused |= set() if "error" in case else {case["expression"]}
        else:
            assert "error" not in case, case
            assert "bench" in case or same(None if found is ABSENT else found, case["result"]), case
    assert (len(cases), refused) == (908, REFUSED)
