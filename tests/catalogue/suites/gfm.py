from plain_loops import NOTHING, text_of

FENCE = "`" * 32
SAMPLE = {
    "spec.txt": f"# Fruit\n\n{FENCE} example\napple→\n.\nlemon\n{FENCE}\n\n"
    f"{FENCE} example table\ngrape\n.\nmelon\n{FENCE}\n"
}


def loop(root):
    for block in text_of(root / "test/spec.txt").replace("→", "\t").split(f"{FENCE} example")[1:]:
        example, html = block.partition(FENCE)[0].split("\n.\n", 1)
        label, markdown = f"{example}\n".split("\n", 1)
        asked = {"markdown": markdown, "extensions": label.split()}
        yield None, asked, NOTHING if "disabled" in label else html
