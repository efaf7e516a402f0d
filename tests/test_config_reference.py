"""The manual's tables of keys name every key that the code takes, and no other."""

import json
import re

import pytest
from support import REPOSITORY
from vecrun.runner.commands.schema import published_schemas
from vecrun.vectors.presets import About

# For each kind of table in a TOML file, the sections of the manual that describe its keys.
SECTIONS = {
    "vecrun.toml": {"config.md": ["The top level"]},
    "Limits": {"limits.md": ["Limits"]},
    "Suite": {
        "config.md": ["Suites"],
        "mapping-reference.md": ["json, yaml, toml", "csv", "text", "files", "The mapping"],
    },
    "Source": {"sources.md": ["The keys"]},
    "RuleSpec": {"vectors.md": ["Matching"]},
    "Tolerance": {"vectors.md": ["Tolerances"]},
    "ExpectRule": {"mapping-reference.md": ["The rules of expect"]},
    "FileCheck": {"mapping-reference.md": ["Checks on a file"]},
    "Operation": {"mapping-reference.md": ["Operations"]},
    "Then": {"pairs.md": ["The keys"]},
    "Implementation": {"implementations.md": ["Keys for every kind", "python", "exec", "http"]},
    "CrosscheckSpec": {"evidence-reference.md": ["The keys of a cross-check"]},
    "Producer": {"evidence-reference.md": ["A producer"]},
    "Part": {"evidence-reference.md": ["An anchor or a file of tolerances"]},
    "Gap": {"gaps-reference.md": ["The gaps file"]},
    "preset": {"mapping-reference.md": ["A preset of your own"]},
}


@pytest.fixture(scope="module")
def keys_in_the_code():
    """These two schemas are made from the very types that check the files."""
    config, gaps = (json.loads(published_schemas()[name]()) for name in ("config", "gaps"))
    tables = {"vecrun.toml": config, **config["$defs"], **gaps["$defs"]}
    keys = {name: set(table["properties"]) for name, table in tables.items()}
    return keys | {"preset": set(About.__struct_fields__)}


def keys_in_the_manual(page, heading):
    """The names in the first column of the section's table of keys. `[suites.NAME]` is `suites`."""
    text = (REPOSITORY / "docs" / page).read_text(encoding="utf-8")
    [section] = re.findall(rf"(?ms)^##+ {re.escape(heading)}\n(.*?)(?=^##|\Z)", text)
    [table] = re.findall(r"(?m)^\| Key \|.*\n((?:\|.*\n)+)", section)
    return {
        key for row in table.splitlines() for key in re.findall(r"`\[?(\w+)", row.split("|")[1])
    }


def test_every_kind_of_table_has_a_section(keys_in_the_code):
    assert set(keys_in_the_code) == set(SECTIONS)


@pytest.mark.parametrize("table", SECTIONS)
def test_the_manual_has_the_keys_of_the_code(keys_in_the_code, table):
    sections = [(page, name) for page, headings in SECTIONS[table].items() for name in headings]
    described = set().union(*(keys_in_the_manual(*section) for section in sections))
    assert described == keys_in_the_code[table], f"correct the table of keys in {sections}"
