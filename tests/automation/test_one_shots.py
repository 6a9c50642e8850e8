"""Titles and Enhance."""

import json

from harness.chat import new_id, of_type
from harness.folders import paths_under
from harness.scripts import say
from harness.waiting import until


def one_shots_with(model, word):
    return [one_shot.body for one_shot in model.one_shots if word in json.dumps(one_shot.body)]


def assert_cheap_and_traceless(server, model, word, reply):
    (request,) = one_shots_with(model, word)
    assert ("haiku" in request["model"], request.get("tools", [])) == (True, [])
    transcripts = [path.read_text() for path in paths_under(server.home, "*.jsonl")]
    assert not any(reply in transcript for transcript in transcripts)


def test_a_title_comes_once_silently_and_never_over_the_users(start_server, model):
    server = start_server(titles=True)
    named, renamed, failing = server.chat(), server.chat(), server.chat()
    pause = model.pause()
    model.one_shot_replies[named.id] = say('"Sales by region."\nIt is about sales.')
    model.one_shot_replies[renamed.id] = say("Too ", pause, "late")
    assert named.send(named.id)["title"] == named.id
    until(lambda: named.get()["title"] == "Sales by region")
    assert named.get()["total_tokens"] == 2 * 1050
    assert of_type(named.events(), "usage")[-1]["cost_usd"] > 0

    failing.ask(failing.id)
    renamed.ask(renamed.id)
    until(lambda: one_shots_with(model, renamed.id) and one_shots_with(model, failing.id))
    renamed.change(title="  My own\nname ")
    pause.set()
    until(lambda: renamed.get()["total_tokens"] == 2 * 1050)
    named.ask("second")
    assert (renamed.get()["title"], failing.get()["title"]) == ("My own name", failing.id)
    assert_cheap_and_traceless(server, model, named.id, "Sales by region")


def test_enhance_sends_nothing_to_the_chat_and_counts_in_its_cost(server, chat, model):
    word, secret = new_id(), chat.folder / "secret.txt"
    secret.write_text("swordfish")
    model.one_shot_replies[word] = say("Goal: a better brief")
    brief = server.json("POST", f"panel/{chat.path}/enhance", {"text": f"{word} @{secret}"})
    assert brief == {"text": "Goal: a better brief"}
    assert server.http.get(chat.path).status_code == 404
    assert_cheap_and_traceless(server, model, word, "a better brief")
    assert "swordfish" not in json.dumps(one_shots_with(model, word))
    assert word not in chat.next_request()
    assert chat.get()["total_tokens"] == 2 * 1050

    refused = server.http.post(f"panel/{chat.path}/enhance", json={"text": "unscripted"})
    assert (refused.status_code, "no reply is scripted" in refused.text) == (503, True)


def test_resending_the_only_message_renames_a_chat_unless_the_user_named_it(start_server, model):
    chat = start_server(titles=True).chat()
    model.one_shot_replies = {"walruses": say("On walruses"), "otters": say("On otters")}
    chat.ask("Count the walruses")
    until(lambda: chat.get()["title"] == "On walruses")
    chat.ask("Count the otters", replaces=chat.message_id("walruses"))
    until(lambda: chat.get()["title"] == "On otters")
    chat.change(title="Mine")
    chat.ask("Count the seals", replaces=chat.message_id("otters"))
    assert chat.get()["title"] == "Mine"
