from plain_loops import json_of, lines

COUNT = 75
NOTICES_NEW_FIELDS = False
_QUESTIONS = [{"tcId": 1, "seed": "01"}, {"tcId": 2, "seed": "02"}]
_ANSWERS = [{"tcId": 2, "digest": "03"}, {"tcId": 1, "digest": "04"}]
SAMPLE = {
    "prompt.json": lines(
        {
            "algorithm": "Sealed",
            "mode": "quick",
            "revision": "early",
            "testGroups": [{"tgId": 1, "size": 8, "tests": _QUESTIONS}],
        }
    ),
    "expectedResults.json": lines({"testGroups": [{"tgId": 1, "tests": _ANSWERS}]}),
}


def loop(root):
    for file in root.rglob("prompt.json"):
        prompt, answers = json_of(file), json_of(file.with_name("expectedResults.json"))
        by_id = {t["tcId"]: t for group in answers["testGroups"] for t in group["tests"]}
        shared = {name: prompt[name] for name in ("algorithm", "mode", "revision")}
        for group in prompt["testGroups"]:
            shared |= {name: group[name] for name in ("testType", "parameterSet")}
            for test in group["tests"]:
                keys = {name: bytes.fromhex(by_id[test["tcId"]][name]) for name in ("ek", "dk")}
                yield None, shared | {"d": test["d"], "z": test["z"]}, keys
