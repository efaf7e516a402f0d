from plain_loops import text_of

_TREE = "#data\n{}\n#errors\n{}#document\n| {}\n"
SAMPLE = dict.fromkeys(
    ("alpha.dat", "gamma.dat"),
    _TREE.format("apple", "", "lemon")
    + "\n"
    + _TREE.format("grape", "#document-fragment\npeach\n#script-on\n", "melon"),
)


def loop(root):
    for file in root.glob("tree-construction/**/*.dat"):
        for block in f"\n\n{text_of(file)}".split("\n\n#data")[1:]:
            data, rest = block.split("\n#errors\n", 1)
            heads, tree = f"\n{rest}".split("\n#document\n", 1)
            context = heads.partition("\n#document-fragment\n")[2].partition("\n")[0]
            asked = {"text": data[1:], "context": context or None}
            for scripting, unless in ((False, "\n#script-on"), (True, "\n#script-off")):
                if unless not in heads:
                    yield None, asked | {"scripting": scripting}, tree.rstrip("\n")
