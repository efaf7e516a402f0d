"""The rules that public suites need, and `**`, with answers that are nearly right.

Each row is an expected output, an observed one, and None if they match, or else the path of the
mismatch.
"""

import json

import pytest
from bundles import sealed
from published import validate
from support import SUITES, needs_posix, needs_suites


def rules(*pairs):
    stated = (f'{{ at = "{at}", as = "{kind}" }}' for at, kind in pairs)
    return f"[{', '.join(stated)}]".replace('as = "near"', 'tolerance = "near"')


def double(text):
    return json.dumps({"d": [{"$numberDouble": text}]})


SETS, LISTS = ("/**", "unordered"), ("/**/@list", "ordered")
JSON_LD = [
    ([{"p": [1, 2]}, {"q": [[3, 4], 5]}], [{"q": [5, [4, 3]]}, {"p": [2, 1]}], None),
    ({"p": {"@list": [1, 2]}}, {"p": {"@list": [2, 1]}}, "/p/@list/0"),
    ([0, {"@list": [1, 2]}], [{"@list": [2, 1]}, 0], ""),
    ({"@list": [{"@type": [1, 2]}, 3]}, {"@list": [{"@type": [2, 1]}, 3]}, None),
]
ROWS = {
    (("", "subset"),): [
        ({"a": {"b": 1}}, {"a": {"b": 1, "c": 2}, "d": 3}, None),
        ([{"a": 1}], [{"a": 1, "b": 2}], None),
        ({"a": 1, "b": 2}, {"a": 1}, "/b"),
        ({"a": None}, {}, "/a"),
        ({"a": 1}, {"a": True, "b": 2}, "/a"),
        ({"a": [1]}, {"a": [1, 2]}, "/a/1"),
        ({}, [], ""),
    ],
    (("/a", "subset"),): [
        ({"a": {}}, {"a": {"b": 1}}, None),
        ({"a": {}}, {"a": {}, "b": 1}, "/b"),
        ({}, {"a": {}}, "/a"),
    ],
    (("", "subset"), ("", "unordered")): [
        # The first item fits both, so it must leave the first observed one to the second.
        ([{"a": 1}, {"a": 1, "b": 2}], [{"a": 1, "b": 2, "c": 0}, {"a": 1, "b": 3}], None),
        ([{"a": 1}, {"a": 1}], [{"a": 1, "b": 2}, {"a": 2}], ""),
        ([{"a": 1}], [{"a": 1}, {"a": 1}], ""),
    ],
    (("", "toml-test"), ("", "subset")): [
        ({"a": {"type": "bool", "value": "true"}}, {"a": {"type": "bool", "value": "True"}}, None),
    ],
    (("", "null-is-any"),): [
        ({"a": None, "b": [None]}, {"b": [{"c": 1}]}, None),
        (None, 1, None),
        ({"a": 1}, {"a": None}, "/a"),
        ({"a": None}, {"b": 1}, "/b"),
        ([1, None], [1], "/1"),
    ],
    (SETS, LISTS): JSON_LD,
    (LISTS, SETS): JSON_LD,
    (("", "unordered"), LISTS): [
        ({"p": [1, 2], "@list": [1, 2]}, {"p": [2, 1], "@list": [1, 2]}, None),
        ({"p": {"@list": [1, 2]}}, {"p": {"@list": [2, 1]}}, "/p/@list/0"),
    ],
    (("/*", "ordered"), ("/**/a", "unordered")): [
        ({"a": [1, 2]}, {"a": [2, 1]}, "/a/0"),
        ({"b": {"a": [1, 2]}}, {"b": {"a": [2, 1]}}, None),
    ],
    (("/a/**/t", "ignore"),): [
        ({"a": {"t": 1, "b": [{"t": 1}]}}, {"a": {"b": [{"t": 2}]}}, None),
        ({"t": 1}, {"t": 2}, "/t"),
        ({"a": {"b": {"u": 1}}}, {"a": {"b": {"u": 2}}}, "/a/b/u"),
    ],
    (("", "number-text"),): [
        *((want, got, None) for want, got in [("1E+18", "1000000000000000000"), ("1.0", "+1")]),
        (["NaN", "-Infinity", "-0.0"], ["nan", "-inf", "-0"], None),
        ("1E+18", "1000000000000000001", ""),
        ("0.1", "0.10000000000000001", ""),
        ("1e400", "Infinity", ""),
        ("1e99999999999999999999", "2e99999999999999999999", ""),
        ({"a": "0.0"}, {"a": "-0.0"}, "/a"),
        *(("10", got, "") for got in (10, " 10", "1_0", "\u0661\u0660", "NaN")),
        ("ab", "AB", ""),
    ],
    (("", "double"),): [
        (["1.0E+18", "0.1", "NaN", 0.5], ["1e18", "0.10000000000000001", "NaN", 0.5], None),
        (2**53 + 1, 2**53, None),
        (2**53 + 2, 2**53, ""),
        *(("Infinity", got, "") for got in ("inf", "+Inf", "+Infinity", "1e999")),
        *(("NaN", got, "") for got in ("nan", "-NaN")),
        *(("1", got, "") for got in (1, " 1", "1.0000000000000002")),
        ("0.0", "-0.0", ""),
        (1, "1", ""),
    ],
    (("", "number-text"), ("/a", "near")): [
        ({"a": "1.0"}, {"a": "1.25"}, None),
        ({"a": "1.0"}, {"a": "1.75"}, "/a"),
        ({"a": "1.0"}, {"a": "NaN"}, "/a"),
        ({"b": "1.0"}, {"b": "1.25"}, "/b"),
    ],
    (("", "json-text"), ("/**/$numberDouble", "number-text")): [
        ('{"a": 1, "b": "\\u00e9"}', '{"b":"é","a":1.0}\n', None),
        (double("1.0E+18"), double("1e+18"), None),
        (double("0.0"), double("-0.0"), "/d/0/$numberDouble"),
        ('{"$numberInt": "1"}', '{"$numberInt": "1.0"}', "/$numberInt"),
        ("[9007199254740993]", "[9007199254740992]", "/0"),
        *(('{"a": 1}', got, "") for got in ('{"a": 2, "a": 1}', '{"a": 1} x', {"a": 1})),
        ("no JSON", "no  JSON", ""),
    ],
    (("", "json-text"), ("", "hex"), ("", "subset"), ("", "unordered")): [
        ('{"a": ["ab", 1]}', '{"a": [1, "AB"], "b": 0}', None),
        ('{"a": ["ab", 1]}', '{"a": [1, "AC"]}', "/a"),
    ],
    (("", "html"),): [
        ("<ul>\n<li>a  \t\nb</li>\n</ul>\n", " <UL><li> a b </li></ul>", None),
        ("<p>a<br />\nb</p>", "<p>a<br>b</p>", None),
        ('<a title="&lt;" href="?a&amp;b">x</a>', "<a HREF=?a&b title='<'>x</a>", None),
        ("∀&amp;&quot;©", "&forall;&#38;&#x22;&copy", None),
        ("<pre>a &lt;\n</pre>\n<p>b</p>", "<pre>a &#60;\n</pre><p>\nb</p>", None),
        *(
            (want, got, "")
            for want, got in [
                ("<pre><code>a  b</code></pre>", "<pre><code>a b</code></pre>"),
                ("<pre><code>a\n</code></pre>", "<pre><code>a</code></pre>"),
                ("<pre>a\n</pre>", "<pre>a</pre>"),
                ("<p><code>ls  -l</code></p>", "<p><code>ls -l</code></p>"),
                ("<p><code>a b</code></p>", "<p><code>a\nb</code></p>"),
                ("<pre>a\n<p>b</p></pre>", "<pre>a<p>b</p></pre>"),
                ("<pre>a<br>\nb</pre>", "<pre>a<br>b</pre>"),
                ("<pre><pre></pre>a  b</pre>", "<pre><pre></pre>a b</pre>"),
                ("<textarea>a\nb</textarea>", "<textarea>a b</textarea>"),
                ("<script>//\na</script>", "<script>// a</script>"),
                ("<script>&copy;</script>", "<script>©</script>"),
                ("<p>\u00a0a</p>", "<p>a</p>"),
                ("<i>a</i> b", "<i>a</i>b"),
                ("<hr>a <i>b</i>", "<hr>a<i>b</i>"),
                ("<p>&lt;b&gt;</p>", "<p><b></p>"),
                ("&amp;copy;", "&copy;"),
                ("<p>a</p>", "<p>a</p><"),
                ("<p>a</p>", "<p>a</p></>"),
                ("<p>a</p>", '<p>a</p class="b">'),
                ("<style>a", "<style>b"),
                ("<!-- a -->", "<!-- b -->"),
                ('<a href="a%20b">', '<a href="a b">'),
                ('<a title="a  b">', '<a title="a b">'),
                ("<a b=1 b=2>", "<a b=2 b=1>"),
            ]
        ),
    ],
}


def write_suites(work, rows_by_rules):
    config = ["[tolerances.near]\nabsolute = 0.5"]
    for number, (pairs, rows) in enumerate(rows_by_rules.items()):
        vectors = [
            {"id": str(n), "input": row[1], "expected": {"output": row[0]}}
            for n, row in enumerate(rows)
        ]
        work.suite(f"{number}.json", vectors)
        config.append(f'[suites.s{number}]\npath = "{number}.json"\nmatch = {rules(*pairs)}')
    work.write("vecrun.toml", "\n".join(config))
    work.write("echo.py", "def echo(value): return value")


def judged(work, rows_by_rules):
    write_suites(work, rows_by_rules)
    run = sealed(work, "b", "--python", "echo.py:echo")
    for number, (pairs, rows) in enumerate(rows_by_rules.items()):
        for n, (want, got, path) in enumerate(rows):
            result = run.results[f"s{number}/{n}"]
            found = result["status"], result.get("mismatch", {}).get("path")
            assert found == ("pass" if path is None else "fail", path), (pairs, want, got)
    return run


def test_each_rule(work):
    mismatches = [result.get("mismatch") for result in judged(work, ROWS).results.values()]
    shown = {"expected": "<i>a</i> b", "observed": "<i>a</i>b"}
    assert {"path": "", "rule": "html", **shown} in mismatches


def test_a_member_named_as_the_wildcard_keeps_its_rule(work):
    member = [
        ({"**": 1, "a": 1}, {"**": 2, "a": 1}, None),
        ({"**": 1, "a": 1}, {"**": 1, "a": 2}, "/a"),
        ({"a": 1}, {"a": 2}, "/a"),
    ]
    deep = [({"**": {"b": "ab"}, "a": "cd"}, {"**": {"b": "AB"}, "a": "CD"}, None)]
    new_rule = [({"**": "1", "a": "1"}, {"**": "1.0", "a": "1.0"}, None)]
    run = judged(
        work,
        {
            (("/**", "ignore"),): member,
            (("/**/**", "hex"),): deep,
            (("/**", "number-text"),): new_rule,
        },
    )
    assert run.log.count("is read as the name of a member") == 1


def test_lint_knows_what_the_rules_leave_unchecked(work):
    partial = ("", "subset"), ("", "null-is-any")
    write_suites(
        work,
        {
            partial: [({}, 0), ({"a": None}, 1), ({"a": {}}, 2), (None, 3)],
            partial[::-1]: [({}, 0), ({"a": 1}, 1), ({"a": None, "b": 2}, 1), ([], 2)],
            (("", "subset"),): [({"a": 1}, 0), ({"a": 2, "b": 2}, 0)],
            (("", "json-text"), ("/**/n", "number-text"), ("/**/m", "html")): [('[{"n":"1"}]', 0)],
            (("", "json-text"), ("", "subset")): [("{}", 0)],
        },
    )
    report = json.loads(work.vecrun("lint", "--json", "-").stdout)
    validate("lint", report)
    suites = report["suites"]
    assert [(s["accept_all_passes"], *(f["kind"] for f in s["findings"])) for s in suites] == [
        (4, "weak"),
        (1, "overlap"),
        (0, "contradiction"),
        (0, "unused-rule"),
        (1, "weak"),
    ]
    assert '"/**/m"' in suites[3]["findings"][0]["message"]


def test_diff_tells_what_loosens(work):
    lenient = ["subset", "null-is-any", "number-text", "json-text", "html"]
    one, partial = [({"a": 1}, 0)], (("", "subset"), ("", "null-is-any"))
    a_set, a_list = ("/**/a/*", "unordered"), ("/**/*/b", "ordered")
    before = {
        (("/x", "hex"),): one,
        (SETS, LISTS): one,
        (SETS,): one,
        (a_set, a_list): one,
        partial: [({"a": 1, "b": 2}, n) for n in range(4)],
        (("", "html"),): [("<br />", 0)],
    }
    changed = [{"a": 1}, {"a": 1, "b": None}, {"a": 1, "b": 3}, {"a": 1, "b": 2, "c": 3}]
    after = {
        (("/x", "hex"), *(("", kind) for kind in lenient)): one,
        (SETS,): one,
        (SETS, LISTS): one,
        (a_list, a_set): one,
        partial: [(output, n) for n, output in enumerate(changed)],
        (("", "html"),): [("<br>", 0)],
    }
    write_suites(work, before)
    git = "git", "-c", "user.name=t", "-c", "user.email=t@example.org"
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "x"]):
        assert work.command(*git, *words).code == 0
    write_suites(work, after)
    report = json.loads(work.vecrun("diff", "--against", "HEAD", "--json", "-").stdout)
    validate("diff", report)
    assert [(rule["suite"], rule["new"], rule["loosened"]) for rule in report["rules"]] == [
        *(("s0", kind, True) for kind in lenient),
        ("s1", None, True),
        ("s2", "ordered", False),
        ("s3", "unordered wins over ordered", True),
    ]
    loosened = {change["id"]: "loosened" in change for change in report["changes"]}
    assert loosened == {"s4/0": True, "s4/1": True, "s4/2": False, "s4/3": False}


@needs_posix
@pytest.mark.parametrize(
    ("reference", "statuses"),
    [
        ({"a": {"b": 1}, "c": 2, "n": None}, {"document": "pass", "a": "pass", "c": "fail"}),
        pytest.param(
            {"a": {}, "n": None}, {"document": "pass", "a": "pass"}, marks=pytest.mark.slow
        ),
    ],
)
def test_a_cross_check_counts_only_what_it_compares(work, reference, statuses):
    work.write("reference.json", reference)
    work.write("candidate.json", {"a": {"b": 1, "more": 1}, "c": 3, "n": 1, "more": 1})
    config = f"""
        [crosschecks.c]
        reference = {{ exec = ["cat", "reference.json"] }}
        candidates = {{ n = {{ exec = ["cat", "candidate.json"] }} }}
        match = {rules(("", "subset"), ("", "null-is-any"))}
    """
    work.write("vecrun.toml", config)
    run = work.run("c", "--out", "b", command="crosscheck")
    results = [result for result in run.report["results"] if result["implementation"] == "n"]
    assert {result["id"].removeprefix("c/"): result["status"] for result in results} == statuses
    assert run.code == 1
    assert ("nothing in its document was compared" in run.log) == ("c" not in reference)


@needs_suites
@pytest.mark.slow
def test_commonmark_passes_as_html_where_three_examples_differ_as_text(work):
    suite = f"""
        path = '{SUITES / "commonmark/spec.txt"}'
        format = "text"
        record = '(?s)`{{32}} example\\n(?P<markdown>.*?)^\\.\\n(?P<html>.*?)^`{{32}}$'
        ignore = '.'
        input = "replace(case.markdown, '→', '\\t')"
        expect = [{{ output = "replace(case.html, '→', '\\t')" }}]
    """
    config = f"[suites.text]{suite}\n[suites.html]{suite}\nmatch = {rules(('', 'html'))}"
    work.write("vecrun.toml", config)
    work.write("a.py", "from markdown_it import MarkdownIt\nrender = MarkdownIt().render")
    rows = work.run("--python", "a.py:render").report["rows"]
    assert [(row["counts"]["pass"], row["counts"]["fail"]) for row in rows] == [(652, 3), (655, 0)]
