"""`crosscheck`."""

import http.server
import json
import shutil
import threading

import pytest
from bundles import contents, replace_in, reseal, sealed, validate_bundle
from support import REPOSITORY, SUITES, needs, needs_suites

PRINTER = "import sys; sys.stdout.buffer.write(open(sys.argv[1], 'rb').read())"
IDENTITY = {"name": "lib", "version": "1", "revision": "abc"}


def document(energy=1.0, steps=3, **sections):
    cases = [
        {"id": "rest", "energy": 0.5, "steps": 1},
        {"id": "spin", "energy": energy, "steps": steps},
    ]
    return {"implementation": IDENTITY, "cases": cases, **sections}


def python(code, *arguments):
    return json.dumps(["python", "-S", "-c", code, *arguments])


def configure(work, candidate, reference=None, anchor=None, command=None, more=""):
    work.write("candidate.json", candidate)
    work.write("reference.json", reference or document())
    work.write("anchor.json", anchor or document())
    work.write("protocol.json", {"tolerances": {"energy": {"absolute": 1e-9, "rationale": "libm"}}})
    work.write(
        "vecrun.toml",
        f"""
        [crosschecks.x]
        inputs = {{ protocol = "protocol.json" }}
        anchors = [{{ file = "anchor.json" }}]
        optional = ["/extra"]
        tolerances = {{ file = "protocol.json", at = "/tolerances" }}
        match = [{{ at = "/implementation", as = "ignore" }},
                 {{ at = "/cases/*/energy", tolerance = "energy" }}]
        reference = {{ exec = {python(PRINTER, "reference.json")} }}
        candidates.port.exec = {command or python(PRINTER, "candidate.json")}
        {more}
        """,
    )


def check(work, *flags, name="x", out="b", **keywords):
    finished = work.run(name, "--out", out, *flags, command="crosscheck", **keywords)
    summary = work.path / out / "summary.json"
    finished.facts = json.loads(summary.read_text())["crosscheck"] if summary.exists() else None
    results = finished.report["results"]
    finished.failed = [(r["implementation"], r["id"]) for r in results if r["status"] == "fail"]
    return finished


def test_agreement_within_a_tolerance_is_counted(work):
    configure(work, document(energy=1 + 1e-10), more="identity = true")
    finished = check(work)
    assert finished.code == 0 and "/extra: unsupported" in finished.stdout, finished
    facts = finished.facts
    assert facts["checks"] == {"exact": 8, "numerical": 4}
    assert facts["coverage"] == {"/extra": {"port": "unsupported"}}
    assert facts["policy"]["tolerances"] == {"energy": {"absolute": 1e-9, "rationale": "libm"}}
    assert facts["producers"]["port"]["implementation"] == IDENTITY
    validate_bundle(work.path / "b")
    assert work.vecrun("analyze", "b").code == 0
    replace_in(work.path / "b/raw/port/stdout.txt", '"steps": 3', '"steps": 4')
    reseal(work.path / "b")
    assert work.vecrun("analyze", "b").code == 1


def test_each_field_that_differs_is_named(work):
    configure(work, document(energy=1.001, steps=True))
    finished = check(work)
    assert finished.failed == [("port", "x/cases/spin")]
    validate_bundle(work.path / "b")
    energy, steps = finished.facts["failures"]
    assert energy.pop("rule").startswith("tolerance energy")
    assert energy == {
        "producer": "port",
        "vector": "x/cases/spin",
        "fixture": "spin",
        "field": "/cases/1/energy",
        "expected": 1.0,
        "observed": 1.001,
        "raw": "raw/port/stdout.txt",
    }
    assert (steps["field"], steps["rule"]) == ("/cases/1/steps", "exact")
    for text in ("/cases/1/energy", "tolerance energy", "/cases/1/steps", "raw/port/stdout.txt"):
        assert text in finished.stdout


def test_the_log_names_each_of_many_fields(work):
    names = [f"n{number}" for number in range(30)]
    zeros = document(**dict.fromkeys(names, 0))
    configure(work, document(**dict.fromkeys(names, 1)), zeros, zeros)
    log = check(work).stdout
    assert [name for name in names if f"at /{name} (exact)" not in log] == []


def test_producers_that_drift_alike_fail(work):
    configure(work, document(steps=4), reference=document(steps=4))
    assert check(work).failed == [("reference", "x/anchor/anchor.json/cases/spin")]


@pytest.mark.parametrize(
    ("candidate", "failed"),
    [
        ({"cases": document()["cases"][:1]}, ["x/cases/spin"]),
        ({"cases": [*document()["cases"], {"id": "more"}]}, ["x/cases/more"]),
        ({"cases": None}, ["x/cases"]),
        ({}, ["x/cases/rest", "x/cases/spin"]),
        (document(surprise=None), ["x/surprise"]),
    ],
)
def test_what_is_missing_or_added_fails(work, candidate, failed):
    configure(work, candidate)
    assert check(work).failed == [("port", vector) for vector in failed]


@pytest.mark.parametrize(
    ("printed_by", "coverage", "failed"),
    [
        ({"reference", "candidate"}, "compared", []),
        ({"anchor"}, "unsupported", []),
        ({"reference"}, "reference_only", [("port", "x/extra")]),
        ({"candidate"}, "candidate_only", [("port", "x/extra")]),
    ],
)
def test_optional_sections(work, printed_by, coverage, failed):
    sides = ("candidate", "reference", "anchor")
    configure(work, *(document(extra=[]) if side in printed_by else document() for side in sides))
    finished = check(work)
    assert (finished.facts["coverage"]["/extra"]["port"], finished.failed) == (coverage, failed)


@pytest.mark.parametrize(
    ("command", "more", "error"),
    [
        (python("print('{} {}')"), "", "protocol"),
        (python("print('[]')"), "", "protocol"),
        (python("import os; os.write(1, '{}'.encode('utf-16'))"), "", "protocol"),
        (python(f"{PRINTER}; sys.exit(3)", "candidate.json"), "", "crash"),
        (python("import time; time.sleep(60)"), "candidates.port.timeout = 0.2", "timeout"),
        ('["no-such-program"]', "", "not_run"),
        (None, "identity = true", "protocol"),
        (None, 'candidates.port.schema = "strict.json"', "protocol"),
    ],
)
@pytest.mark.slow
def test_a_producer_that_fails_is_published_as_such(work, command, more, error):
    nameless = document() | {"implementation": IDENTITY | {"revision": " "}}
    configure(work, nameless, command=command, more=more)
    work.write("strict.json", {"required": ["units"]})
    finished = sealed(work, "b", "x", command="crosscheck")
    ported = [r for r in finished.report["results"] if r["implementation"] == "port"]
    assert finished.code == 1 and {r["observed"]["error"] for r in ported} == {error}


def test_without_a_reference_no_candidate_passes(work):
    configure(work, document(), reference=b"nothing")
    assert check(work).report["summary"]["pass"] == 0
    assert "port: no score" in work.vecrun("compare", "b", "b").stdout


def test_ignoring_everything_is_not_green(work):
    configure(work, document())
    replace_in(work.path / "vecrun.toml", '"/implementation"', '""')
    finished = check(work)
    assert finished.code == 1 and "nothing in its document was compared" in finished.log


def test_a_producer_gets_its_own_copies_and_no_credentials(work):
    code = (
        "import os, sys; copy = sys.argv.pop(); assert copy == os.environ['VECRUN_INPUT_PROTOCOL'];"
        "assert 'libm' in open(copy).read() and 'API_KEY' not in os.environ;"
        f"assert os.environ['OWN']; open(copy, 'w').close(); {PRINTER}"
    )
    more = 'candidates.port.cwd = "sub"\n        candidates.port.env.OWN = "a-secret"'
    configure(work, document(), command=python(code, "../candidate.json", "{protocol}"), more=more)
    (work.path / "sub").mkdir()
    assert check(work, env={"API_KEY": "a-secret"}).code == 0
    assert "libm" in work.read("protocol.json")
    assert work.read("b/inputs/sources/protocol.json") == work.read("protocol.json")
    assert not any(b"a-secret" in content for content in contents(work.path / "b").values())


def test_a_pinned_gap_excuses_that_divergence_only(work):
    configure(work, document(steps=4))
    pin = next(r["pin"] for r in check(work).report["results"] if "pin" in r)
    work.write(
        "known-gaps.toml",
        f"""
        [[gap]]
        id = "STEPS"
        reason = "Counts the start"
        observed = {{ verdict = "valid" }}
        pins = {{ "x/cases/spin" = "{pin}" }}
        """,
    )
    configure(work, document(steps=4, energy=1 + 1e-12))
    assert check(work, "--strict", out="known").code == 2
    configure(work, document(steps=4, energy=2))
    assert check(work, "--allow-gaps", out="worse").code == 1
    configure(work, document())
    fixed = check(work, "--strict", out="fixed")
    assert fixed.code == 1 and fixed.report["stale_gaps"][0]["cause"] == "passes"
    assert "x/cases/spin: fail -> pass" in work.vecrun("compare", "b", "fixed").stdout
    work.suite("s.json", [{"id": "a", "input": -1, "expected": {"output": 1}}])
    work.write("vecrun.toml", work.read("vecrun.toml") + '[suites.s]\npath = "s.json"\n')
    assert work.run("--python", "builtins:abs", "--strict").code == 0


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("anchors", "anchor", 'did you mean "anchors"'),
        ('tolerance = "energy"', 'tolerance = "energi"', 'did you mean "energy"'),
        ('"anchor.json"', '"anchor.json", at = "/case"', "has nothing at /case"),
        ('"anchor.json"', '"anchor.json", at = "/implementation"', "would check nothing"),
        ('"/extra"', '"/cases/*/steps"', "without *"),
        ("[crosschecks.x]", "[tolerances.energy]\n[crosschecks.x]", "both in its file"),
    ],
)
def test_a_bad_config_makes_no_bundle(work, old, new, said):
    configure(work, document())
    replace_in(work.path / "vecrun.toml", old, new)
    finished = check(work, out="out/b")
    assert finished.code == 1 and said in finished.stderr, finished
    assert list(work.path.glob("out/*")) == []


def test_a_schema_reference_is_never_fetched(work):
    asked = []

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            work.write("remote.json", {"$ref": f"http://127.0.0.1:{server.server_port}/s.json"})
            configure(work, document(), more='schema = "remote.json"')
            finished = check(work)
        finally:
            server.shutdown()
    assert finished.code == 1 and "cannot be resolved" in finished.stderr, finished
    assert asked == []


@needs("node")
def test_the_example(work):
    finished = check(
        work, "--config", REPOSITORY / "examples/crosscheck/vecrun.toml", name="quadrature"
    )
    assert finished.code == 0 and finished.facts["checks"]["numerical"] == 6, finished


@needs_suites
def test_the_cdt_protocol_under_its_own_tolerances(work):
    shutil.copytree(SUITES / "cdt", work.path / "cdt")
    transitions = json.loads(work.read("cdt/protocol.json"))["transitions"]
    whole = json.loads(work.read("cdt/cpp-reference.json")) | {"transitions": transitions}
    schema = json.loads(work.read("cdt/result-v1.schema.json"))
    schema["properties"]["transitions"] = {"type": "array"}
    work.write("schema.json", schema)
    work.write("reference.json", whole)
    for name, error in (("near", 4e-16), ("far", 1e-12)):
        port = json.loads(json.dumps(whole))
        port["states"][0]["vertices"][3]["position"][0] += error
        port["actions"][1]["value"] *= 1 + error
        port["transitions"][0]["acceptance_probability"] += error
        work.write(f"{name}.json", port)
    work.write(
        "vecrun.toml",
        f"""
        [crosschecks.cdt]
        inputs = {{ protocol = "cdt/protocol.json" }}
        schema = "schema.json"
        identity = true
        reference = {{ exec = {python(PRINTER, "reference.json")} }}
        candidates.near.exec = {python(PRINTER, "near.json")}
        candidates.far.exec = {python(PRINTER, "far.json")}
        anchors = [{{ file = "cdt/cpp-reference.json" }},
                   {{ file = "cdt/protocol.json", at = "/transitions" }}]
        optional = ["/transitions"]
        tolerances = {{ file = "cdt/protocol.json", at = "/tolerances" }}
        match = [
          {{ at = "/implementation", as = "ignore" }},
          {{ at = "/states/*/vertices/*/position", tolerance = "coordinates" }},
          {{ at = "/actions/*/value", tolerance = "regge_action_closed_form" }},
          {{ at = "/transitions/*/action_delta", tolerance = "regge_action_closed_form" }},
          {{ at = "/transitions/*/acceptance_probability", tolerance = "acceptance_probability" }},
        ]
        """,
    )
    finished = check(work, name="cdt")
    found = [
        (f["producer"], f["fixture"], f["rule"].split()[1]) for f in finished.facts["failures"]
    ]
    assert found == [
        ("far", "v03", "coordinates"),
        ("far", "alpha-one-rounded", "regge_action_closed_form"),
        ("far", "move-23-accepted", "acceptance_probability"),
    ]
    assert "cdt/anchor/protocol.json/transitions/move-44-accepted" in finished.results
