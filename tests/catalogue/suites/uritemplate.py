from plain_loops import REJECTION, json_of, two_of

NOTICES_NEW_FIELDS = False
SAMPLE = two_of(
    {
        "first": {
            "variables": {"peach": "mango"},
            "testcases": [["apple", "lemon"], ["grape", False], ["olive", ["melon", "berry"]]],
        }
    }
)


def loop(root):
    for group in (group for file in root.glob("*.json") for group in json_of(file).values()):
        for template, result in group["testcases"]:
            wanted = result.__contains__ if isinstance(result, list) else result
            asked = {"template": template, "variables": group["variables"]}
            yield None, asked, REJECTION if result is False else wanted
