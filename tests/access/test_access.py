"""Plan and Guided, with the real engine."""

import pytest

from harness.chat import of_type, statuses
from harness.folders import state_of, write
from harness.notebooks import Agent, run_cells, tool
from harness.scripts import call, delegate, run
from harness.server import write_json


def propose(plan):
    return call("mcp__paddock__propose_plan", plan=plan)


def put(agent, name):
    return call("Write", file_path=str(agent.folder / name), content="x")


@pytest.mark.journey
def test_plan_holds_against_allow_rules_sub_agents_skills_resumes_and_forks(start_server, model):
    server = start_server()
    everything = ["Bash", "Write", "Edit", "Skill", "mcp__paddock"]
    settings = {"permissions": {"allow": everything, "defaultMode": "bypassPermissions"}}
    write_json(server.home / ".claude/settings.json", settings)
    skill = "---\ndescription: Tidy\n---\nState: !`touch by-skill`"
    write(server.home, {".claude/skills/tidy/SKILL.md": skill})
    agent = Agent(server.chat(dont_ask=True))
    agent.write("open('by-cell', 'w')")
    agent.succeeds(tool("kernel_run", code="1"), call("Skill", skill="tidy"))
    (agent.folder / "by-skill").unlink()
    agent.chat.change(access="plan")
    before = state_of(agent.folder)

    def tries_everything(agent):
        attempts = [run("touch by-command"), put(agent, "by-tool"), run_cells("c0")]
        attempts += [tool("cell_insert", source="x"), tool("kernel_restart"), propose("Go")]
        inner = model.script(*attempts[:3])
        results = agent.does(
            *attempts,
            delegate(inner, run_in_background=False),
            call("Skill", skill="tidy"),
            tool("cell_read", cell_id="c0"),
        )
        assert ["This chat is in Plan" in result.text for result in results[:6]] == [True] * 6
        assert "by-cell" in results[-1].text
        assert statuses(agent.events).count("rejected") == 9
        assert of_type(agent.events, "request_opened") == []
        agent.chat.ask("/tidy")
        assert state_of(agent.folder) == before

    tries_everything(agent)
    server.restart()
    tries_everything(agent)
    tries_everything(Agent(agent.chat.fork()))
    agent.chat.change(access="edit")
    agent.succeeds(put(agent, "by-tool"))
    assert "This chat is in Edit" in agent.chat.next_request()


def test_guided_changes_nothing_until_a_plan_is_approved_and_then_only_for_that_message(agent):
    chat = agent.chat
    chat.settings["access"] = "guided"
    agent.begin(
        put(agent, "early"), propose("A"), put(agent, "between"), propose("B"), put(agent, "b")
    )
    assert chat.request()["kind"] == "plan"
    assert chat.try_send("now", access="edit").status_code == 409
    chat.answer("deny", reason="Use B")
    chat.answer("allow")
    early, changed, _, approved, _ = agent.finish()
    assert "propose_plan first" in early.text
    assert changed.text.endswith("Use B")
    assert "approved" in approved.text
    assert of_type(agent.events, "files_changed")[0]["paths"] == ["b"]

    agent.begin(propose("C"), run("touch rejected"))
    chat.answer("deny")
    assert "rejected the plan" in agent.finish()[0].text
    assert list(state_of(agent.folder)) == ["b"]
