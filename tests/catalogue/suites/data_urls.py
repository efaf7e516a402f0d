from plain_loops import REJECTION, json_of, lines

NOTICES_NEW_FIELDS = False
SAMPLE = {"data-urls.json": lines([["apple", "lemon", [1]], ["grape", None]])}


def loop(root):
    for url, mime_type, *body in json_of(root / "data-url/tests/data-urls.json"):
        yield None, url, {"mime_type": mime_type, "body": body[0]} if mime_type else REJECTION
