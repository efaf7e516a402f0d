import jmespath
from jmespath import exceptions

_VERDICTS = {
    exceptions.ArityError: "invalid-arity",
    exceptions.JMESPathTypeError: "invalid-type",
    exceptions.UnknownFunctionError: "unknown-function",
    exceptions.JMESPathError: "syntax",
    ValueError: "invalid-value",
}


def search(test):
    try:
        return {"verdict": "valid", "output": jmespath.search(test["expression"], test["data"])}
    except ValueError as error:
        return {"verdict": next(v for kind, v in _VERDICTS.items() if isinstance(error, kind))}
