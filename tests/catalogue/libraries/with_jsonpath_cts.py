import jsonpath_rfc9535


def find(test):
    return jsonpath_rfc9535.find(test["selector"], test.get("document")).values()


def find_paths(test):
    return jsonpath_rfc9535.find(test["selector"], test.get("document")).paths()
