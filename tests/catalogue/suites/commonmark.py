from plain_loops import text_of

FENCE = "`" * 32
SAMPLE = {
    "spec.txt": f"# Fruit\n\n{FENCE} example\napple→\n.\nlemon\n{FENCE}\n\n"
    f"{FENCE} example\ngrape\n.\nmelon\n{FENCE}\n"
}


def loop(root):
    fence = "`" * 32
    for block in text_of(root / "spec.txt").replace("→", "\t").split(f"{fence} example")[1:]:
        markdown, html = f"{block.partition(fence)[0]}".split("\n.\n", 1)
        wanted = html.replace(">\n<", "><")
        yield None, f"{markdown}\n"[1:], lambda got, w=wanted: got.replace(">\n<", "><") == w
