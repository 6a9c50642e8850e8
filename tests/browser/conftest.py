import pytest

from harness.chromium import chromium
from harness.lab import Lab


@pytest.fixture(scope="module")
def browser():
    # Not for the session: Playwright holds this thread's event loop, which other tests need.
    with chromium() as browser:
        yield browser


@pytest.fixture
def jp_asyncio_loop():
    """Replaces pytest-jupyter's, which would close Playwright's loop."""


@pytest.fixture
def jp_server_cleanup():
    """Replaces pytest-jupyter's: these tests have no server in this process."""


@pytest.fixture
def new_context(browser):
    """Makes browsers that share nothing. An uncaught error in the panel fails the test."""
    contexts, errors = [], []

    def new_context():
        context = browser.new_context(
            viewport={"width": 1400, "height": 900},
            permissions=["clipboard-read", "clipboard-write"],
        )
        context.on("weberror", lambda event: errors.append(event.error.stack or ""))
        contexts.append(context)
        return context

    yield new_context
    for context in contexts:
        context.close()
    assert [error for error in errors if "paddock" in error] == []


@pytest.fixture
def context(new_context):
    return new_context()


@pytest.fixture
def lab(context, server):
    return Lab(context, server).open()


@pytest.fixture
def panel(lab):
    return lab.sidebar()
