from collections import Counter
from contextlib import ExitStack
from datetime import UTC, datetime

import pytest
from hypothesis import settings

from harness.notebooks import Agent, end_sessions
from harness.scripts import Model
from harness.server import NO_LANGUAGE_SERVERS, QUICK_START, Server

pytest_plugins = ["pytest_jupyter.jupyter_server"]

# Each of these fixtures costs a test several seconds of processor time.
COSTLY = {"start_server", "browser", "doctor"}
NOT_QUICK = "tests that need a browser, their own server or the doctor, unless marked `journey`"
LEFT_OUT = pytest.StashKey[dict[str, int]]()
# Daily caps start again at the server's midnight, so the servers get a zone in which it is noon.
SERVER_ENV = QUICK_START | {"TZ": f"NOON{datetime.now(UTC).hour - 12:+d}"}

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def model():
    with Model() as model:
        yield model


@pytest.fixture(autouse=True)
def _reset_model(model):
    """A script for words such as "Continue." must not answer a later test's prompt."""
    with model.for_one_test():
        yield


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory, model):
    """Shared by the tests that neither configure it nor end it."""
    with Server(
        tmp_path_factory.mktemp("shared"), model, NO_LANGUAGE_SERVERS, env=SERVER_ENV
    ) as server:
        yield server


@pytest.fixture
def server(shared_server):
    """No turn or kernel outlives the test, since the next one may count requests or kernels."""
    yield shared_server
    shared_server.stop_chats()
    end_sessions(shared_server)


@pytest.fixture
def start_server(tmp_path, model):
    """Starts servers for this test alone. They share one home and one root."""
    with ExitStack() as stack:

        def start(*options, env=None, **keywords):
            env = SERVER_ENV | (env or {})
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
    parser.addoption("--quick", action="store_true", help=f"leave out {NOT_QUICK}")
    parser.addoption("--kills", type=int, default=6, help="how many the fault test makes")
    parser.addoption("--fault-seed", type=int, default=1, help="for the fault test")


def pytest_collection_modifyitems(config, items):
    def is_quick(item):
        return item.get_closest_marker("journey") or not COSTLY & set(item.fixturenames)

    if config.getoption("quick"):
        left_out = [item for item in items if not is_quick(item)]
        config.hook.pytest_deselected(items=left_out)
        items[:] = filter(is_quick, items)
        config.stash[LEFT_OUT] = dict(Counter(item.nodeid.partition("::")[0] for item in left_out))
        # Under xdist the workers collect the tests, and the controller prints the summary.
        if hasattr(config, "workeroutput"):
            config.workeroutput["left_out"] = config.stash[LEFT_OUT]


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node):
    if left_out := getattr(node, "workeroutput", {}).get("left_out"):
        node.config.stash[LEFT_OUT] = left_out


def pytest_terminal_summary(terminalreporter, config):
    if left_out := config.stash.get(LEFT_OUT, None):
        terminalreporter.section(f"--quick left out {sum(left_out.values())} tests", yellow=True)
        for path, count in left_out.items():
            terminalreporter.line(f"{count:4} in {path}")
        terminalreporter.line(f"It leaves out {NOT_QUICK}. Plain scripts/test runs them all.")
