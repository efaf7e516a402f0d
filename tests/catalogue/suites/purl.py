from plain_loops import REJECTION, tests_in, two_of

SAMPLE = two_of(
    {
        "tests": [
            {"test_type": "parse", "input": "apple", "expected_output": {"name": "lemon"}},
            {"test_type": "validate", "input": "peach", "expected_output": "mango"},
            {
                "description": "second",
                "test_type": "build",
                "input": {"name": "grape"},
                "expected_failure": True,
            },
        ]
    }
)


def loop(root):
    for test in tests_in(root, "tests/**/*.json"):
        wanted = REJECTION if test["expected_failure"] else test["expected_output"]
        yield test["test_type"], test["input"], wanted
