"""What the tests of evidence share."""

import hashlib
import json

from published import validate


def sealed(work, out, *arguments, **keywords):
    """A run into a bundle, which must hold and meet the published schemas."""
    finished = work.run(*arguments, "--out", out, **keywords)
    analyzed = work.vecrun("analyze", out)
    assert analyzed.code == 0, (finished, analyzed)
    validate_bundle(work.path / out)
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
    """Bring the manifest up to date with files that were edited, added or removed."""
    files = [
        {"path": path, "size": len(content), "sha256": hashlib.sha256(content).hexdigest()}
        for path, content in contents(bundle).items()
        if path != "manifest.json"
    ]
    manifest = json.loads((bundle / "manifest.json").read_text()) | members | {"files": files}
    (bundle / "manifest.json").write_text(json.dumps(manifest))


def validate_bundle(bundle):
    for pattern, schema in {
        "manifest.json": "bundle-manifest",
        "inputs/settings.json": "bundle-settings",
        "inputs/cases/*": "bundle-case",
        "raw/*/answers.jsonl": "bundle-answer",
        "raw/*/process*": "bundle-process",
    }.items():
        for file in bundle.glob(pattern):
            if file.suffix == ".json":
                validate(schema, json.loads(file.read_bytes()))
            elif documents := lines(file)[:50]:
                validate(schema, *documents)
    if crosscheck := json.loads((bundle / "summary.json").read_bytes()).get("crosscheck"):
        validate("crosscheck", crosscheck)
