import json

from plain_loops import rows_of

SAMPLE = {
    "encoding.csv": "# Fruit\n1,2,3,4,5,apple\n",
    "decoding.csv": "grape,1,2,3,4,5\n",
    "validityTests.csv": "peach,true,false,true\n",
    "shortCodeTests.csv": "lemon,1,2,melon,B\n",
}


def _near(wanted):
    return lambda got: all(abs(got[name] - number) <= 1e-10 for name, number in wanted.items())


def loop(root):
    def rows(name):
        return [row.split(",") for row in rows_of(root / f"test_data/{name}.csv")]

    def named(names, cells):
        return dict(zip(names.split(), map(json.loads, cells), strict=True))

    for *place, _, _, length, code in rows("encoding"):
        yield "encode", named("latitude longitude length", [*place, length]), code
    for code, *area in rows("decoding"):
        yield "decode", code, _near(named("length south west north east", area))
    for code, *truths in rows("validityTests"):
        yield "classify", code, named("valid short full", truths)
    for full, *place, short, kind in rows("shortCodeTests"):
        if kind in "BS":
            yield "shorten", named("latitude longitude", place) | {"code": full}, short
        if kind in "BR":
            yield "recover-nearest", named("latitude longitude", place) | {"code": short}, full
