from plain_loops import characters, rows_of, unicode_files

COUNT = 5 * 19074
files = unicode_files
SAMPLE = {
    "NormalizationTest.txt": "@Part0\n212B;00C5;0041 030A;00C5;0041 030A; # first\n"
    "00B2;00B2;00B2;0032;0032;\n"
}


def loop(root):
    for row in rows_of(root / "NormalizationTest.txt"):
        c1, c2, c3, c4, c5 = map(characters, row.split(";")[:5])
        for text in (c1, c2, c3):
            yield None, text, {"NFC": c2, "NFD": c3, "NFKC": c4, "NFKD": c5}
        for text in (c4, c5):
            yield None, text, {"NFC": c4, "NFD": c5, "NFKC": c4, "NFKD": c5}
