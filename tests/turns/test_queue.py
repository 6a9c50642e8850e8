import pytest

from harness.chat import new_id, of_type, outcomes, prose
from harness.scripts import run, say


@pytest.fixture
def pause(model, chat):
    """The chat's turn runs until this is set."""
    pause = model.pause()
    chat.send(model.script(say("Working ", pause, "done.")))
    chat.wait_for_text("Working")
    return pause


def sent(events):
    return [event["text"] for event in of_type(events, "user_message")]


def test_the_queue_goes_as_one_message_and_the_chat_is_never_idle_between(model, chat, pause):
    first, second = new_id(), new_id()
    chat.send("queued alpha", id=first)
    chat.send("queued alpha", id=first)
    assert chat.send("queued\nbeta", id=second)["queue"] == [
        {"id": first, "text": "queued alpha", "attachments": [], "focus": []},
        {"id": second, "text": "queued\nbeta", "attachments": [], "focus": []},
    ]
    pause.set()
    events = chat.settle()
    assert outcomes(events) == ["completed", "completed"]
    assert sent(events)[1:] == ["queued alpha\n\nqueued\nbeta"]
    assert len(model.requests_with(r"queued alpha\n\nqueued\nbeta")) == 1
    assert chat.send("queued\nbeta", id=second)["status"] == "idle"


def test_items_can_be_edited_and_removed_until_they_go(server, chat, pause):
    kept, removed = new_id(), new_id()
    chat.send("rough", id=kept)
    chat.send("never mind", id=removed)
    server.json("PATCH", f"{chat.path}/queue/{kept}", {"text": "polished"})
    assert server.json("DELETE", f"{chat.path}/queue/{removed}")["queue"] == [
        {"id": kept, "text": "polished", "attachments": [], "focus": []}
    ]
    pause.set()
    assert sent(chat.settle())[1:] == ["polished"]
    assert server.http.patch(f"{chat.path}/queue/{kept}", json={"text": "late"}).status_code == 404


def test_after_a_stop_the_queue_is_held_until_send_now(server, chat, pause):
    chat.send("later")
    stopped = chat.stop()
    assert (stopped["status"], len(stopped["queue"])) == ("idle", 1)
    assert server.json("POST", f"{chat.path}/queue/send")["queue"] == []
    events = chat.settle()
    assert (outcomes(events), sent(events)[1:]) == (["stopped", "completed"], ["later"])


def test_after_a_failure_the_queue_is_held(model, chat):
    chat.send(model.script(run("true"), {"status": 402, "message": "no credit"}))
    chat.request()
    assert chat.send("while you wait")["status"] == "waiting"
    chat.answer("allow")
    assert outcomes(chat.settle()) == ["failed"]
    assert [item["text"] for item in chat.get()["queue"]] == ["while you wait"]


def test_a_full_queue_refuses_and_names_its_limit(chat, pause):
    for number in range(100):
        chat.send(f"item {number}")
    refused = chat.try_send("one too many")
    assert (refused.status_code, "100 messages" in refused.text) == (413, True)
    assert len(chat.stop()["queue"]) == 100


def test_a_held_message_stays_held_through_later_turns(model, chat, pause):
    held = chat.send("then delete the old data")["queue"]
    chat.stop()
    chat.send(model.script(run("true")))
    chat.request()
    chat.send("queued afterwards")
    chat.answer("allow")
    assert sent(chat.settle())[2:] == ["queued afterwards"]
    assert (chat.get()["queue"], chat.get()["held"]) == (held, [held[0]["id"]])


@pytest.mark.parametrize("is_held", [False, True])
def test_a_queued_command_goes_alone_and_what_follows_it_is_answered(model, chat, pause, is_held):
    request = model.script(say("Answered."))
    for text in ("first", "/usage", request, "/tmp/data.csv is the file"):
        chat.send(text)
    if is_held:
        chat.stop()
        chat.do("queue/send")
    pause.set()
    events = chat.settle()
    assert sent(events)[1:] == ["first", "/usage", f"{request}\n\n/tmp/data.csv is the file"]
    assert prose(events).endswith("Answered.")
