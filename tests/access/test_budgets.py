import pytest

from harness.chat import of_type, outcomes, prose
from harness.routines import Routine, children_of, manage
from harness.scripts import call, delegate, say
from harness.waiting import until


@pytest.mark.parametrize("engine", ["claude", "codex"])
def test_a_chat_past_its_allowance_pauses_until_continue(start_server, model, engine):
    server = start_server("--PaddockApp.chat_input_tokens=50000")
    chat, pause = server.chat(engine=engine), model.pause()

    def put(name, **usage):
        return [{**call("Write", file_path=str(chat.folder / name), content="x")[0], **usage}]

    chat.send(
        model.script(put("a", input_tokens=60_000), say("Next ", pause) + put("b"), say("End."))
    )
    until(lambda: chat.get()["total_tokens"] or chat.get()["pending"])
    pause.set()
    request = chat.request()
    assert (request["kind"], "50,000 more" in request["reason"]) == ("budget", True)
    assert not (chat.folder / "b").exists()
    chat.answer("allow")
    assert prose(chat.settle()).endswith("End.")
    assert len(of_type(chat.events(), "request_opened")) == 1
    assert (chat.folder / "b").exists()


def test_an_allowance_counts_sub_agents_children_titles_and_sweeps_through_a_restart(
    start_server, model
):
    options = ("--PaddockApp.chat_input_tokens=400000", "--PaddockApp.self_management=True")
    server = start_server(*options, titles=True, sweep=True)
    chat, costly = server.chat(), say("Done.", input_tokens=100_000)
    job = manage("chat_spawn", text=model.script(costly), title="Part")
    inner = delegate(model.script(costly), run_in_background=False)
    prompt = model.script(inner, job, manage("chats_wait"))
    model.one_shot_replies[prompt] = costly
    chat.ask(prompt)
    notes = f"projects/{chat.get()['project_id']}/notes"
    until(lambda: chat.get()["title"] == "Done" and server.json("GET", notes)["tokens"])
    model.one_shot_replies.pop(prompt)
    assert outcomes(chat.fork().ask("a fork has its own")) == ["completed"]
    server.restart()

    for paused in (*children_of(chat), chat):
        if paused.get()["origin"] or paused is chat:
            paused.send(unheard := model.script(say("No.")))
            assert paused.request()["kind"] == "budget"
            assert paused.stop()["pending"] == []
            assert model.requests_with(unheard) == []
    chat.send(model.script(say("Yes.")))
    chat.answer("allow")
    assert prose(chat.settle()).endswith("Yes.")


@pytest.mark.parametrize("cap", ["daily_cost_usd=0.2", "daily_tokens=100000"])
def test_a_daily_cap_refuses_new_turns_and_deleting_a_chat_gives_nothing_back(
    start_server, model, cap
):
    server = start_server(f"--PaddockApp.{cap}")
    chat, pause = server.chat(), model.pause()
    chat.send(model.script(say("Costly ", pause, input_tokens=200_000)))
    chat.send("queued")
    pause.set()
    assert "daily cap" in of_type(chat.settle(), "turn_ended")[1]["failure"]["message"]
    server.json("DELETE", chat.path)
    server.restart()
    refused = server.chat().try_send("hello")
    assert (refused.status_code, cap.partition("=")[0] in refused.text) == (429, True)
    routine = Routine(server)
    assert server.http.post(f"{routine.path}/run").status_code == 429
    assert "daily cap" in routine.runs()[0]["problem"]
