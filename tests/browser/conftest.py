import pytest

from harness.chromium import chromium
from harness.lab import Lab
from harness.notebooks import end_sessions
from harness.server import NO_LANGUAGE_SERVERS, QUICK_START, Server

# Faults in the panel's layout show best where it has the least room.
NARROWEST = 250
REMEMBER_WIDTH = """if (window === top && location.protocol === 'http:')
  localStorage['paddock:/:sidebar-width'] ??= %d"""


@pytest.fixture(scope="module")
def browser():
    # Not for the session: Playwright holds this thread's event loop, which other tests need.
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def module_server(tmp_path_factory, model):
    """A panel shows all of a server's chats, projects and agents, so each file gets its own."""
    folder = tmp_path_factory.mktemp("browser")
    with Server(folder, model, NO_LANGUAGE_SERVERS, env=QUICK_START) as server:
        yield server


@pytest.fixture
def server(module_server):
    """Ends the test's turns and kernels, which would slow the next test or raise toasts in it."""
    yield module_server
    module_server.stop_chats()
    end_sessions(module_server)


@pytest.fixture
def jp_asyncio_loop():
    """Replaces pytest-jupyter's, which would close Playwright's loop."""


@pytest.fixture
def jp_server_cleanup():
    """Replaces pytest-jupyter's: these tests have no server in this process."""


@pytest.fixture
def new_context(browser):
    """Makes browsers that share nothing. An uncaught error in the panel fails the test.

    Each remembers a `sidebar_width`. With None, the sidebar opens as it does for a new user.
    """
    contexts, errors = [], []

    def new_context(sidebar_width=NARROWEST):
        context = browser.new_context(
            viewport={"width": 1400, "height": 900},
            permissions=["clipboard-read", "clipboard-write"],
        )
        context.set_default_timeout(60_000)
        if sidebar_width:
            context.add_init_script(REMEMBER_WIDTH % sidebar_width)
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
