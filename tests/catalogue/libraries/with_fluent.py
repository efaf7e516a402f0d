from fluent.syntax import parse as parse_resource


def parse(text):
    return parse_resource(text).to_json()
