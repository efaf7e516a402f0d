from plain_loops import text_of

_TEXT = "Fruit:\n\n```\napple\n.\nlemon\n```\n\n```` a\n```grape\n.\nmelon\n````\n"
SAMPLE = {"alpha.test": _TEXT, "gamma.test": _TEXT}


def loop(root):
    for file in set(root.glob("test/*.test")) - {root / "test/filters.test"}:
        rest = iter(text_of(file).split("\n"))
        for opening in (line for line in rest if line.startswith("```")):
            flags = opening.lstrip("`")
            text, wanted = (
                "".join(f"{line}\n" for line in iter(rest.__next__, last))
                for last in (".", opening.removesuffix(flags))
            )
            if "a" in flags:
                yield "to-ast", {"text": text, "source_positions": "p" in flags}, wanted
            else:
                yield "to-html", text, wanted
