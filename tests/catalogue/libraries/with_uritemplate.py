import uritemplate


def expand(test):
    return uritemplate.expand(test["template"], test["variables"])
