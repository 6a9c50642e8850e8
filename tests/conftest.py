from contextlib import ExitStack

import pytest
from hypothesis import settings

from harness.notebooks import Agent, end_sessions
from harness.scripts import Model
from harness.server import QUICK_START, Server

pytest_plugins = ["pytest_jupyter.jupyter_server"]

# Looking for them starts Node at each start of Jupyter.
NO_LANGUAGE_SERVERS = "--ServerApp.jpserver_extensions=jupyter_lsp=False"
# Each takes several seconds of a processor for one test.
COSTLY = {"start_server", "browser", "doctor"}

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def model():
    with Model() as model:
        yield model


@pytest.fixture(scope="session")
def server(tmp_path_factory, model):
    """Shared by the tests that neither configure it nor end it."""
    with Server(
        tmp_path_factory.mktemp("shared"), model, NO_LANGUAGE_SERVERS, env=QUICK_START
    ) as server:
        yield server


@pytest.fixture
def start_server(tmp_path, model):
    """Starts servers for this test alone. They share one home and one root."""
    with ExitStack() as stack:

        def start(*options, env=None, **keywords):
            env = QUICK_START | (env or {})
            server = Server(tmp_path, model, NO_LANGUAGE_SERVERS, *options, env=env, **keywords)
            stack.enter_context(server)
            stack.callback(lambda: print(server.log()))
            return server

        yield start


@pytest.fixture
def chat(server):
    return server.chat()


@pytest.fixture
def agent(server):
    """It runs cells unasked. The kernels end with the test."""
    yield Agent(server.chat(dont_ask=True))
    end_sessions(server)


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="of the costly tests, only the journeys")
    parser.addoption("--kills", type=int, default=6, help="how many the fault test makes")
    parser.addoption("--fault-seed", type=int, default=1, help="for the fault test")


def pytest_collection_modifyitems(config, items):
    def is_kept(item):
        return item.get_closest_marker("journey") or not COSTLY & set(item.fixturenames)

    if config.getoption("quick"):
        config.hook.pytest_deselected(items=[item for item in items if not is_kept(item)])
        items[:] = filter(is_kept, items)
