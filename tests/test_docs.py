"""The manual's files and commands, run as they are printed."""

import re
import runpy
import shlex
import sys

import pytest
from listing import printed
from support import REPOSITORY, SUITES, needs, needs_suites

BLOCK = re.compile(r"(?:`([\w./-]+)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)
GUIDE = (REPOSITORY / "docs/getting-started.md").read_text(encoding="utf-8").split("\n## ")
MAPPINGS = (REPOSITORY / "docs/mappings.md").read_text(encoding="utf-8")
RECIPES = MAPPINGS.partition("\n## Readers")[0].split("\n## ")[1:]
README = (REPOSITORY / "README.md").read_text(encoding="utf-8")
FIRST_SCREEN, _, REST_OF_README = README.partition("\n## ")
_, BY_NAME, EXPLORING, MUTATING = FIRST_SCREEN.split("\n**")


def follow(work, text):
    """Write each named block, and run each `$` line. What is shown below it must be printed.

    In what is shown, `...` stands for text that is left out.
    """
    commands = 0
    for name, language, content in BLOCK.findall(text):
        if name:
            work.write(name, content)
        for step in f"\n{content}".split("\n$ ")[1:] if language == "console" else ():
            command, *shown = step.strip().splitlines()
            words = shlex.split(command)
            if words[:2] == ["pip", "install"]:  # Beside the adapter, no other test will find it.
                words += ["--upgrade", "--no-compile", "--target", "."]
            finished = work.command(*words)
            stated = re.search(r"\(exit (\d)\)", step)
            assert finished.code == (int(stated[1]) if stated else 0), finished
            assert all(p in finished.log for line in shown for p in line.split("...")), finished
            commands += 1
    return commands


def test_the_readmes_own_vectors(work):
    assert follow(work, REST_OF_README) == 2


@needs_suites
def test_the_readmes_suite_by_name(work):
    """No test reaches a public host, so a copy stands in for the source."""
    copy = shlex.quote(str(SUITES / "commonmark"))
    assert follow(work, BY_NAME.replace(" run -", f" run {copy} -")) == 1


@needs_suites
@pytest.mark.slow
@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="it shows the tomllib of Python 3.11")
def test_the_readmes_disagreement_and_hole_are_real(work):
    example = REPOSITORY / "examples/toml"
    work.write("adapter.py", (example / "adapter.py").read_bytes())
    config = (example / "vecrun.toml").read_text(encoding="utf-8")
    copy = 'path = "${VECRUN_SUITES}/toml-test"\nformat ='
    work.write("vecrun.toml", config.replace("format =", copy))
    assert follow(work, EXPLORING + MUTATING) == 2


def test_the_generated_text_is_current():
    current_text = runpy.run_path(str(REPOSITORY / "docs/write_reference.py"))["current_text"]
    for page in REPOSITORY.glob("docs/*.md"):
        written = page.read_text(encoding="utf-8")
        assert written == current_text(page), "run `python docs/write_reference.py`"


@needs("node")
def test_the_readmes_log_is_real(work):
    log = work.vecrun("run", "--config", REPOSITORY / "examples/envelope-node/vecrun.toml").log
    assert set(BLOCK.findall(README)[-1][2].splitlines()) <= set(log.splitlines())


@needs_suites
@pytest.mark.slow
def test_a_library_under_a_public_suite(work):
    adding, _, running = GUIDE[1].partition("The config ")
    assert follow(work, adding) == 2
    work.write("spec.txt", (SUITES / "commonmark/spec.txt").read_bytes())
    work.write("vecrun.toml", re.sub(r"(source\..*\n)+", 'path = "."\n', work.read("vecrun.toml")))
    assert follow(work, running) == 10


@needs("node")
def test_a_suite_of_ones_own(work):
    assert follow(work, GUIDE[2]) == 2


@pytest.mark.parametrize("recipe", RECIPES, ids=lambda recipe: recipe.partition("\n")[0])
def test_a_recipe_gives_the_vector_that_it_shows(work, recipe):
    *files, (_, _, shown) = BLOCK.findall(recipe)
    for name, _, content in files:
        work.write(name, content.encode())
    name, *members = shown.splitlines()
    done = printed(work, "--only", name)
    assert members
    assert set(members) <= set(done.stdout.splitlines())
    assert done.stderr == "1 vector\n"


@needs("mv")
def test_an_editors_walk_through(work):
    assert follow(work, (REPOSITORY / "docs/mutate.md").read_text(encoding="utf-8")) == 7


@pytest.mark.slow
def test_a_site(work):
    assert follow(work, (REPOSITORY / "docs/site.md").read_text(encoding="utf-8")) == 3


@pytest.mark.parametrize(
    "page",
    [*REPOSITORY.glob("*.md"), *sorted(REPOSITORY.glob("docs/*.md"))],
    ids=lambda page: page.name,
)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


SIGNING = (REPOSITORY / "docs/signing.md").read_text(encoding="utf-8")


def test_the_webhook_profile(work):
    """Its key, message and signature are the example that the Standard Webhooks libraries test."""
    assert follow(work, SIGNING) == 1


def test_the_first_signed_suite(work):
    pytest.importorskip("jwt")
    work.write("s.yaml", BLOCK.findall(SIGNING)[0][2])
    adapter = """
        import jwt
        def verify(asked):
            return jwt.decode(asked["token"], jwt.PyJWK(asked["key"]), audience="shop")
    """
    work.write("adapter.py", adapter)
    done = work.run("s.yaml", "--python", "adapter.py:verify", "--rejects", "jwt.InvalidTokenError")
    assert (done.code, done.report["summary"]["pass"]) == (0, 3), done


def test_operations(work):
    page = (REPOSITORY / "docs/implementations.md").read_text(encoding="utf-8")
    assert follow(work, page.partition("\n## Operations")[2]) == 1


def test_pairs(work):
    assert follow(work, (REPOSITORY / "docs/pairs.md").read_text(encoding="utf-8")) == 1


def test_debugging(work):
    assert follow(work, (REPOSITORY / "docs/debugging.md").read_text(encoding="utf-8")) == 2
