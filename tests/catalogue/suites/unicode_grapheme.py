from plain_loops import characters, rows_of, unicode_files

COUNT = 602
files = unicode_files
SAMPLE = {"GraphemeBreakTest.txt": "# first\n÷ 0041 \xd7 030A ÷ 0042 ÷\n÷ 0043 ÷\n"}


def loop(root):
    for row in rows_of(root / "GraphemeBreakTest.txt"):
        yield None, characters(row), [characters(part) for part in row.split("÷")[1:-1]]
