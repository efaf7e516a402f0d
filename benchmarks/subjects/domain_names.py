import idna


def to_ascii(name: str) -> str:
    return idna.encode(name, uts46=True, std3_rules=True).decode()
