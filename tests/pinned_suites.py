"""A project whose one suite has a `source`, for the tests of fetching."""

import pytest
from origins import doubling
from vecrun.runner.project.opening import Project

FILES = {"tests/a.json": doubling(1, 2), "tests/b.json": doubling(3), "other/c.json": doubling(4)}


def pin(upstream, files=FILES):
    return f'git = "{upstream.address}", commit = "{upstream.commit(files)}"'


def configure(work, source, keys='path = "tests"', top=""):
    work.write("adapter.py", "def double(number):\n    return 2 * number\n")
    implementation = '[implementations.mine]\npython = "adapter.py:double"\n'
    work.write(
        "vecrun.toml", f"{top}\n{implementation}[suites.s]\nsource = {{ {source} }}\n{keys}\n"
    )


def cases_in(work):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VECRUN_CACHE", str(work.cache))
        project = Project(work.path / "vecrun.toml")
        return list(project.open_suite("s", project.specs["s"]).cases())


def assert_refused(work, *words, env=None):
    """The error has these words, and the cache is left with nothing in it."""
    refused = work.vecrun("fetch", env=env)
    assert refused.code == 1 and all(word in refused.stderr for word in words), refused
    assert list((work.cache / "sources").iterdir()) == []
    return refused
