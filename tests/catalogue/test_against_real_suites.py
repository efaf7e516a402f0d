"""Each preset on its real suite, against useless answers, a library and a plain loop.

`catalogue_samples.py` says which files a new preset needs.
"""

import contextlib
import gc
import json
import re
import runpy
import shutil
import subprocess
from collections import Counter
from xml.etree import ElementTree

import pytest
from catalogue_samples import HOME, KNOWN
from click.testing import CliRunner
from listing import listed
from msgspec import UNSET
from origins import Repository
from plain_loops import ACCEPTANCE, NOTHING, REJECTION, MayReject
from support import SUITES, needs_suites
from vecrun.adapters.model import Answer
from vecrun.base.values import objects_within
from vecrun.reporter.judge.judging import Rules, judge
from vecrun.reporter.judge.matching import Matcher
from vecrun.runner.cli import vecrun
from vecrun.runner.project.opening import Project
from vecrun.vectors.presets import PRESETS, read_preset
from vecrun.vectors.rules import rules_for

pytestmark = needs_suites

OPEN_SUITE = Project.open_suite
REAL = sorted(PRESETS)


def files_of(work, name):
    known = KNOWN[name]
    return known.files(work) if known.files else SUITES / known.FOLDER


def suite_table(work, name, root):
    """A preset with a source gets a repository of these files, and fetches only what it names."""
    source = read_preset(PRESETS[name])[0].get("source")
    table = f'strict = true\n[suites.s]\nformat = "{name}"\n'
    if not source:
        return f"{table}path = {json.dumps(str(root))}\n"
    copy = Repository(work.path / "origin")
    copy.git(f"--work-tree={root}", "add", "--all", "--force")
    copy.git("commit", "--quiet", "--message=copy")
    table += f'source.git = "{copy.address}"\nsource.commit = "{copy.git("rev-parse", "HEAD")}"\n'
    return table + (f"source.only = {json.dumps(source['only'])}\n" if "only" in source else "")


def shows(example, value):
    if example is None or value is None:
        return example == value
    text = json.dumps(value, ensure_ascii=False, default=float)
    example = re.sub(r"\\u(0[3-9]..|[1-9]...)", lambda found: chr(int(found[1], 16)), example)
    return re.fullmatch(".*".join(map(re.escape, example.split("…"))), text)


def is_example_of(task, vector):
    example, expected = task.example, vector["expected"]
    if "output_any_of" in expected:
        expected = {"output_any_of": expected["output_any_of"]}
    return (
        example.input_hex == vector.get("input_hex")
        # Under `then`, the example has one of many right outputs, which no vector states.
        and (
            "then" in vector
            or shows(example.output or example.expected, expected.get("output", expected))
        )
        and shows(example.input, vector.get("input"))
    )


def key_of(operation, asked):
    return operation, asked if isinstance(asked, bytes) else json.dumps(asked, sort_keys=True)


def asked_by(vector):
    asked = vector.get("input")
    return bytes.fromhex(vector["input_hex"]) if "input_hex" in vector else asked


def answers_of_python(adapter, questions, rejections):
    """For each function's name and input: what is returned, REJECTION, or NOTHING for an error."""
    try:
        functions = runpy.run_path(adapter)
    except ModuleNotFoundError as error:
        pytest.skip(f"{error.name} is not installed: see requirements-catalogue.txt")
    for function, asked in questions:
        try:
            yield functions[function](asked)
        except Exception as error:
            names = {f"{kind.__module__}.{kind.__name__}" for kind in type(error).__mro__}
            is_rejection = {name.removeprefix("builtins.") for name in names} & set(rejections)
            yield REJECTION if is_rejection else NOTHING


def answers_of_node(command, questions, returns):
    if not (shutil.which("node") and (HOME / "node_modules").is_dir()):
        pytest.skip("needs Node, and `npm install --prefix tests/catalogue --no-package-lock`")
    requests = (
        {"operation": function}
        | ({"input_hex": asked.hex()} if isinstance(asked, bytes) else {"input": asked})
        for function, asked in questions
    )
    sent = "".join(f"{json.dumps(request)}\n" for request in requests).encode()
    printed = subprocess.run(command, input=sent, stdout=subprocess.PIPE, check=True).stdout
    for reply in map(json.loads, printed.splitlines()[1:]):
        if "error" in reply:
            yield NOTHING
        elif returns == "output":
            yield REJECTION if reply["verdict"] == "invalid" else reply.get("output")
        else:
            yield reply if returns == "reply" else reply["verdict"] == "valid"


def status_in_a_loop(got, wanted):
    if wanted is NOTHING:
        return "skip"
    if got is NOTHING or got is REJECTION:
        is_right = got is REJECTION and (wanted is REJECTION or isinstance(wanted, MayReject))
    else:
        wanted = wanted.value if isinstance(wanted, MayReject) else wanted
        is_right = wanted is ACCEPTANCE or (wanted(got) if callable(wanted) else got == wanted)
    return "pass" if is_right else "fail"


def constants_for(cases):
    """A constant that passes every case passes the first, so few are worth trying."""
    stated = [case.expected.outputs for case in cases if case.expected.outputs]
    # Where only the stated members are compared, one object may hold those of every case.
    objects = [outputs[0] for outputs in stated if isinstance(outputs[0], dict)]
    merged = {name: value for each in objects for name, value in each.items()}
    outputs = [UNSET, merged, *(stated[0] if stated else ())]
    verdicts = {"valid", "invalid", *cases[0].expected.verdicts}
    return [Answer(0, verdict, output) for verdict in verdicts for output in outputs]


@pytest.mark.parametrize("name", REAL)
def test_a_preset_has_its_count_no_doubt_and_passes_no_useless_implementation(work, name):
    """Rejecting all and accepting all are two of the constants."""

    def passes(case, answer):
        return judge(case, answer, rules[case.operation]).status == "pass"

    def echo(case):
        return Answer(0, "valid", case.input.hex() if type(case.input) is bytes else case.input)

    project, table = Project(discover=False), {"format": name, "path": str(files_of(work, name))}
    suite = project.open_suite("s", project.spec_of(table, name))
    cases = list(suite.cases())
    assert len(cases) == (KNOWN[name].COUNT or read_preset(PRESETS[name])[0]["count"])
    assert suite.doubts == []
    cases = [case for case in cases if not case.skip]
    rules = {
        operation: Rules("s", "useless", Matcher(rules_for(operation, suite.rules)).mismatch)
        for operation in {case.operation for case in cases}
    }
    for operation in rules:
        own = [case for case in cases if case.operation == operation]
        for answer in constants_for(own):
            assert not all(passes(case, answer) for case in own), (operation, answer)
    assert not all(passes(case, echo(case)) for case in cases)


@pytest.fixture(autouse=True)
def load_each_suite_once(work, monkeypatch):
    """A test lists its suite and then runs it, and loading it costs more than running it."""
    opened, open_suite = {}, Project.open_suite

    def once(project, name, spec, **others):
        if name not in opened:
            opened[name] = open_suite(project, name, spec, **others)
        return opened[name]

    monkeypatch.setattr(Project, "open_suite", once)
    monkeypatch.setenv("VECRUN_CACHE", str(work.cache))
    gc.disable()  # The command line also holds the collector back.
    yield
    opened.clear()  # Or else its first pass goes over every case.
    gc.enable()


def results_of_a_run(work, *flags):
    """`vecrun run` in this process. The adapters still run in processes of their own."""
    with contextlib.chdir(work.path):
        words = ["run", *flags, "--json", "report.json"]
        CliRunner().invoke(vecrun, words, catch_exceptions=False, standalone_mode=False)
    return json.loads(work.read("report.json"))["results"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "variant"), [(name, each) for name in REAL for each in (None, *KNOWN[name].OPTIONS)]
)
def test_a_preset_reads_its_suite_whole_and_judges_as_a_plain_loop_does(work, name, variant):
    known, root, (keys, about) = KNOWN[name], files_of(work, name), read_preset(PRESETS[name])
    table = suite_table(work, name, root) + known.KEYS
    options = known.OPTIONS.get(variant, {})
    table += "".join(f"options.{key} = {json.dumps(value)}\n" for key, value in options.items())
    work.write("vecrun.toml", table)
    suite = listed(work)
    assert suite.doubts == []
    for task in () if variant else about.tasks:
        own = [v for v in suite.vectors.values() if v.get("operation", task.name) == task.name]
        assert any(is_example_of(task, vector) for vector in own if "expected" in vector), task
    if not known.loop:
        return

    [adapter] = HOME.glob(f"libraries/with_{name.replace('-', '_')}.*")
    tests, default = list(known.loop(root, **options)), variant or about.tasks[0].function
    keyed = [key_of(operation, asked) for operation, asked, _ in tests]
    questions = [((each or default).replace("-", "_"), asked) for each, asked, _ in tests]
    table += "\n[implementations.library]\n"
    if adapter.suffix == ".py":
        answers = answers_of_python(adapter, questions, known.REJECTIONS)
        target = f"{adapter}" if "operations" in keys else f"{adapter}:{default}"
        table += f'python = {json.dumps(target)}\nreturns = "{about.returns}"\n'
        table += f"rejects = {json.dumps(known.REJECTIONS)}\n"
    else:
        command = ["node", str(HOME / "stream.mjs"), str(adapter), about.returns, default]
        answers = answers_of_node(command, questions, about.returns)
        table += f"stream = {json.dumps(command)}\n"
        if "operations" in keys:
            table += f"operations = {json.dumps(list(keys['operations']))}\n"
    wanted = Counter(
        (*key, status_in_a_loop(got, test[2]))
        for key, got, test in zip(keyed, answers, tests, strict=True)
    )

    work.write("vecrun.toml", table)
    statuses = {result["id"]: result["status"] for result in results_of_a_run(work)}
    plain = json.loads(json.dumps(suite.vectors, default=float))
    found = Counter(
        (*key_of(vector.get("operation"), asked_by(vector)), statuses[f"s/{label}"])
        for label, vector in plain.items()
    )
    assert (list(found - wanted)[:3], list(wanted - found)[:3]) == ([], [])
    assert Counter(statuses.values())["pass"] > len(statuses) * 0.75


@pytest.mark.slow
@pytest.mark.parametrize("name", REAL)
def test_a_preset_is_silent_on_each_file_but_not_on_a_new_one(work, name):
    def opened(path):
        return OPEN_SUITE(project, "s", project.spec_of({"format": name, "path": str(path)}, name))

    def read(path):
        suite = opened(path)
        expectations = [case.expected for case in suite.cases()]
        assert expectations
        return expectations, [doubt.id for doubt in suite.doubts]

    project, copy = Project(discover=False), work.path / "copy"
    shutil.copytree(files_of(work, name), copy)
    whole = opened(copy)
    files = [snapshot.path for snapshot in whole.files.snapshots]
    for file in files if KNOWN[name].FILES_RUN_ALONE else ():
        assert read(file)[1] == [], file
    if KNOWN[name].NOTICES_NEW_FIELDS and whole.spec.format == "json":
        record = next(case.anchor for case in whole.cases() if isinstance(case.anchor, dict))
        document = json.loads(files[0].read_bytes())
        next(each for each in objects_within(document) if each == record)["must_warn"] = True
        files[0].write_text(json.dumps(document))
        after, doubts = read(copy)
        assert doubts == ["field:must_warn"] or after != [case.expected for case in whole.cases()]
    elif whole.spec.format == "files":
        (files[0].parent / "new.warnings").write_text("1")
        assert read(copy)[1] == ["file:*.warnings"]


QT3 = """
    [suites.qt3]
    path = "${VECRUN_SUITES}/qt3"
    format = "xml"
    cases = ".//test-case"
    count = 284
    id = 'case."@name"'
    input = 'case.test[0]."#text"'
    expect = [{ output = 'trim(case.result[0]."#text")' }]
"""


@pytest.mark.slow
def test_a_config_alone_reads_the_xml_of_qt3(work, monkeypatch):
    monkeypatch.setenv("VECRUN_SUITES", str(SUITES))
    work.write("vecrun.toml", QT3)
    suite = listed(work)
    assert "field:result.error.@code" in suite.doubts
    assert {name: (v["input"], v["expected"]["output"]) for name, v in suite.vectors.items()} == {
        case.get("name"): (
            case.findtext("{*}test"),
            "".join(case.find("{*}result").itertext()).strip(),
        )
        for file in SUITES.glob("qt3/fn/*.xml")
        for case in ElementTree.parse(file).iterfind(".//{*}test-case")
    }
