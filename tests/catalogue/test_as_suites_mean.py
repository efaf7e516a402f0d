"""Where a suite's own documents say how to read or to judge it, its preset does so."""

import json

import pytest
from listing import listed, refusal
from msgspec import UNSET
from vecrun.adapters.model import Answer
from vecrun.reporter.judge.judging import Rules, judge
from vecrun.reporter.judge.matching import Matcher
from vecrun.runner.project.opening import Project
from vecrun.vectors.rules import rules_for


def configure(work, preset, files, keys="", path="suite"):
    for name, content in files.items():
        work.write(f"suite/{name}", content.encode() if isinstance(content, str) else content)
    work.write("vecrun.toml", f'[suites.s]\npath = "{path}"\nformat = "{preset}"\n{keys}')


def load(work, *arguments):
    configure(work, *arguments)
    suite = listed(work)
    assert suite.doubts == []
    return suite


def example(text, fence="`" * 32, label=""):
    return f"{fence} example{label}\n{text}\n.\n<p>{text}</p>\n{fence}\n\nProse.\n\n"


def double(text):
    return json.dumps({"x": {"$numberDouble": text}})


def bson(text):
    test = {"description": "d", "canonical_bson": "00", "canonical_extjson": double(text)}
    return "bson-corpus", {"d.json": {"valid": [test]}}, "to-json/d/d/canonical_bson"


def field(number):
    test = {"name": "n", "raw": [str(number)], "header_type": "item", "expected": [number, []]}
    return "structured-fields", {"f.json": [test]}, "f/n"


def cbor(operation, digits, **stated):
    return (
        "cbor",
        {"c.json": [{"hex": digits, "roundtrip": True, **stated}]},
        f"{operation}/{digits}",
    )


def rlp(value):
    return "rlp", {"r.json": {"r": {"in": value, "out": "0x00"}}}, "decode/r"


REJECT = object()
SPAN = "commonmark", {"spec.txt": example("<code>ls  -l</code>")}, "1"


@pytest.mark.parametrize(
    ("preset", "files", "vector", "right", "wrong"),
    [
        (*bson("Infinity"), [double("Infinity")], [double("inf"), double("+Inf")]),
        (*bson("NaN"), [double("NaN")], [double("-nan"), double("nan")]),
        (*bson("0.1"), [double("1E-1"), double("0.10000000000000001")], [double("0.11")]),
        (*field(1.0), [[1.0, []]], [[1, []]]),
        (*field(1), [[1, []]], [[1.0, []]]),
        (*cbor("decode", "f93c00", decoded=1.0), [1.0], [1]),
        (*cbor("decode", "f98000", decoded=-0.0), [-0.0], [0.0]),
        (*cbor("diagnose", "f818", diagnostic="simple(24)"), [REJECT, "simple(24)"], ["24"]),
        (*cbor("round-trip", "f818", diagnostic="simple(24)"), [REJECT, "F818"], ["f8"]),
        (*cbor("round-trip", "f820", diagnostic="simple(32)"), ["f820"], [REJECT]),
        (*rlp(["é", [0, 1024]]), [["C3A9", ["", "0400"]]], [REJECT, ["c3a9", ["00", "0400"]]]),
        (*rlp("#256"), ["0100"], ["23323536"]),
        (*rlp("VALID"), ["00", []], [REJECT]),
        (*SPAN, ["<p><code>ls  -l</code></p>"], ["<p><code>ls -l</code></p>\n"]),
    ],
)
def test_an_answer_is_judged_as_the_suite_does(work, preset, files, vector, right, wrong):
    configure(work, preset, files)
    project = Project(work.path / "vecrun.toml")
    suite = project.open_suite(*project.choose_suites().popitem())
    [case] = [case for case in suite.cases() if case.id == f"s/{vector}"]
    rules = Rules("s", "i", Matcher(rules_for(case.operation, suite.rules)).mismatch)
    answers = [("invalid", UNSET) if each is REJECT else ("valid", each) for each in right + wrong]
    statuses = [judge(case, Answer(0, *answer), rules).status for answer in answers]
    assert statuses == ["pass"] * len(right) + ["fail"] * len(wrong)


def test_commonmark_reads_any_fence_and_numbers_the_examples_through_the_file(work):
    first = example("oak") + example("elm", label=" table autolink") + example("```", "`" * 40)
    second = example("ash", label=" disabled") + example("yew", "````") + example("fir", "~~~")
    suite = load(work, "commonmark", {"spec.txt": f"# A\n{first}## B\n{second}"})
    assert {name: (v["input"], *v["tags"]) for name, v in suite.vectors.items()} == {
        "A/1": ("oak\n", "example-1"),
        "A/2": ("elm\n", "example-2", "table", "autolink"),
        "A/3": ("```\n", "example-3"),
        "B/1": ("ash\n", "example-4", "disabled"),
        "B/2": ("yew\n", "example-5"),
        "B/3": ("fir\n", "example-6"),
    }
    assert [name for name, why in suite.each("skip").items() if why] == ["B/1"]
    assert list(listed(work, "--tag", "example-5").vectors) == ["B/2"]


@pytest.mark.parametrize("name", ["2", "s/2", "example-2", "Example 2"])
def test_commonmarks_example_is_explained_by_its_number(work, name):
    text = f"# A\n{example('oak')}# B\n{example('elm') * 11}"
    configure(work, "commonmark", {"spec.txt": text})
    work.write("a.py", "def render(text): return text")
    said = work.vecrun("explain", name, "--python", "a.py:render").stdout
    assert said.startswith("vector s/B/1\n")


@pytest.mark.parametrize("words", ["--id 2", "--id s/2", "--only example-2", "--tag 2"])
def test_a_filter_that_is_given_an_examples_number_names_its_tag(work, words):
    configure(work, "commonmark", {"spec.txt": f"# A\n{example('oak') * 2}"})
    assert "did you mean --tag example-2?" in work.vecrun("list", *words.split()).stderr


def test_a_tag_that_several_vectors_have_explains_none(work):
    configure(work, "commonmark", {"spec.txt": example("oak", label=" table") * 2})
    work.write("a.py", "def render(text): return text")
    done = work.vecrun("explain", "table", "--python", "a.py:render")
    assert done.code == 1 and "name one of them: s/1, s/2" in done.stderr


def test_the_count_of_an_earlier_preset_is_told_its_new_line(work):
    configure(work, "html5lib-tree", {"a.dat": TREE[0] + TREE[1] + TREE[3]}, "count = 1")
    said = refusal(work)
    assert "upgraded vecrun" in said and "write `count = 2`" in said


@pytest.mark.parametrize("fence", ["`" * 32, "````"])
@pytest.mark.parametrize("lost", [".\n", "{}\n\nProse."])
def test_commonmark_refuses_an_example_that_lacks_a_line(work, fence, lost):
    broken = example("oak", fence).replace(lost.format(fence), "", 1)
    configure(work, "commonmark", {"spec.txt": broken + example("elm", fence, " table")})
    assert "line 1: no pattern takes this line" in refusal(work)


@pytest.mark.parametrize("opening", ["```` Example", "```` exmaple", "- ```` example", "````"])
def test_commonmark_does_not_take_a_misspelt_example_for_prose(work, opening):
    broken = example("oak", "````").replace("```` example", opening)
    configure(work, "commonmark", {"spec.txt": broken + example("elm")})
    assert "line 3: no pattern takes this line" in refusal(work)


TREE = "#data\nkiwi\n", "#errors\n(1,1): bad\n", "#script-off\n", '#document\n| "kiwi"\n'


@pytest.mark.parametrize("order", ["023", "012", "0213", "0132", "0312", "01233", "011", "0123123"])
@pytest.mark.parametrize("is_last", [False, True])
def test_html5lib_refuses_a_test_whose_sections_are_not_in_their_order(work, order, is_last):
    tests = ["".join(TREE[int(n)] for n in order), "".join(TREE)]
    configure(work, "html5lib-tree", {"a.dat": "\n".join(tests[::-1] if is_last else tests)})
    said = refusal(work)
    assert f"a.dat, line {9 if is_last else 1}," in said and "in that order" in said


@pytest.mark.parametrize(
    ("keys", "unstated"),
    [
        ("", {"a/#hi": False, "a/#hi/scripting": True}),
        ("options.scripting = true", {"a/#hi": True}),
    ],
)
def test_html5lib_runs_a_test_that_names_no_scripting_mode_in_both(work, keys, unstated):
    text = '#data\n#hi\n#errors\n#document\n| "#hi\n\n#"\n\n' + "".join(TREE)
    suite = load(work, "html5lib-tree", {"a.dat": text}, keys)
    modes = {name: asked["scripting"] for name, asked in suite.each("input").items()}
    assert modes == unstated | {"a/kiwi/off": False}
    assert suite.vectors["a/#hi"]["expected"]["output"] == '| "#hi\n\n#"'


@pytest.mark.parametrize(
    ("listed_errors", "counts"), [("", [0]), ("a\n\nb\n", [2]), ("a\n#new-errors\nb\n", [1, 2])]
)
def test_html5lib_counts_the_parse_errors_if_asked(work, listed_errors, counts):
    text = f"{TREE[0]}#errors\n{listed_errors}{TREE[2]}{TREE[3]}"
    [vector] = load(
        work, "html5lib-tree", {"a.dat": text}, "options.errors = true"
    ).vectors.values()
    outputs = vector["expected"].get("output_any_of") or [vector["expected"]["output"]]
    assert outputs == [{"tree": '| "kiwi"', "errors": count} for count in counts]


def test_html5lib_says_that_a_checkout_has_changed_the_line_ends(work):
    configure(work, "html5lib-tree", {"a.dat": "".join(TREE).replace("\n", "\r\n")})
    assert "core.autocrlf=false" in refusal(work)


def test_html5lib_undoes_only_the_second_escaping_that_its_suite_defines(work):
    escaped, meant = r'\u0041\n\\\x41"\\u0042\uZ', r'A\n\\\x41"\B\uZ'
    test = {"description": "d", "input": escaped, "output": [["Comment", escaped]]}
    files = {"a.test": {"tests": [test | {"doubleEscaped": True}]}}
    [vector] = load(work, "html5lib-tokenizer", files).vectors.values()
    assert (vector["input"]["text"], vector["expected"]["output"]) == (meant, [["Comment", meant]])


HEAD = {"vsId": 5, "algorithm": "FLIP", "revision": "1.0"}
PROMPT = HEAD | {"testGroups": [{"tgId": 1, "tests": [{"tcId": 1, "msg": "01AB"}]}]}
RESULTS = HEAD | {"testGroups": [{"tgId": 1, "tests": [{"tcId": 1, "md": "AB01"}]}]}
VERSION = {"acvVersion": "1.0"}


@pytest.mark.parametrize("prompt", [PROMPT, [VERSION, PROMPT]])
@pytest.mark.parametrize("results", [RESULTS, [VERSION, RESULTS]])
def test_acvp_reads_a_file_as_a_server_sends_it(work, prompt, results):
    suite = load(work, "acvp", {"prompt.json": prompt, "expectedResults.json": results})
    assert suite.inputs == [{"algorithm": "FLIP", "revision": "1.0", "msg": "01AB"}]
    assert suite.each("expected") == {"FLIP/1.0/1": {"verdict": "valid", "output": {"md": "AB01"}}}


@pytest.mark.parametrize("prompt", [[VERSION, PROMPT, PROMPT], [PROMPT, VERSION]])
def test_acvp_never_gives_a_set_of_vectors_the_algorithm_of_another(work, prompt):
    configure(work, "acvp", {"prompt.json": prompt, "expectedResults.json": RESULTS})
    assert "give each set a folder" in refusal(work)


@pytest.mark.parametrize(("keys", "skipped"), [("", "1.0"), ('options.version = "1.0"', "1.1")])
def test_json_ld_skips_the_tests_of_the_other_version(work, keys, skipped):
    test = {"input": "in.jsonld", "expectErrorCode": "list of lists"}
    tests = [test | {"@id": v, "option": {"specVersion": f"json-ld-{v}"}} for v in ("1.0", "1.1")]
    manifest = {"baseIri": "urn:", "sequence": [*tests, test | {"@id": "any"}]}
    suite = load(
        work, "json-ld-expand", {"expand-manifest.jsonld": manifest, "in.jsonld": {}}, keys
    )
    assert [name for name, why in suite.each("skip").items() if why] == [skipped]


DRAFT = "tests/draft2020-12"
REMOTE = "http://localhost:1234/draft7/word.json"
GROUPS = [{"schema": {"$ref": REMOTE}, "tests": [{"data": 1, "valid": False}]}]
CLONE = {f"{DRAFT}/{name}.json": GROUPS for name in ("a", "optional/b", "optional/format/c")}
CLONE |= {f"remotes/draft{draft}/word.json": {"type": "string"} for draft in (6, 7)}


@pytest.mark.parametrize(
    ("options", "files"),
    [
        ("", ["a"]),
        (", optional = true", ["a", "optional/b"]),
        (", formats = true", ["a", "optional/format/c"]),
    ],
)
def test_json_schema_gives_its_optional_tests_their_remotes(work, options, files):
    suite = load(work, "json-schema-test-suite", CLONE, f"options = {{ remotes = true{options} }}")
    assert list(suite.vectors) == files
    for name, asked in suite.each("input").items():
        assert asked["remotes"] == [{"uri": REMOTE, "schema": {"type": "string"}}]
        assert asked.get("assert_formats", False) == ("format" in name)


def test_json_schema_does_not_lose_the_formats_below_its_path(work):
    path = f"suite/{DRAFT}/optional"
    configure(work, "json-schema-test-suite", CLONE, path=path)
    assert listed(work).doubts == ["file:format/*"]
    suite = load(work, "json-schema-test-suite", CLONE, "options.formats = true", path)
    assert list(suite.vectors) == ["b", "format/c"]
