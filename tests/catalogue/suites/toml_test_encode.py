FOLDER = "toml-test"
SAMPLE = {
    "valid/first.toml": "apple",
    "valid/first.json": '{"a": {"type": "string", "value": "lemon"}}',
    "valid/third.toml": "peach",
    "valid/third.json": '{"a": {"type": "string", "value": "mango"}}',
}
