from plain_loops import lines, tests_in

FOLDER = "paseto"
_TEST = {"expect-fail": False, "payload": "apple", "footer": "", "implicit-assertion": "peach"}
SAMPLE = {
    f"v{version}.json": lines(
        {
            "tests": [
                _TEST | {"name": f"{version}-E", "key": "01", "nonce": "02", "token": "lemon"},
                _TEST | {"name": f"{version}-S", "secret-key": "03", "token": "melon"},
            ]
        }
    )
    for version in (2, 4)
}


def loop(root):
    for version in (1, 2, 3, 4):
        for test in tests_in(root, f"v{version}.json"):
            if not test["expect-fail"] and ("nonce" in test or version in (2, 4)):
                asked = {
                    "version": version,
                    "purpose": test["token"].split(".")[1],
                    "key": test.get("key") or test["secret-key"],
                    "nonce": test.get("nonce"),
                    "payload": test["payload"],
                    "footer": test["footer"],
                    "implicit_assertion": test["implicit-assertion"],
                }
                yield None, asked, test["token"]
