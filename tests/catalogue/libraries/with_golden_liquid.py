import liquid


def render(test):
    # The library's lax mode hides every error, and the suite's does not.
    environment = liquid.Environment(loader=liquid.DictLoader(test["templates"]))
    return environment.from_string(test["template"]).render(**test["data"])
