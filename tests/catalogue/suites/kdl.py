from plain_loops import REJECTION, text_of

SAMPLE = {
    "input/first.kdl": "apple",
    "expected_kdl/first.kdl": "lemon",
    "input/third.kdl": "peach",
    "expected_kdl/third.kdl": "mango",
    "input/second_fail.kdl": "grape",
}


def loop(root):
    for file in root.glob("tests/test_cases/input/*.kdl"):
        printed = file.parent.with_name("expected_kdl") / file.name
        yield None, text_of(file), text_of(printed) if printed.exists() else REJECTION
