from plain_loops import REJECTION, json_of, lines

REJECTIONS = ["TypeError", "AttributeError"]
NOTICES_NEW_FIELDS = False
SAMPLE = {
    "validation.json": lines(
        {"first": {"schema": {"type": "apple"}, "instance": 1, "errors": ["lemon"]}}
    ),
    "invalid_schemas.json": lines({"second": {"enum": "grape"}}),
}


def loop(root):
    def ordered(errors):
        return sorted((error["instancePath"], error["schemaPath"]) for error in errors)

    for test in json_of(root / "tests/validation.json").values():
        errors = ordered(test.pop("errors"))
        yield None, test, lambda got, errors=errors: ordered(got) == errors
    for schema in json_of(root / "tests/invalid_schemas.json").values():
        yield None, {"schema": schema, "instance": None}, REJECTION
