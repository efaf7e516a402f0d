from pyld import jsonld


def expand(test):
    def load(url, _=None):
        return {"contextUrl": None, "documentUrl": url, "document": test["documents"][url]}

    try:
        output = jsonld.expand(test["document"], test["options"] | {"documentLoader": load})
    except jsonld.JsonLdError as error:
        while not error.code and isinstance(error.__cause__, jsonld.JsonLdError):
            error = error.__cause__
        return {"verdict": error.code or "invalid"}
    return {"verdict": "valid", "output": output}
