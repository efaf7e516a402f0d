import yaml
from plain_loops import text_of

_AGENT = "- user_agent_string: {}\n  family: {}\n  major: '7'\n  minor:\n  patch:\n"
SAMPLE = {
    "test_ua.yaml": "test_cases:\n"
    + _AGENT.format("apple", "lemon")
    + _AGENT.format("grape", "melon")
}


def loop(root):
    for test in yaml.safe_load(text_of(root / "tests/test_ua.yaml"))["test_cases"]:
        parts = {name: test[name] for name in ("family", "major", "minor", "patch")}
        yield None, test["user_agent_string"], parts
