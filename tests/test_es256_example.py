"""examples/es256: a Python and a Node library verify each other's tokens."""

import re
import shutil

import pytest
from support import REPOSITORY, needs_jose

pytest.importorskip("jwt")
EXAMPLE, INSTALLED = REPOSITORY / "examples/es256", REPOSITORY / "examples/dpop"


@needs_jose
def test_the_grid_is_as_the_readme_shows_until_a_verifier_ignores_signatures(work):
    unwanted = shutil.ignore_patterns("node_modules")
    shutil.copytree(EXAMPLE, work.path, dirs_exist_ok=True, ignore=unwanted)
    assert work.read("package.json") == (INSTALLED / "package.json").read_text()
    (work.path / "node_modules").symlink_to(INSTALLED / "node_modules")
    done = work.run()
    [grid] = re.findall(r"```text\n([^`]*)```", work.read("README.md"))
    assert (done.code, grid in done.stdout) == (0, True), done

    careless = '["ES256"], {"verify_signature": False, "verify_exp": True, "verify_nbf": True})'
    work.write("tokens.py", work.read("tokens.py").replace('["ES256"])', careless).encode())
    results = work.run().report["results"]
    assert {(r["implementation"], r["id"]) for r in results if r["status"] != "pass"} == {
        (f"{signer} -> pyjwt", "es256/another-key") for signer in ("pyjwt", "jose")
    }
