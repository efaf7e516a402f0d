"""What the tests of evidence share."""

import hashlib
import json

import jsonschema
from support import REPOSITORY


def sealed(work, out, *arguments, **keywords):
    """A run into a bundle, which must hold."""
    finished = work.run(*arguments, "--out", out, **keywords)
    analyzed = work.vecrun("analyze", out)
    assert analyzed.code == 0, (finished, analyzed)
    return finished


def contents(folder):
    files = (file for file in folder.rglob("*") if file.is_file())
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in files}


def lines(file):
    return [json.loads(line) for line in file.read_bytes().splitlines()]


def replace_in(file, old, new):
    content = file.read_bytes()
    assert old.encode() in content, content
    file.write_bytes(content.replace(old.encode(), new.encode(), 1))


def reseal(bundle, **members):
    """Bring the manifest up to date with edited files."""
    manifest = json.loads((bundle / "manifest.json").read_text()) | members
    for entry in manifest["files"]:
        content = (bundle / entry["path"]).read_bytes()
        entry.update(size=len(content), sha256=hashlib.sha256(content).hexdigest())
    (bundle / "manifest.json").write_text(json.dumps(manifest))


def validate(name, *documents):
    schema = json.loads((REPOSITORY / f"evidence/schemas/{name}.json").read_text())
    assert documents
    for document in documents:
        jsonschema.validate(document, schema)
