from html5lib._tokenizer import HTMLTokenizer
from html5lib.constants import tokenTypes

_KINDS = {number: name for name, number in tokenTypes.items()}


def tokenize(test):
    tokenizer, tokens = HTMLTokenizer(test["text"]), []
    first, *rest = test["state"].split()
    tokenizer.state = getattr(tokenizer, first.lower() + "".join(map(str.title, rest)))
    if test["last_start_tag"]:
        tokenizer.currentToken = {"type": "startTag", "name": test["last_start_tag"]}
    for token in tokenizer:
        kind = _KINDS[token["type"]]
        if kind == "Doctype":
            parts = ("publicId", "systemId", "correct")
            tokens.append(["DOCTYPE", token["name"] or None, *(token[p] for p in parts)])
        elif kind == "StartTag":
            tokens.append([kind, token["name"], token["data"], *[True] * token["selfClosing"]])
        elif kind in ("EndTag", "Comment"):
            tokens.append([kind, token["name" if kind == "EndTag" else "data"]])
        elif kind != "ParseError" and tokens and tokens[-1][0] == "Character":
            tokens[-1][1] += token["data"]
        elif kind != "ParseError":
            tokens.append(["Character", token["data"]])
    return tokens
