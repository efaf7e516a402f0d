import json5


def parse(text):
    return json5.loads(text)
