"""Every check bites: a changed verdict or output fails, whatever the suite and the config say.

The match rules come from `COMPARATORS`, so a new one is tried without an edit here. A new form of
expectation, or a new key of an implementation, fails a test here until it is given a sample.
"""

import json
import random

import tomlkit
from vecrun.adapters.kinds import KINDS
from vecrun.reporter.judge.comparators import COMPARATORS
from vecrun.vectors.model import Expected

ADAPTER = """
    import json, sys

    def reply(answer):
        return answer

    def spread(**answer):
        return answer

    def output(answer):
        if answer["verdict"] != "valid":
            raise {"invalid": ValueError, "late": KeyError}.get(answer["verdict"], OSError)
        return answer.get("output")

    def boolean(answer):
        return {"valid": True, "invalid": False}[answer["verdict"]]

    if __name__ == "__main__":
        print(json.dumps({"vecrun": 1, "verdicts": ["late", "early", "success"]}), flush=True)
        for request in map(json.loads, sys.stdin):
            print(json.dumps(request["input"] | {"id": request["id"]}), flush=True)
"""
COMMAND = """
    read -r answer
    case $answer in
      *'"valid","output":'*) output=${answer#*'"output":'}; printf %s "${output%?}" ;;
      *'"valid"'*) ;;
      *'"invalid"'*) exit "$1" ;;
      *) exit 3 ;;
    esac
"""
SERVICE = """
    import json, sys
    from http.server import BaseHTTPRequestHandler, HTTPServer

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            answer = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            statuses = {"valid": 200, "invalid": int(self.headers.get("Rejection", 400))}
            self.send_response(statuses.get(answer["verdict"], 500))
            self.end_headers()
            self.wfile.write(json.dumps(answer.get("output")).encode())

    HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
"""
SERVED = {"http": "http://127.0.0.1:{port}/", "serve": ["python", "service.py", "{port}"]}
REPLY = {"python": "a.py:reply", "returns": "reply"}
IMPLEMENTATIONS = {
    "reply": REPLY,
    "spread": REPLY | {"python": "a.py:spread", "spread": True},
    "ignoring": REPLY | {"codes": "ignore"},
    "declaring": REPLY | {"verdicts": ["late", "early", "valid", "success", "decoded"]},
    "declaring-codes": REPLY | {"verdicts": ["late", "early"], "codes": "ignore"},
    "lenient": REPLY | {"features": ["f"], "may_skip": ["*"], "optional": True},
    "output": {"python": "a.py:output", "rejects": ["ValueError"], "unsupported": ["EOFError"]},
    "table": {"python": "a.py:output", "rejects": {"ValueError": "invalid", "KeyError": "late"}},
    "bool": {"python": "a.py:boolean", "returns": "bool", "codes": "ignore"},
    "stream": {"stream": ["python", "a.py"]},
    "operating": {"stream": ["python", "a.py"], "operations": ["other"]},
    "exec": {"exec": ["sh", "a.sh", "1"], "reject_codes": [1], "codes": "ignore"},
    "text": {"exec": ["sh", "a.sh", "65"], "stdout": "text", "reject_codes": [65]},
    "hex": {"exec": ["sh", "a.sh", "1"], "stdout": "hex", "reject_codes": [1], "crash_pattern": ""},
    "http": SERVED | {"codes": "ignore"},
    "409": SERVED | {"response": "text", "reject_statuses": [409], "headers": {"Rejection": "409"}},
}
NO_PART_IN_JUDGING = {
    "mutant_of",
    "suites",
    "timeout",
    "start_timeout",
    "cwd",
    "env",
    "pass_env",
    "version",
}
NO_PART_IN_JUDGING |= {"mutant_of", "interpreter"}

ACCEPTING, REJECTING = ["valid", "Valid", "success", "decoded"], ["invalid", "late", "early"]
# Each form of expectation, with the verdicts and the outputs that meet it.
FORMS = [
    ({}, ["valid"], None),
    ({"output": 7}, ["valid"], [7]),
    ({"output_any_of": [7, 8]}, ["valid"], [7, 8]),
    ({"verdict": "invalid"}, REJECTING, None),
    ({"verdict": "late"}, ["late"], None),
    ({"verdict": ["late", "early"]}, ["late", "early"], None),
    ({"verdict": ["valid", "invalid"], "output": 7}, ["valid", *REJECTING], [7]),
    ({"verdict": ["valid", "late"], "output": 7}, ["valid", "late"], [7]),
    ({"verdict": ["valid", "success"], "output": 7}, ["valid", "success"], [7]),
    ({"verdict": "Valid"}, ["Valid"], None),
    ({"verdict": "success"}, ["success"], None),
    ({"verdict": "decoded", "output": 7}, ["decoded"], None),
    ({"verdict": "decoded"}, ["decoded"], None),
]


def test_each_key_and_each_form_has_a_sample():
    keys = {key for kind in KINDS.values() for key in kind.__struct_fields__}
    assert keys - NO_PART_IN_JUDGING == {key for table in IMPLEMENTATIONS.values() for key in table}
    assert set(Expected.__struct_fields__) == {member for form, *_ in FORMS for member in form}


def run(work, suites, implementations, **tables):
    work.write("a.py", ADAPTER)
    work.write("a.sh", COMMAND)
    work.write("service.py", SERVICE)
    config = {"suites": suites, "implementations": implementations, **tables}
    work.write("vecrun.toml", tomlkit.dumps(config))
    return work.run().report["results"]


def answers(verdicts, outputs):
    """Each answer, and whether it is right."""
    right_output = {"output": (outputs or [7])[-1]}
    for verdict in (*ACCEPTING, *REJECTING, "error"):
        yield {"verdict": verdict} | right_output, verdict in verdicts
        if outputs and verdict in verdicts and verdict in ACCEPTING:
            yield from (({"verdict": verdict, "output": o}, False) for o in (9, "7", [7], None))
            yield {"verdict": verdict}, False


def test_a_changed_answer_fails_under_every_implementation(work):
    rows = [(form, *answer) for form, *meeting in FORMS for answer in answers(*meeting)]
    vectors = [{"id": str(n), "input": row[1], "expected": row[0]} for n, row in enumerate(rows)]
    work.suite("s.json", vectors)
    results = run(work, {"s": {"path": "s.json"}}, IMPLEMENTATIONS)
    assert len(results) == len(rows) * len(IMPLEMENTATIONS)
    passing = set()
    for result in results:
        form, answer, is_right = rows[int(result["id"][2:])]
        table = IMPLEMENTATIONS[result["implementation"]]
        has_a_code = "late" in form.get("verdict", ())
        is_right |= "codes" in table and has_a_code and answer["verdict"] == "invalid"
        if not is_right:
            assert result["status"] == "fail", (form, answer, table)
        elif table.get("returns") == "reply" or "stream" in table:
            assert result["status"] == "pass", (form, answer, table)
        if result["status"] == "pass":
            passing.add((result["implementation"], answer["verdict"]))
    assert passing >= {(name, v) for name in IMPLEMENTATIONS for v in ("valid", "invalid")}


def sample(source):
    """A value with something for each kind of rule to act on."""
    number = source.randrange(10, 90)
    return {
        "integer": number,
        "fraction": number + 0.5,
        "hex": "ab" + source.randbytes(3).hex(),
        "texts": [f"{number}.5", f'{{"n": {number}}}', f"<p>{number}</p>"],
        "leaves": [
            {"type": "float", "value": f"{number}.5"},
            {"type": "time-local", "value": f"10:{number // 2:02}:00"},
        ],
        "nested": [[number, number + 100], [True], []],
    }


def changes(value, slight):
    """The value with one change. A slight one is of a kind that some rule exists to overlook."""
    if isinstance(value, dict):
        for name, member in value.items():
            yield from (value | {name: other} for other in changes(member, slight))
            yield {n: v for n, v in value.items() if n != name}
        yield from [value | {"more": 1}] * slight
    elif isinstance(value, list):
        for n, item in enumerate(value):
            yield from ([*value[:n], other, *value[n + 1 :]] for other in changes(item, slight))
            yield [*value[:n], *value[n + 1 :]]
        yield [*value, *(value[:1] or [0])]
        yield from [value[::-1]] * (slight and len(value) > 1)
    elif isinstance(value, bool):
        yield from (not value, int(value))
    elif isinstance(value, str):
        yield value.translate(str.maketrans("0123456789af", "1234567890fa"))
        yield from [value.upper()] * (slight and value != value.upper())
    else:
        yield from (value + 1, -value, str(value), *[value + 1e-6] * slight)
    yield None


def test_a_changed_output_fails_under_every_match_rule(work):
    source = random.Random(12)
    rules = [{"as": name} for name in COMPARATORS] + [{"tolerance": "t"}]
    ignoring = [{"as": name} for name, kind in COMPARATORS.items() if kind.checks_nothing]
    combinations = [[rule] for rule in rules]
    combinations += [[{"as": "unordered"}, rule] for rule in rules if rule not in ignoring]
    suites = {}
    for number, combination in enumerate(combinations):
        expected = {"within": sample(source), "beside": sample(source)}
        wrong = [expected | {"beside": other} for other in changes(expected["beside"], True)]
        if combination[0] not in ignoring:
            wrong += [expected | {"within": other} for other in changes(expected["within"], False)]
        outputs = {"same": dict(reversed(expected.items())), **dict(enumerate(wrong))}
        forms = [{"output": expected}, {"output_any_of": ["other", expected]}]
        lines = [
            {
                "id": str(name),
                "input": {"verdict": "valid", "output": output},
                "expected": source.choice(forms),
            }
            for name, output in outputs.items()
            if name == "same" or json.dumps(output) != json.dumps(expected)
        ]
        work.write(f"{number}.jsonl", "\n".join(map(json.dumps, lines)))
        match = [rule | {"at": "/within"} for rule in combination]
        suites[str(number)] = {"path": f"{number}.jsonl", "match": match}
    results = run(work, suites, {"reply": REPLY}, tolerances={"t": {"absolute": 0.01}})
    assert len(results) > 40 * len(suites)
    passed = [result["id"] for result in results if result["status"] != "fail"]
    assert passed == [f"{name}/same" for name in suites]
