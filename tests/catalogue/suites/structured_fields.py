from plain_loops import FIELDS, REJECTION, MayReject, json_of, spelt_as, two_of

SAMPLE = two_of(FIELDS)


def loop(root):
    for test in (test for file in root.glob("*.json") for test in json_of(file)):
        wanted = REJECTION if test.get("must_fail") else spelt_as(test["expected"])
        asked = {"type": test["header_type"], "value": ", ".join(test["raw"])}
        yield None, asked, MayReject(wanted) if test.get("can_fail") else wanted
