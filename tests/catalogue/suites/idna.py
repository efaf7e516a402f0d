from plain_loops import REJECTION, text_of, unescaped

REJECTIONS = ["UnicodeError"]
SAMPLE = {"IdnaTestV2.txt": "apple; lemon; ; ; ; ; # first\ngrape; ; [V6]; melon; ; ;\n"}


def loop(root):
    for line in text_of(root / "idna/tests/IdnaTestV2.txt").split("\n"):
        if cells := [c.strip(" \t") for c in line.partition("#")[0].split(";")][:-2]:
            source, unicode, unicode_status, ascii, ascii_status = cells
            name, result = (
                unescaped("" if cell == '""' else cell)
                for cell in (source, ascii or unicode or source)
            )
            yield (
                None,
                name,
                result if (ascii_status or unicode_status) in ("", "[]") else REJECTION,
            )
