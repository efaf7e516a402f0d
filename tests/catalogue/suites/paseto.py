from plain_loops import REJECTION, lines, tests_in

REJECTIONS = ["pyseto.exceptions.PysetoError", "ValueError"]
_TOKEN = {"token": "apple", "footer": "", "implicit-assertion": "peach"}
SAMPLE = {
    f"v{version}.json": lines(
        {
            "tests": [
                _TOKEN
                | {"name": f"{version}-E", "expect-fail": False, "key": "01"}
                | {"payload": "lemon"},
                _TOKEN
                | {"name": f"{version}-F", "expect-fail": True, "public-key": "02"}
                | {"public-key-pem": "grape"},
            ]
        }
    )
    for version in (3, 4)
}


def loop(root):
    for version in (1, 2, 3, 4):
        for test in tests_in(root, f"v{version}.json"):
            asked = {
                "version": version,
                "purpose": "local" if "key" in test else "public",
                "key": test.get("key") or test["public-key"],
                "pem": test.get("public-key" if version == 1 else "public-key-pem"),
                "token": test["token"],
                "footer": test["footer"],
                "implicit_assertion": test["implicit-assertion"],
            }
            yield None, asked, REJECTION if test["expect-fail"] else test["payload"]
