"""Each of an operator's locks, through the API, a routine, an agent and a spawned child."""

import json

from harness.agents import publish
from harness.chat import new_id, of_type, outcomes
from harness.notebooks import Agent
from harness.routines import Routine, children_of, manage
from harness.scripts import delegate, run, say
from harness.server import write_json

LOCKS = {
    "allowed_engines": ["claude"],
    "allowed_access": ["guided", "plan"],
    "allowed_models": {"claude": ["sonnet", "haiku"]},
    "allow_dont_ask": False,
    "lock_budgets": True,
    "turn_output_bytes": 5000,
}
FORBIDDEN = {
    "allowed_engines": {"engine": "codex"},
    "allowed_access": {"access": "edit"},
    "allowed_models": {"model": "opus"},
}


def test_locks_hold_for_what_is_new_and_for_what_was_made_before_them(start_server, model):
    server = start_server("--PaddockApp.self_management=True")
    chats, agents, routines = {}, {}, {}
    for lock, settings in FORBIDDEN.items():
        settings = {"access": "plan", **settings}
        chats[lock] = server.chat(**settings)
        chats[lock].ask("hello")
        agents[lock], routines[lock] = publish(server, **settings), Routine(server, **settings)
    routines["allow_dont_ask"] = Routine(server, dont_ask=True)
    routines["lock_budgets"] = Routine(server, limit_seconds=0)
    unasking = server.chat(access="guided", dont_ask=True)
    unasking.ask("hello")
    write_json(server.home / ".jupyter/jupyter_server_config.json", {"PaddockApp": LOCKS})
    server.restart()

    def is_locked(response, lock):
        return (response.status_code, lock in response.text) == (403, True)

    keeper = Agent(server.chat())
    keeper.succeeds(
        delegate(inner := model.script(say("a")), model="opus", run_in_background=False)
    )
    assert "sonnet" in model.requests_with(keeper._prompt)[-1].body["model"]
    assert not any("opus" in request.body["model"] for request in model.requests_with(inner))
    assert keeper.chat.get()["access"] == "guided"

    for lock, settings in {**FORBIDDEN, "allow_dont_ask": {"dont_ask": True}}.items():
        assert is_locked(server.chat(**settings).try_send("hello"), lock)
        assert is_locked(server.http.patch(keeper.chat.path, json=settings), lock)
        assert is_locked(
            server.http.post("routines", json={"name": "a", "prompt": "b", **settings}), lock
        )
    for lock, routine in routines.items():
        assert is_locked(server.http.post(f"{routine.path}/run"), lock)
    for lock, settings in FORBIDDEN.items():
        assert is_locked(chats[lock].try_send("hello"), lock)
        assert is_locked(chats[lock].fork().try_send("hello"), lock)
        assert is_locked(server.chat(agent_id=agents[lock]["id"]).try_send("hello"), lock)
        server.json("PUT", path := f"agents/{new_id()}", {"name": "a", **settings})
        assert is_locked(server.http.post(f"{path}/publish"), lock)
    results = keeper.does(*(manage("chat_spawn", text="a", **one) for one in FORBIDDEN.values()))
    assert ([result.failed for result in results], children_of(keeper.chat)) == ([True] * 3, [])
    assert outcomes(chats["allowed_models"].ask("hello", model="haiku")) == ["completed"]

    plan = manage("propose_plan", plan="Go")
    unasking.ask(model.script(manage("chat_spawn", text=model.script(plan, run("touch ran")))))
    (child,) = children_of(unasking)
    child.answer("allow")
    assert child.request()["kind"] == "approval"
    flood = keeper.chat.ask(model.script(say("word " * 2000, model.pause())))
    assert "5,000 bytes" in json.dumps(of_type(flood, "turn_ended"))
