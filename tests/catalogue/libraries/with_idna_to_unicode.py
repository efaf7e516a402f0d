import idna


def convert(name):
    return idna.decode(name, uts46=True, std3_rules=True)
