from jsonschema import Draft202012Validator as Validator
from referencing import Registry, Resource
from referencing.jsonschema import DRAFT202012


def _refuse(uri):
    raise LookupError(f"{uri} is not among the remotes")


def is_valid(test):
    registry = Registry(retrieve=_refuse).with_resources(
        (remote["uri"], Resource.from_contents(remote["schema"], DRAFT202012))
        for remote in test.get("remotes", [])
    )
    formats = Validator.FORMAT_CHECKER if test.get("assert_formats") else None
    return Validator(test["schema"], registry=registry, format_checker=formats).is_valid(
        test["data"]
    )
