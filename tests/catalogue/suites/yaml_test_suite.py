from plain_loops import REJECTION, text_of

FOLDER = "yaml"
REJECTIONS = ["yaml.error.YAMLError"]
SAMPLE = {
    "A1/===": "first",
    "A1/in.yaml": "apple",
    "A1/test.event": "lemon",
    "B2/===": "second",
    "B2/in.yaml": "grape",
    "B2/test.event": "melon",
    "B2/error": "",
}


def loop(root):
    for file in root.rglob("in.yaml"):
        events = text_of(file.with_name("test.event"))
        yield None, text_of(file), REJECTION if file.with_name("error").exists() else events
