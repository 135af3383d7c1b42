import pytest
from browsing import BROWSER, BROWSER_FLAGS, NETWORK, serving
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session")
def site(six_pieces):
    with serving(six_pieces) as address:
        yield address


# Playwright keeps an event loop running in this thread, so it must stop before other tests run.
@pytest.fixture(scope="module")
def browser():
    if not BROWSER:
        pytest.skip("no Chromium is installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER, args=BROWSER_FLAGS)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser, site):
    """Open a page, or a blank one if the path is None.

    A script's error, or a request to another host, fails the test.
    """
    faults, contexts = [], []

    def open_page(path="", base=site, before="", **device):
        contexts.append(browser.new_context(**device))
        page = contexts[-1].new_page()
        page.add_init_script(NETWORK.read_text() + before)
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith(base) or faults.append(request))
        if path is not None:
            page.goto(base + path)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
