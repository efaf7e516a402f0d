import idna


def convert(name):
    return idna.encode(name, uts46=True, std3_rules=True).decode()
