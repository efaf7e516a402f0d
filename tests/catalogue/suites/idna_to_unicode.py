from plain_loops import REJECTION, text_of, unescaped

FOLDER = "idna"
REJECTIONS = ["UnicodeError"]
SAMPLE = {"IdnaTestV2.txt": "apple; lemon; ; ; ; ; # first\ngrape; ; [V6]; ; ; ;\n"}


def loop(root):
    for line in text_of(root / "idna/tests/IdnaTestV2.txt").split("\n"):
        if cells := [c.strip(" \t") for c in line.partition("#")[0].split(";")][:-4]:
            source, unicode, status = cells
            name, result = (unescaped("" if c == '""' else c) for c in (source, unicode or source))
            yield None, name, result if status in ("", "[]") else REJECTION
