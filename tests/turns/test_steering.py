"""A message that is sent into a running turn reaches the model exactly once, on both engines."""

import json

import pytest

from harness.chat import new_id, of_type, outcomes, prose
from harness.notebooks import Agent, tool
from harness.scripts import PNG, delegate, run, say
from harness.waiting import until

WAIT = "Wait, split by time"
OTHER_ENGINE = {"claude": "codex", "codex": "claude"}
WAIT_FOR_FILE = "touch began; until [ -e go ]; do sleep 0.05; done; echo first-$((20+1))"


@pytest.fixture(params=["claude", "codex"])
def engine(request):
    return request.param


@pytest.fixture
def chat(server, engine):
    return server.chat(engine=engine, dont_ask=True)


def begin_slow_command(chat, *later_replies):
    """The command runs until `finish_command` is called."""
    prompt = chat.server.model.script(run(WAIT_FOR_FILE), *later_replies)
    chat.send(prompt)
    until((chat.folder / "began").exists)
    return prompt


def finish_command(chat):
    (chat.folder / "go").touch()


def steered_turn(chat):
    prompt = begin_slow_command(chat, [*say("Noted."), *run("echo second-$((20+2))")], say("Fin."))
    chat.send(WAIT, steer=True)
    finish_command(chat)
    assert outcomes(chat.settle()) == ["completed"]
    return prompt


def times_heard(model, prompt):
    """How often the steering message is in each request that holds the prompt."""
    return [json.dumps(r.body["messages"]).count(WAIT) for r in model.requests_with(prompt)]


def times_heard_next(chat):
    prompt = chat.server.model.script(say("ok"))
    assert outcomes(chat.ask(prompt)) == ["completed"]
    return chat.server.model.heard(prompt).count(WAIT)


def story(events):
    kinds = ("user_message", "tool_call", "tool_result", "steering_message", "turn_ended")
    return [event["type"] for event in events if event["type"] in kinds]


def test_it_is_in_the_very_next_request_and_at_that_place_in_the_log(chat, model):
    prompt = steered_turn(chat)
    assert times_heard(model, prompt) == [0, 1, 1]
    heard = model.heard(prompt)
    assert heard.index("first-21") < heard.index(WAIT) < heard.index("Noted.")
    events = chat.events()
    call = ["tool_call", "tool_result"]
    assert story(events) == ["user_message", *call, "steering_message", *call, "turn_ended"]
    (message,) = of_type(events, "steering_message")
    assert message["turn_id"] == of_type(events, "turn_started")[0]["turn_id"]
    assert (chat.get()["queue"], chat.get()["steering"]) == ([], [])
    assert chat.send(WAIT, id=message["message_id"], steer=True)["status"] == "idle"
    assert chat.next_request().count(WAIT) == 1
    assert WAIT in chat.server.http.get(f"{chat.path}/export?format=md").text
    hits = chat.server.http.get("search", params={"q": WAIT, "limit": 1000}).json()["hits"]
    assert message["message_id"] in [hit["message_id"] for hit in hits]


def test_send_now_takes_only_its_own_messages_from_the_queue_in_the_order_asked(chat, model):
    pause = model.pause()
    prompt = model.script([*say("Let me ", pause, "look."), *run("true")], say("Done."))
    chat.send(prompt)
    chat.wait_for_text("Let me")
    picture = chat.server.http.post("attachments?name=a.png", content=PNG).json()["id"]
    first, second = new_id(), new_id()
    chat.send("and by region", id=second)
    chat.send("afterwards, plot it")
    chat.send(WAIT, id=first, attachments=[picture], focus={"path": "seen.ipynb"})
    for message_id in (first, second, first):
        state = chat.do(f"queue/{message_id}/send")
    assert state["steering"] == [first, second]
    refused = chat.server.http.delete(f"{chat.path}/queue/{first}")
    assert (refused.status_code, "on its way" in refused.text) == (409, True)
    pause.set()

    events = chat.settle()
    assert [e["message_id"] for e in of_type(events, "steering_message")] == [first, second]
    assert of_type(events, "user_message")[-1]["text"] == "afterwards, plot it"
    heard = json.dumps(model.requests_with(prompt)[1].body["messages"])
    assert heard.index("seen.ipynb") < heard.index(WAIT) < heard.index("and by region")
    assert ('"type": "image"' in heard, "afterwards, plot it" in heard) == (True, False)


def test_it_goes_with_the_result_of_a_cell_or_of_a_refusal(chat, model):
    Agent(chat).write("1 + 1")
    chat.settings["dont_ask"] = False
    prompt = model.script(tool("cell_run", all=True), run("touch never"), say("Done."))
    chat.send(prompt)
    for decision in ("allow", "deny"):
        chat.request()
        chat.send(WAIT, steer=True)
        chat.answer(decision)
    assert outcomes(chat.settle()) == ["completed"]
    assert times_heard(model, prompt) == [0, 1, 2]


def test_a_message_that_comes_while_the_engine_starts_still_steers(chat, model):
    pause = model.pause()
    prompt = model.script([*say("Hm ", pause), *run("true")], say("Done."))
    chat.send(prompt)
    chat.send(WAIT, steer=True)
    chat.wait_for_text("Hm")
    pause.set()
    assert outcomes(chat.settle()) == ["completed"]
    assert times_heard(model, prompt) == [0, 1]


def test_if_the_turn_ends_first_it_is_the_next_turn(chat, model):
    pause = model.pause()
    prompt = model.script(run("true"), say("Nearly ", pause, "done."))
    chat.send(prompt)
    chat.wait_for_text("Nearly")
    chat.send(WAIT, steer=True)
    pause.set()
    events = chat.settle()
    assert story(events)[-3:] == ["turn_ended", "user_message", "turn_ended"]
    assert times_heard(model, prompt) == [0, 0, 1]


def test_stop_before_the_tools_result_holds_it_in_the_queue(chat, model):
    begin_slow_command(chat)
    message_id = new_id()
    chat.send(WAIT, id=message_id, steer=True)
    state = chat.stop()
    assert (state["held"], state["steering"]) == ([message_id], [])
    assert times_heard_next(chat) == 0
    chat.do(f"queue/{message_id}/send")
    assert of_type(chat.settle(), "steering_message") == []
    assert times_heard_next(chat) == 1


def test_stop_before_the_model_has_answered_it_starts_no_other_turn(chat, model):
    prompt = begin_slow_command(chat, {"silent_until": model.pause()})
    chat.send(WAIT, steer=True)
    finish_command(chat)
    until(lambda: times_heard(model, prompt) == [0, 1])
    assert chat.stop()["queue"] == []
    assert times_heard_next(chat) == 1
    assert outcomes(chat.settle()) == ["stopped", "completed"]
    assert times_heard_next(chat) == 1


def test_a_failed_request_does_not_repeat_it(chat, model):
    begin_slow_command(chat, {"status": 402, "message": "no credit"})
    chat.send(WAIT, steer=True)
    finish_command(chat)
    assert outcomes(chat.settle()) == ["failed"]
    assert (chat.get()["queue"], times_heard_next(chat)) == ([], 1)


def test_forks_reverts_and_the_other_engine_have_it_once_or_not_at_all(chat, engine):
    chat.exchange("earlier")
    begin_slow_command(chat, [*say("Noted."), *run("echo second-$((20+2))")], say("Fin."))
    chat.send(WAIT, steer=True)
    finish_command(chat)
    chat.settle()

    def remembered(chat):
        heard = chat.next_request()
        return [heard.count(words) for words in ("said-earlier", "first-21", WAIT, "second-22")]

    assert remembered(chat.fork()) == [1, 1, 1, 1]
    assert remembered(chat.fork(WAIT)) == [1, 1, 1, 0]
    assert remembered(chat.fork("Noted.")) == [1, 1, 1, 0]
    switched = chat.fork()
    switched.change(engine=OTHER_ENGINE[engine])
    assert remembered(switched) == [1, 1, 1, 1]
    switched.change(engine=engine)
    assert remembered(switched) == [1, 1, 1, 1]
    chat.revert(WAIT)
    assert remembered(chat) == [1, 1, 0, 0]


def test_a_fork_made_while_it_waits_does_not_get_it(chat):
    begin_slow_command(chat)
    chat.send(WAIT, steer=True)
    fork = chat.fork()
    finish_command(chat)
    chat.settle()
    assert (fork.get()["queue"], times_heard_next(fork), times_heard_next(chat)) == ([], 0, 1)


def test_through_a_crash_before_or_after_it_was_delivered(start_server, model, engine):
    server = start_server()
    before, after = (server.chat(engine=engine, dont_ask=True) for _ in range(2))
    for chat in (before, after):
        prompt = begin_slow_command(chat, {"silent_until": model.pause()})
        chat.send(WAIT, steer=True)
    finish_command(after)
    until(lambda: times_heard(model, prompt) == [0, 1] and not after.get()["queue"])
    server.kill()
    # An engine that outlives its server gets its tool's result, and must not take the message in.
    finish_command(before)
    server.start()

    assert outcomes(before.settle()) == outcomes(after.settle()) == ["interrupted"]
    assert (len(before.get()["held"]), times_heard_next(before)) == (1, 0)
    before.do("queue/send")
    before.settle()
    for chat in (before, after):
        assert (times_heard_next(chat), times_heard_next(chat)) == (1, 1)


def test_a_sub_agent_does_not_get_it(server, model):
    chat = server.chat(dont_ask=True)
    task = model.script(run(WAIT_FOR_FILE), say("Looked."))
    prompt = model.script(delegate(task, run_in_background=False), say("Done."))
    chat.send(prompt)
    until((chat.folder / "began").exists)
    chat.send(WAIT, steer=True)
    finish_command(chat)
    assert prose(chat.settle()) == "Done."
    assert times_heard(model, prompt) == [0, 1]
    assert sum(times_heard(model, task)) == 1
