"""The scripted model reports 1,000 tokens in, unless told otherwise, and 50 out."""

import pytest

from harness.chat import of_type
from harness.scripts import delegate, run, say
from harness.waiting import until


def reading(chat):
    state = chat.get()
    return state["context"] and state["context"]["tokens"], state["total_tokens"]


def test_the_context_is_the_last_top_level_request_and_the_total_has_sub_agents(chat, model):
    inner = model.script(say("report", input_tokens=70_000))
    outer = [{**delegate(inner, run_in_background=False)[0], "input_tokens": 2000}]
    events = chat.ask(model.script(outer, say("said-a", input_tokens=3000)))
    assert {event["tokens"] for event in of_type(events, "context")} == {2000, 3000}
    assert reading(chat) == (3000, 75_150)


def test_a_fork_and_a_revert_show_the_context_at_the_cut_and_count_no_token_twice(chat, model):
    for name, tokens in (("a", 2000), ("b", 5000)):
        chat.ask(f"asked-{name} " + model.script(say(f"said-{name}", input_tokens=tokens)))
    cost = chat.get()["cost_usd"]
    fork = chat.fork("said-a")
    assert (reading(fork), fork.get()["cost_usd"]) == ((2000, 0), 0)
    assert chat.revert("asked-b")["cost_usd"] == cost
    assert reading(chat) == (2000, 7100)
    for each in (fork, chat):
        each.ask(model.script(say("next", input_tokens=3000)))
    assert (reading(fork), reading(chat)) == ((3000, 3050), (3000, 10_150))
    assert chat.get()["cost_usd"] == pytest.approx(cost + fork.get()["cost_usd"])


def test_a_crash_keeps_what_the_turn_had_spent(start_server, model):
    server = start_server()
    chat = server.chat()
    chat.ask(model.script(say("one", input_tokens=2000)))
    chat.send(model.script([{**run("true")[0], "input_tokens": 4000}]))
    until(lambda: reading(chat) == (4000, 6100))
    server.kill()
    server.start()
    until(lambda: chat.get()["status"] == "idle")
    assert reading(chat) == (4000, 6100)
    chat.ask(model.script(say("three", input_tokens=5000)))
    assert reading(chat) == (5000, 11_150)


def test_the_context_is_not_compacted_before_the_meter_would_warn(chat, model):
    chat.ask(model.script(say("said-large", input_tokens=700_000)))
    assert chat.knows() == "said-large"
