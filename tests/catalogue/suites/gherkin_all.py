"""The copy of the suite has only its pickles and errors, so these few tests stand in for it."""

from plain_loops import lines


def _stages(name):
    text, uri = f"Feature: {name.title()}\n", f"../testdata/good/{name}.feature"
    source = {"data": text, "mediaType": "text/x.cucumber.gherkin+plain", "uri": uri}
    document = {"comments": [], "feature": {"name": name.title()}, "uri": uri}
    by_ending = {
        "": text,
        ".tokens": f"(1:1)FeatureLine:()Feature/{name.title()}/\nEOF\n",
        ".source.ndjson": lines({"source": source}),
        ".ast.ndjson": lines({"gherkinDocument": document}),
        ".pickles.ndjson": '{"pickle": {"astNodeIds": ["1"], "id": "3", "name": "melon"}}',
    }
    return {f"testdata/good/{name}.feature{ending}": each for ending, each in by_ending.items()}


SAMPLE = {
    **_stages("minimal"),
    **_stages("other"),
    "testdata/bad/second.feature": "grape",
    "testdata/bad/second.feature.errors.ndjson": '{"parseError": "melon"}',
}
COUNT = 9


def files(work):
    for name, text in SAMPLE.items():
        work.write(f"gherkin/{name}", text)
    return work.path / "gherkin"
