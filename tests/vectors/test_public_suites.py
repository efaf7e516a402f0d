"""The examples, against figures from plain loops that share no code with vecrun."""

import importlib.util
import json
import shutil
import sys
from collections import Counter

import pytest
from local_examples import local_config
from support import REPOSITORY, SUITES, needs, needs_suites

EXAMPLES = REPOSITORY / "examples"


def needs_module(name):
    return pytest.mark.skipif(not importlib.util.find_spec(name), reason=f"{name} is not installed")


needs_3_11 = pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="figures of Python 3.11")
needs_ajv = pytest.mark.skipif(
    not (EXAMPLES / "json-schema/node_modules/ajv").is_dir(),
    reason="run `npm install --prefix examples/json-schema --no-package-lock`",
)


def run_example(work, example, *arguments, **keywords):
    config = local_config(example, work.path / "example")
    return work.run("--config", config, *arguments, **keywords)


@needs_suites
@pytest.mark.parametrize(
    ("example", "implementation", "figures"),
    [
        pytest.param(
            "toml-test",
            "tomllib",
            {"toml-1_0": (707, 0, 2), "toml-1_1": (699, 0, 13)},
            marks=needs_3_11,
        ),
        ("json-schema", "jsonschema", {"draft2020-12": (1293, 0, 6)}),
        pytest.param(
            "json-schema", "ajv", {"draft2020-12": (1237, 0, 62)}, marks=[needs("node"), needs_ajv]
        ),
        pytest.param(
            "jsonpath",
            "jsonpath-rfc9535",
            {"cts": (703, 0, 0)},
            marks=needs_module("jsonpath_rfc9535"),
        ),
        pytest.param(
            "jsonpath", "jsonpath-ng", {"cts": (250, 0, 453)}, marks=needs_module("jsonpath_ng")
        ),
        ("json-patch", "jsonpatch", {"json-patch": (108, 4, 0)}),
        pytest.param(
            "bip340", "coincurve", {"bip340": (19, 0, 0)}, marks=needs_module("coincurve")
        ),
        ("nist-cavp", "hashlib", {"sha256": (65, 0, 0)}),
        ("nist-cavp", "cryptography-cbc", {"cbc": (20, 0, 0)}),
        ("nist-cavp", "cryptography-ccm", {"ccm": (240, 0, 0)}),
        ("jcs", "rfc8785", {"jcs": (6, 0, 0)}),
    ],
)
@pytest.mark.slow
def test_passes_skips_and_gaps(work, example, implementation, figures):
    """The examples are strict, so exit 2 also says that their gaps list exactly what diverges."""
    done = run_example(work, example, "--implementation", implementation)
    counts = Counter((name.partition("/")[0], status) for name, status in done.statuses.items())
    statuses = ("pass", "skip", "known_interop_gap")
    assert {suite: tuple(counts[suite, s] for s in statuses) for suite, _ in counts} == figures
    assert done.code == (2 if any(gaps for _, _, gaps in figures.values()) else 0), done


@needs_suites
def test_a_refused_iv_is_not_a_rejected_tag(work):
    done = run_example(work, "nist-cavp", "--suite", "gcm")
    assert Counter(done.statuses.values()) == {"pass": 5250, "known_interop_gap": 2625}
    gaps = [result for result in done.results.values() if result["status"] != "pass"]
    assert sum(result["expected"]["verdict"] == "invalid" for result in gaps) == 1343
    assert done.code == 2


@needs_suites
@pytest.mark.parametrize(
    ("example", "flags", "file", "old", "new", "vector"),
    [
        pytest.param(
            "toml-test",
            ["--suite", "toml-1_0"],
            "toml-test/tests/valid/bool/bool.json",
            '"false"',
            '"true"',
            "toml-1_0/valid/bool/bool",
            marks=needs_3_11,
        ),
        (
            "json-schema",
            ["--implementation", "jsonschema", "--only", "*/m*"],
            "json-schema/tests/draft2020-12/maxItems.json",
            '"valid": false',
            '"valid": true',
            "draft2020-12/maxItems/maxItems validation/too long is invalid",
        ),
        pytest.param(
            "jsonpath",
            ["--implementation", "jsonpath-rfc9535"],
            "jsonpath/cts.json",
            '"result": [',
            '"result": [0, ',
            "cts/basic, root",
            marks=needs_module("jsonpath_rfc9535"),
        ),
        (
            "json-patch",
            [],
            "json-patch/tests.json",
            '"expected": {}',
            '"expected": []',
            "json-patch/tests/empty list, empty docs",
        ),
        pytest.param(
            "bip340",
            [],
            "bip340/test-vectors.csv",
            "FALSE,negated message",
            "TRUE,negated message",
            "bip340/7",
            marks=needs_module("coincurve"),
        ),
        (
            "nist-cavp",
            ["--suite", "sha256"],
            "cavp/SHA256ShortMsg.rsp",
            "= 28969c",
            "= 28969d",
            "sha256/8",
        ),
        ("nist-cavp", ["--suite", "ccm"], "cavp/DVPT128.rsp", "= Pass", "= Fail", "ccm/0"),
        ("jcs", [], "jcs/output/arrays.json", "56", "57", "jcs/arrays"),
    ],
)
@pytest.mark.slow
def test_a_flipped_value_fails_its_vector_alone(work, example, flags, file, old, new, vector):
    folder = file.partition("/")[0]
    shutil.copytree(SUITES / folder, work.path / folder, copy_function=shutil.copyfile)
    data = (SUITES / file).read_bytes()
    assert old.encode() in data
    work.write(file, data.replace(old.encode(), new.encode(), 1))
    done = run_example(work, example, *flags, env={"VECRUN_SUITES": str(work.path)})
    assert [name for name, status in done.statuses.items() if status == "fail"] == [vector]
    assert done.code == 1


@pytest.mark.parametrize("name", ["s.json", "s.jsonl", "s.yaml", "wycheproof.json"])
def test_a_flipped_value_in_the_other_formats(work, name):
    pairs = [("a", "61"), ("b", "63"), ("c", "63")]
    rows = [
        f'{{"id": "{t}", "input": {{"ct": "{t}"}}, "expected": {{"output": "{h}"}}}}'
        for t, h in pairs
    ]
    whole = f'{{"format": "vecrun/1", "vectors": [{", ".join(rows)}]}}'
    tests = [{"tcId": text, "ct": text, "msg": digits, "result": "valid"} for text, digits in pairs]
    grouped = {"numberOfTests": 3, "testGroups": [{"type": "AeadTest", "tests": tests}]}
    work.write(name, {"s.jsonl": "\n".join(rows), "wycheproof.json": grouped}.get(name, whole))
    work.write("adapter.py", "def encode(asked): return asked['ct'].encode()")
    flags = ["--format", "wycheproof"] if name == "wycheproof.json" else []
    done = work.run(name, *flags, "--python", "adapter.py:encode")
    assert list(done.statuses.values()) == ["pass", "fail", "pass"]


TURTLE_LOOP = r"""
    import json, logging, re, sys
    from pathlib import Path
    from rdflib import Graph
    from rdflib.compare import isomorphic
    from rdflib.plugins.parsers.notation3 import BadSyntax

    logging.disable()
    folder, passes = Path(sys.argv[1]), {}
    manifest = (folder / "manifest.ttl").read_text(encoding="utf-8")
    base = re.search(r"assumedTestBase <(.*)>", manifest)[1]
    entry = r"(?ms)^<#(\S+)>\s+rdf:type\s+rdft:(\w+)(.*?)^\s*\."
    for name, kind, body in re.findall(entry, manifest):
        files = dict(re.findall(r"mf:(action|result)\s+<(.*)>", body))
        text = {role: (folder / file).read_bytes().decode() for role, file in files.items()}
        try:
            address = base + files["action"]
            graph = Graph().parse(data=text["action"], format="turtle", publicID=address)
            graph.serialize(format="nt")
        except Exception as error:
            passes[name] = "Negative" in kind and isinstance(error, BadSyntax)
            continue
        wanted = Graph().parse(data=text["result"], format="nt") if "result" in text else graph
        passes[name] = "Negative" not in kind and isomorphic(graph, wanted)
    print(json.dumps(passes))
"""


@pytest.mark.slow
@needs_suites
@needs_module("rdflib")
def test_the_turtle_example_agrees_with_a_plain_loop(work):
    folder = SUITES / "rdf-turtle/rdf/rdf11/rdf-turtle"
    passes = json.loads(work.command("python", work.write("loop.py", TURTLE_LOOP), folder).stdout)
    assert Counter(passes.values()) == {True: 269, False: 44}
    done = run_example(work, "rdf-turtle")
    assert done.statuses == {
        f"turtle/{name}": "pass" if passed else "known_interop_gap"
        for name, passed in passes.items()
    }
    assert done.code == 2
