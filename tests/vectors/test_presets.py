import re

import pytest
from listing import configure, listed, refusal

VALID, INVALID = {"verdict": "valid"}, {"verdict": "invalid"}
EITHER = {"verdict": ["valid", "invalid"]}


def wycheproof(kind, tests, **group):
    numbered = [{"tcId": number, "comment": "c"} | test for number, test in enumerate(tests, 1)]
    groups = [{"type": kind, **group, "tests": numbered}]
    return {"schema": "x.json", "numberOfTests": len(tests), "testGroups": groups}


AEAD = wycheproof(
    "AeadTest",
    [
        {"ct": "aa", "msg": "", "result": "valid", "flags": ["Empty"]},
        {"ct": "bb", "msg": "02", "result": "invalid"},
        {"ct": "cc", "msg": "03", "result": "acceptable", "flags": ["SmallIv", "Legacy"]},
    ],
    keySize=128,
)


def test_wycheproof_keeps_the_answer_out_of_the_input(work):
    configure(work, "w.json", AEAD | {"algorithm": "AES-GCM"}, 'format = "wycheproof"')
    suite = listed(work)
    shared = {"algorithm": "AES-GCM", "type": "AeadTest", "keySize": 128}
    assert suite.inputs == [shared | {"ct": ct} for ct in ("aa", "bb", "cc")]
    assert suite.each("expected") == {
        "w/1": VALID | {"output": ""},
        "w/2": INVALID,
        "w/3": EITHER | {"output": "03"},
    }
    assert suite.vectors["w/3"]["tags"] == ["SmallIv", "Legacy"]
    assert suite.doubts == []


@pytest.mark.parametrize(
    ("kind", "answer"),
    [
        ("HkdfTest", "okm"),
        ("PbkdfTest", "dk"),
        ("XdhComp", "shared"),
        ("KeywrapTest", "msg"),
        ("RsaesPkcs1Decrypt", "msg"),
        *((f"Ecdh{form}Test", "shared") for form in ("Ecpoint", "Pem", "Webcrypto")),
        *((f"Xdh{form}Comp", "shared") for form in ("Asn", "Pem", "Jwk")),
        *((kind, "msg") for kind in ("PbeTest", "FpeStrTest", "FpeListTest")),
        *((kind, "sig") for kind in ("MlDsaSign", "RsassaPkcs1Generate")),
        *((kind, "pt") for kind in ("JsonWebEncryption", "JsonWebCrypto")),
        ("BlsHashToG2", "expected"),
        ("MLKEMDecapsValidationTest", "K"),
    ],
)
def test_wycheproof_outputs_by_group_type(work, kind, answer):
    document = wycheproof(kind, [{answer: "ab", "result": "valid"}])
    configure(work, "w.json", document, 'format = "wycheproof"')
    assert listed(work).vectors["w/1"]["expected"] == VALID | {"output": "ab"}


@pytest.mark.parametrize(
    ("kind", "asked", "answers"),
    [
        ("MLKEMTest", ["seed", "c"], ["ek", "K"]),
        ("MLKEMTest", ["seed", "c"], ["K"]),
        ("MLKEMKeyGen", ["seed"], ["ek", "dk"]),
        ("MLKEMEncapsTest", ["ek", "m"], ["c", "K"]),
    ],
)
def test_wycheproof_asks_for_all_that_ml_kem_gives(work, kind, asked, answers):
    test = dict.fromkeys(asked + answers, "ab") | {"result": "valid"}
    configure(work, "w.json", wycheproof(kind, [test]), 'format = "wycheproof"')
    vector = listed(work).vectors["w/1"]
    assert (list(vector["input"]), list(vector["expected"]["output"])) == (
        ["type", *asked],
        answers,
    )


def test_wycheproof_sends_a_message_that_is_at_fault(work):
    test = {"msg": "abcdef", "ct": "", "result": "invalid"}
    work.write("w.json", wycheproof("KeywrapTest", [test]))
    work.write("f.json", wycheproof("FpeStrTest", [test]))
    wrap, fpe = {"type": "KeywrapTest"}, {"type": "FpeStrTest", "msg": "abcdef"}
    assert listed(work, ".", "--format", "wycheproof").each("input") == {
        "f/1": fpe | {"ct": ""},
        "w/1": wrap | {"ct": ""},
        "w/1/msg": wrap | {"ct": "", "msg": "abcdef"},
    }
    suite = listed(work, ".", "--format", "wycheproof-encrypt")
    assert suite.each("input") == {"f/1": fpe, "w/1": wrap | {"msg": "abcdef"}}
    assert list(suite.each("expected").values()) == [INVALID] * 2


def test_wycheproof_encrypts_what_is_not_invalid_by_its_ciphertext(work):
    tests = [test | {"tag": "ee"} for test in AEAD["testGroups"][0]["tests"]]
    configure(work, "w.json", wycheproof("AeadTest", tests), 'format = "wycheproof-encrypt"')
    assert listed(work).each("expected") == {
        "w/1": VALID | {"output": {"ct": "aa", "tag": "ee"}},
        "w/3": EITHER | {"output": {"ct": "cc", "tag": "ee"}},
    }


@pytest.mark.parametrize(
    "kind",
    [
        *("EddsaVerify", "MacTest", "MacWithIvTest", "PrimalityTest", "EcCurveTest"),
        *("JsonWebSignature", "JsonWebKey", "JsonWebEncryption", "MLKEMDecapsValidationTest"),
    ],
)
def test_wycheproof_types_that_only_accept_or_reject(work, kind):
    document = wycheproof(kind, [{"msg": "01", "result": "acceptable"}], publicKey={"pk": "02"})
    configure(work, "w.json", document, 'format = "wycheproof"')
    vector = listed(work).vectors["w/1"]
    assert vector["input"] == {"type": kind, "publicKey": {"pk": "02"}, "msg": "01"}
    assert vector["expected"] == EITHER


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ('{ SmallIv = "invalid" }', INVALID),
        ('{ Legacy = "valid", Empty = "invalid" }', VALID | {"output": "03"}),
        ('{ Empty = "invalid" }', EITHER | {"output": "03"}),
        ('"invalid"', INVALID),
    ],
)
def test_wycheproof_settles_only_acceptable_cases(work, setting, expected):
    configure(work, "w.json", AEAD, f'format = "wycheproof"\noptions.acceptable = {setting}')
    found = listed(work).each("expected")
    assert (found["w/1"]["verdict"], found["w/3"]) == ("valid", expected)


@pytest.mark.parametrize(
    ("document", "keys", "message"),
    [
        (AEAD | {"numberOfTests": 4}, "", "numberOfTests is 4, but the file has 3 tests"),
        (wycheproof("NewTest", [{"result": "valid"}]), "", '"NewTest" is unknown'),
        (wycheproof("AeadTest", [{"result": "valid"}]), "", "no rule of `expect` takes it"),
        (wycheproof("MacTest", [{"result": "fine"}]), "", 'the result "fine" is not'),
        (AEAD, 'options.acceptable = { SmallIv = "valid", Legacy = "invalid" }', "both ways"),
        (AEAD, 'options.acceptable = { SmallIv = "no" }', "cannot be 'no'"),
        (AEAD, 'options.aceptable = "valid"', 'did you mean "acceptable"'),
    ],
)
def test_wycheproof_never_guesses(work, document, keys, message):
    configure(work, "w.json", document, f'format = "wycheproof"\n{keys}')
    assert message in refusal(work)


@pytest.mark.parametrize(
    ("preset", "document", "name", "asked", "expected"),
    [
        (
            "json-schema-test-suite",
            [
                {
                    "description": "g",
                    "schema": {},
                    "tests": [{"description": "t", "data": None, "valid": False}],
                }
            ],
            "f/g/t",
            {"schema": {}, "data": None},
            INVALID,
        ),
        (
            "jsonpath-cts",
            {"tests": [{"name": "n", "selector": "$", "document": 1, "results": [[1], [2]]}]},
            "n",
            {"selector": "$", "document": 1},
            VALID | {"output_any_of": [[1], [2]]},
        ),
        (
            "json-patch-tests",
            [{"doc": 1, "patch": [], "expected": None}, {"comment": "alone"}],
            "f/0",
            {"doc": 1, "patch": []},
            VALID | {"output": None},
        ),
        (
            "wycheproof",
            wycheproof("MacTest", [{"result": "valid"}]),
            "f/1",
            {"type": "MacTest"},
            VALID,
        ),
    ],
)
def test_a_preset_is_suggested_and_gives_fixed_ids(work, preset, document, name, asked, expected):
    work.write("f.json", document)
    assert f"it looks like {preset}:" in refusal(work, "f.json")
    suite = listed(work, "f.json", "--format", preset)
    assert (suite.each("input"), suite.each("expected")) == ({name: asked}, {name: expected})


def test_toml_test_follows_its_list_or_takes_the_whole_copy(work):
    for name in ("valid/a.toml", "invalid/b.toml", "invalid/new.toml"):
        work.write(f"t/{name}", "a = 1")
    work.write("t/valid/a.json", {"a": {"type": "integer", "value": "1"}})
    assert "it looks like toml-test:" in refusal(work, "t")
    assert 'did you mean "t"?' in refusal(work, ".", "--format", "toml-test")
    arguments = ["t", "--format", "toml-test"]
    assert list(listed(work, *arguments).vectors) == ["invalid/b", "invalid/new", "valid/a"]
    work.write("t/files-toml-1.0.0", "valid/a.toml\nvalid/a.json\ninvalid/b.toml\n")
    assert list(listed(work, *arguments).vectors) == ["invalid/b", "valid/a"]
    (work.path / "t/invalid/b.toml").unlink()
    assert "lists files that are missing: invalid/b.toml" in refusal(work, *arguments)


def test_a_toml_test_decoder_runs_under_exec(work):
    work.write("t/valid/a.toml", "a = 1e2")
    work.write("t/valid/a.json", {"a": {"type": "float", "value": "100.0"}})
    work.write("t/invalid/b.toml", b"\xff")
    decoder = """
        import sys
        if not sys.stdin.buffer.read().isascii():
            sys.exit("not text")
        print('{"a": {"type": "float", "value": "1e+02"}}')
    """
    work.write("decoder.py", decoder)
    done = work.run("t", "--format", "toml-test", "--exec", "python decoder.py")
    assert done.statuses == {"t/invalid/b": "pass", "t/valid/a": "pass"}


def test_a_decoder_that_rejects_with_a_traceback_is_told_of_a_key_that_works(work):
    work.write("t/valid/a.toml", "")
    work.write("t/valid/a.json", {})
    work.write("t/invalid/b.toml", "k = = 1")
    work.write("d.py", "import sys\nif sys.stdin.read(): raise ValueError\nprint('{}')")
    config = """
        [suites.t]
        path = "t"
        format = "toml-test"
        [implementations.d]
        exec = ["python", "d.py"]
    """
    work.write("vecrun.toml", config)
    done = work.run()
    assert done.statuses == {"t/invalid/b": "fail", "t/valid/a": "pass"}
    work.write("vecrun.toml", config + re.search("crash_pattern = .*", done.log)[0])
    assert work.run().code == 0


def test_a_preset_of_ones_own_has_options_and_can_be_overridden(work):
    preset = """
        format = "json"
        options = { field = "a" }
        id = "'theirs'"
        input = "get(case, options.field)"
    """
    work.write("presets/mine.toml", preset)
    keys = 'format = "presets/mine.toml"\noptions.field = "b"\nid = "\'ours\'"'
    configure(work, "t.json", [{"a": 1, "b": 2}], keys)
    assert listed(work).each("input") == {"ours": 2}
    work.write("u.json", [{"a": 1, "b": 2}])
    assert listed(work, "u.json", "--format", "presets/mine.toml").each("input") == {"theirs": 1}
    work.write("presets/mine.toml", 'format = "mine.toml"\noptions.field = "a"')
    assert "builds on itself" in refusal(work)


def test_a_jsonpath_file_needs_a_document_only_for_a_valid_selector(work):
    invalid = {"name": "bad", "selector": "$[", "invalid_selector": True}
    arguments = "cts.json", "--format", "jsonpath-cts"
    work.write("cts.json", {"tests": [invalid]})
    assert listed(work, *arguments).inputs == [{"selector": "$["}]
    work.write("cts.json", {"tests": [invalid, {"name": "ok", "selector": "$.a", "result": []}]})
    assert "no test has a document" in refusal(work, *arguments)
    work.write("cts.json", {"tests": [{"name": "bad", "invalid_selector": True}]})
    assert "must have a selector" in refusal(work, *arguments)
