"""The compiled adapters that `vecrun add` writes, before and after they are filled in."""

import json
import re

import pytest
from origins import Repository
from support import needs

pytestmark = pytest.mark.slow

# Its operations are keywords somewhere, and its remarks would end or extend a careless comment.
PRESET = r"""
format = "json"
source = { git = "ADDRESS", commit = "COMMIT" }
path = "vectors.json"
cases = "vectors"
id = "case.id"

[operations.default]
where = "has(case, 'text')"
input = { rest = "case.rest", text = "case.text" }
expect = [{ output = "case.text" }]

[operations.to-hex]
where = "has(case, 'hex')"
input = "from_hex(case.hex)"
expect = [{ output = "case.hex" }]

[[preset.tasks]]
name = "default"
takes = 'A text such as \u000a, \uZZ, \\u, */ or é.'
gives = 'That text, even if it is \'
"""
TEXTS = ["plain", 'é€\U0001f600 \u2028"\\/\x00\b\f\n\r\t', "x" * 200_000]
BYTES = ["00", "ff00", "fbffbe", "00010203"]
# The file to edit, and a body for each of the two functions.
FILLED = {
    "go": (
        "main.go",
        "var input struct{ Text string }\nerr := json.Unmarshal(r.Input, &input)\n"
        'return reply{"verdict": "valid", "output": input.Text}, err',
        'hex := ""\nfor _, b := range r.Bytes {\n'
        'hex += string("0123456789abcdef"[b>>4]) + string("0123456789abcdef"[b&15])\n}\n'
        'return reply{"verdict": "valid", "output": hex}, nil',
    ),
    "java": (
        "Adapter.java",
        'System.out.println("noise");\n'
        'return Map.of("verdict", "valid", "output", ((Map<?, ?>) input).get("text"));',
        'return Map.of("verdict", "valid", "output", input);',
    ),
    "c": (
        "main.c",
        'size_t size; char *text = json_text(json_member(input, "text"), &size);\n'
        'Json rest = json_member(input, "rest");\n'
        'if (atof(json_item(rest, 2)) != -1.5 || json_item(rest, 4)) return "invalid";\n'
        'json_print_text(out, text, size); free(text); return "valid";',
        "size_t size; unsigned char *bytes = json_bytes(input, &size); fputc('\"', out);\n"
        'for (size_t i = 0; i < size; i++) fprintf(out, "%02x", bytes[i]);\n'
        'fputc(\'"\', out); free(bytes); return "valid";',
    ),
}


@pytest.mark.parametrize(
    "language",
    [
        pytest.param("go", marks=needs("go")),
        pytest.param("java", marks=needs("javac")),
        pytest.param("c", marks=needs("cc")),
    ],
)
def test_a_stub_fails_and_then_carries_any_text_and_bytes(work, tmp_path_factory, language):
    rest = [{"text": "no", "]}": [[], {}]}, None, -1.5, True]
    vectors = [{"id": f"t{n}", "text": text, "rest": rest} for n, text in enumerate(TEXTS)]
    vectors += [{"id": f"b{n}", "hex": digits} for n, digits in enumerate(BYTES)]
    upstream = Repository(tmp_path_factory.mktemp("upstream") / "echo")
    commit = upstream.commit({"vectors.json": json.dumps({"vectors": vectors})})
    work.write("echo.toml", PRESET.replace("ADDRESS", upstream.address).replace("COMMIT", commit))
    added = work.vecrun("add", "echo.toml", "--language", language)
    assert added.stdout.endswith("next: vecrun run\n"), added

    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "1"}
    red = work.run(env=ascii_locale)
    assert [result["observed"].get("error") for result in red.report["results"]] == [
        "exception"
    ] * 7, red

    name, *bodies = FILLED[language]
    stub, filling = re.compile(r".*\"write answer\w+\(\) in .*"), iter(bodies)
    work.write(
        f"adapter/{name}", stub.sub(lambda _: next(filling), work.read(f"adapter/{name}")).encode()
    )
    if language == "c":
        work.write(
            "adapter/Makefile",
            work.read("adapter/Makefile").replace("# CFLAGS +=", "CFLAGS += -Werror").encode(),
        )
    green = work.run(env=ascii_locale)
    assert (green.code, green.report["summary"]["pass"]) == (0, 7), green
