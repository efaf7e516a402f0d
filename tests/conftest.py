import shutil

import pytest
from origins import Repository, serving
from support import Workspace


@pytest.fixture
def work(tmp_path):
    return Workspace(tmp_path)


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser):
    """Opens a page, which must ask for nothing else and raise no complaint."""
    pages, trouble = [], []

    def open_page(file, address="", **options):
        pages.append(page := browser.new_page(**options))
        for event in ("pageerror", "console", "dialog"):
            page.on(event, lambda what: trouble.append(what))
        page.on("request", lambda r: r.url.split("#")[0] == file.as_uri() or trouble.append(r))
        page.goto(f"{file.as_uri()}#{address}".removesuffix("#"))
        return page

    yield open_page
    for page in pages:
        page.close()
    assert not trouble


@pytest.fixture
def upstream(tmp_path_factory):
    return Repository(tmp_path_factory.mktemp("upstream") / "suite")


@pytest.fixture
def server():
    with serving() as server:
        yield server
