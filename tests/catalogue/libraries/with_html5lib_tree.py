import html5lib


def parse(test):
    parser = html5lib.HTMLParser(html5lib.getTreeBuilder("dom"))
    if test["context"]:
        tree = parser.parseFragment(test["text"], test["context"], scripting=test["scripting"])
    else:
        tree = parser.parse(test["text"], scripting=test["scripting"])
    text = parser.tree.testSerializer(tree).partition("\n")[2]
    return f"\n{text}".replace("\n|  ", "\n| ").replace("<html ", "<")[1:]
