"""Everyday jobs take few calls."""

import pytest

from harness import jobs
from harness.notebooks import Agent, end_sessions


@pytest.fixture(params=["claude", "codex"])
def asking_agent(request, server):
    yield Agent(server.chat(engine=request.param))
    end_sessions(server)


def test_renaming_a_variable_and_running_up_to_its_last_use(asking_agent):
    cost = jobs.rename_a_variable(asking_agent)
    assert (cost.requests, cost.approvals) == (4, 1)
    assert cost.characters_received < 8000
    found, replaced, ran = (result.text for result in cost.results)
    assert found.startswith("Found in 20 cells.\nCell 1 (id c0)\n  line 1: rate = 0\n")
    assert replaced.startswith("Replaced 58 occurrences in 20 cells: 1 (id c0), 12 (id c11),")
    assert ran.startswith("Cell 1 ran.\nCell 2 ran.\n")
    assert ran.endswith("Cell 210 (id c209) ran:\nthe value is now 19")


def test_building_an_analysis_from_a_file(asking_agent):
    cost = jobs.build_an_analysis(asking_agent)
    assert (cost.requests, cost.approvals) == (4, 1)


def test_mending_a_cell(asking_agent):
    cost = jobs.mend_a_cell(asking_agent)
    assert (cost.requests, cost.approvals) == (2, 1)
