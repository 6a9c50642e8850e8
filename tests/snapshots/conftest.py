import pytest

from harness.snapshots import Session


@pytest.fixture
def session(agent):
    agent.write("")
    with Session(agent) as session:
        yield session
