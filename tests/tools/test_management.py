import asyncio
import json

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

from harness.chat import Chat, of_type, outcomes, statuses
from harness.notebooks import Agent
from harness.routines import Routine, children_of, manage
from harness.scripts import run, say
from harness.waiting import until

ON = ("--PaddockApp.self_management=True", "--PaddockApp.serve_mcp=True")


def test_the_tools_are_absent_until_enabled(server, chat, model):
    chat.ask(prompt := model.script(say("ok")))
    assert "chat_spawn" not in json.dumps(model.requests_with(prompt)[-1].body)
    assert "serve_mcp" in server.http.post("mcp", json={}).text


@pytest.mark.parametrize("engine", ["claude", "codex"])
@pytest.mark.journey
def test_a_keeper_spawns_waits_for_and_directs_its_children(start_server, model, engine):
    server = start_server(
        *ON, "--PaddockApp.max_children=3", "--PaddockApp.max_unattended_engines=2"
    )
    Chat(server, engine=engine).ask(prompt := model.script(say("ok")))
    assert "chat_spawn" not in json.dumps(model.requests_with(prompt)[-1].body)

    keeper, pause = Agent(server.chat(engine=engine, access="plan")), model.pause()
    job = model.script(say("Busy ", pause) + manage("chat_spawn", text="more"), say("said-result"))
    at_once = [block for _ in range(5) for block in manage("chat_spawn", text=job, title="Part")]
    keeper.begin(manage("chat_spawn", text=job, access="edit"), at_once, manage("chats_wait"))
    until(lambda: "wait" in [call["kind"] for call in of_type(keeper.chat.events(), "tool_call")])
    children = children_of(keeper.chat)
    until(lambda: sum(bool(of_type(child.events(), "text")) for child in children) == 2)
    assert sorted(len(of_type(child.events(), "marker")) for child in children) == [0, 0, 1]
    pause.set()
    wider, *spawned, waited = keeper.finish()
    assert "more access" in wider.text
    assert sum("max_children" in result.text for result in spawned) == 2
    assert waited.text.count("said-result") == 3
    assert len(model.requests_with(keeper._prompt)) == 4
    for child in children:
        assert (child.get()["access"], child.get()["origin"]["kind"]) == ("plan", "spawned")
        assert "max_spawn_depth" in of_type(child.events(), "tool_result")[0]["output"]

    first, second, _ = children
    second.change(access="edit")
    again = model.script(say("said-again"))
    results = keeper.does(
        manage("chat_message", chat_id=second.id, text=again),
        manage("chat_message", chat_id=first.id, text=again),
        manage("chats_wait", chat_ids=[first.id]),
        manage("chat_archive", chat_id=first.id),
        manage("chat_read", chat_id=first.id),
        manage("chat_fork", text=again),
        manage("chats_wait"),
        manage("chats_list"),
    )
    assert "more access" in results[0].text
    assert [result.text.count("said-again") for result in results[1:7]] == [0, 1, 0, 1, 0, 1]
    assert len(results[7].text.splitlines()) == 5
    assert of_type(keeper.events, "request_opened") == []


def test_other_projects_strangers_and_routines_need_the_user(start_server, model):
    server = start_server(*ON)
    stranger, keeper = server.chat(), Agent(server.chat())
    stranger.exchange("secret")
    keeper.begin(
        manage("chat_read", chat_id=stranger.id),
        manage("chat_message", chat_id=stranger.id, text="hello"),
        manage("routine_save", name="Wide", prompt="a", dont_ask=True),
        manage("routine_save", name="Daily", prompt="a", schedule="@daily"),
    )
    for decision in ("deny", "deny", "allow", "allow"):
        keeper.chat.answer(decision)
    keeper.finish()
    assert statuses(keeper.events) == ["rejected", "rejected", "failed", "succeeded"]
    (routine,) = server.json("GET", "routines")["routines"]
    assert (routine["enabled"], routine["project_id"]) == (False, keeper.chat.get()["project_id"])

    keeper.begin(manage("chat_spawn", text=model.script(run("touch ran"))), manage("chats_wait"))
    (child,) = until(lambda: children_of(keeper.chat))
    child.request()
    keeper.chat.stop()
    assert (outcomes(keeper.chat.events())[-1], child.get()["status"]) == ("stopped", "waiting")


async def test_an_outside_client_gets_the_tools_under_jupyters_login(start_server, model):
    server = await asyncio.to_thread(start_server, *ON)
    _, project_id = server.project()
    headers = {"Authorization": f"token {server.token}"}
    async with (
        httpx2.AsyncClient(headers=headers, trust_env=False, timeout=60) as http,
        Client(streamable_http_client(f"{server.url}paddock/api/mcp", http_client=http)) as client,
    ):

        async def use(tool, **arguments):
            return (await client.call_tool(tool, arguments)).content[0].text

        assert "chat_spawn" in [tool.name for tool in (await client.list_tools()).tools]
        assert project_id in await use("projects_list")
        made = await use("chat_spawn", text=model.script(say("Done é.")), project_id=project_id)
        chat = Chat(server, json.loads(made)["id"])
        assert (await use("chats_wait", chat_ids=[chat.id])).endswith("Done é.")
        assert (chat.get()["parent_id"], chat.get()["origin"]["kind"]) == (None, "outside")
        assert (await client.call_tool("chat_read", {"chat_id": "x"})).is_error

        routine_id = json.loads(await use("routine_save", name="A", prompt="hello"))["id"]
        assert (
            json.loads(await use("routine_save", routine_id=routine_id, name="B"))["prompt"]
            == "hello"
        )
        Chat(server, json.loads(await use("routine_run", routine_id=routine_id))["id"]).settle()
        await use("routine_delete", routine_id=routine_id)
        assert await use("routines_list") == "None."


def test_a_chat_that_waits_holds_no_slot_and_one_continue_serves_a_family(start_server, model):
    limits = ("--PaddockApp.max_unattended_engines=1", "--PaddockApp.chat_input_tokens=50000")
    server = start_server(*ON, *limits)
    first, pause = Routine(server, model.script(run("true"))), model.pause()
    awaited = first.run()
    awaited.request()
    waiting = manage("chats_wait", chat_ids=[awaited.id])
    waiter = Routine(server, model.script(waiting), project_id=first.project_id).run()
    until(lambda: of_type(waiter.events(), "tool_call"))
    assert outcomes(Routine(server).run().settle()) == ["completed"]
    awaited.stop()
    assert outcomes(waiter.settle()) == ["completed"]

    keeper = server.chat()
    job = model.script(say("Costly.", pause, input_tokens=60_000))
    keeper.ask(model.script(manage("chat_spawn", text=job)))
    pause.set()
    (child,) = children_of(keeper)
    child.settle()
    for chat in (keeper, child):
        chat.send("more")
        assert chat.request()["kind"] == "budget"
    keeper.answer("allow")
    assert outcomes(child.settle()) == ["completed"] * 2
