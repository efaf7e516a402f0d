import regex


def clusters(text):
    return regex.findall(r"\X", text)
