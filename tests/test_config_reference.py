"""Every key of the config and of the gaps file is described, in its schema and in the manual."""

import json
import re

import pytest
from support import REPOSITORY
from vecrun.runner.commands.schema import meanings, published_schemas
from vecrun.vectors.presets import About


def letters(text):
    """The manual escapes some signs, and the schema does not."""
    return re.sub(r"\W", "", text)


@pytest.fixture(scope="module")
def manual():
    return letters("".join(p.read_text(encoding="utf-8") for p in REPOSITORY.glob("docs/*.md")))


@pytest.mark.parametrize("name", ["config", "gaps"])
def test_each_key_has_a_meaning_that_the_manual_shows(manual, name):
    """These two schemas are made from the very types that check the files."""
    schema = json.loads(published_schemas()[name]())
    tables = [*schema["$defs"].values(), *[schema] * (name == "config")]
    for key, entry in (pair for table in tables for pair in table["properties"].items()):
        assert "description" in entry, f"put a docstring below the field {key}"
        assert letters(key + entry["description"]) in manual, f"no page has the table with {key}"


def test_each_key_of_a_preset_has_a_meaning():
    assert tuple(meanings(About)) == About.__struct_fields__
