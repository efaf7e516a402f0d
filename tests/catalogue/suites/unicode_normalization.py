from plain_loops import characters, rows_of, unicode_files

COUNT = 19074
files = unicode_files
SAMPLE = {
    "NormalizationTest.txt": "@Part0\n212B;00C5;0041 030A;00C5;0041 030A; # first\n"
    "00B2;00B2;00B2;0032;0032;\n"
}


def loop(root):
    for row in rows_of(root / "NormalizationTest.txt"):
        source, *forms = map(characters, row.split(";")[:5])
        yield None, source, dict(zip(("NFC", "NFD", "NFKC", "NFKD"), forms, strict=True))
