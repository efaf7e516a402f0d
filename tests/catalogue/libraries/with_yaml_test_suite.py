import yaml

_MARKS = {"Stream": "STR", "Document": "DOC", "Mapping": "MAP", "Sequence": "SEQ"}
_ESCAPES = str.maketrans({"\\": r"\\", "\n": r"\n", "\t": r"\t", "\r": r"\r", "\b": r"\b"})


def _line(event):
    if isinstance(event, yaml.AliasEvent):
        return f"=ALI *{event.anchor}"
    anchor, tag = getattr(event, "anchor", None), getattr(event, "tag", None)
    properties = (f" &{anchor}" if anchor else "") + (f" <{tag}>" if tag else "")
    if isinstance(event, yaml.ScalarEvent):
        return f"=VAL{properties} {event.style or ':'}{event.value.translate(_ESCAPES)}"
    name = type(event).__name__
    mark = next(mark for start, mark in _MARKS.items() if name.startswith(start))
    line = ("+" if "Start" in name else "-") + mark
    if getattr(event, "explicit", False):
        line += " ---" if "Start" in name else " ..."
    if getattr(event, "flow_style", False):
        line += " {}" if mark == "MAP" else " []"
    return line + properties


def parse(text):
    return "".join(f"{_line(event)}\n" for event in yaml.parse(text))
