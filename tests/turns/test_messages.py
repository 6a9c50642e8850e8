import json
from concurrent.futures import ThreadPoolExecutor

from harness.chat import Chat, new_id, of_type, outcomes, prose
from harness.scripts import call, say
from harness.waiting import until


def test_the_first_message_makes_the_chat_and_lists_it_while_it_runs(server, model, chat):
    pause = model.pause()
    prompt = model.script(say("Half ", pause, "and half."))
    assert chat.send(prompt)["status"] == "running"
    chat.wait_for_text("Half")
    listed = next(c for c in server.json("GET", "chats")["chats"] if c["id"] == chat.id)
    assert (listed["title"], listed["status"], listed["parent_id"]) == (prompt, "running", None)
    pause.set()
    events = chat.settle()
    assert (prose(events), outcomes(events)) == ("Half and half.", ["completed"])
    assert chat.get()["status"] == "idle"


def test_events_rise_and_resume_after_any_number(model, chat):
    events = chat.ask(model.script([{"thinking": "Let me see."}, {"text": "Fine."}]))
    numbers = [event["seq"] for event in events]
    assert numbers == sorted(set(numbers))
    assert "".join(e["text"] for e in of_type(events, "thinking")) == "Let me see."
    for index, number in enumerate(numbers):
        assert chat.events(after=number) == events[index + 1 :]


def test_a_long_reply_is_batched_and_whole(model, chat):
    words = " ".join(f"wörd{number}✓" for number in range(3000))
    events = chat.ask(model.script(say(words)))
    assert prose(events) == words
    assert len(of_type(events, "text")) < 1000


def test_a_repeated_message_id_gives_exactly_one_turn(model, chat):
    prompt, message_id = model.script(say("Once.")), new_id()
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: chat.send(prompt, id=message_id), range(4)))
    before = chat.settle()
    assert chat.send("other words", id=message_id.upper())["status"] == "idle"
    assert chat.events() == before
    assert outcomes(before) == ["completed"]
    assert len(model.requests_with(prompt)) == 1


def test_a_message_is_only_text_to_the_engine(server, model, chat):
    secret = server.root / "outside.txt"
    secret.write_text("the walrus code")
    text = f"/clear @{secret} --help $(x) \u2028 \0 日本語"
    assert outcomes(chat.ask(text)) == ["completed"]
    heard = model.heard(str(secret))
    assert json.dumps(text, ensure_ascii=False) in heard
    assert "walrus" not in heard


def test_a_scratch_chat_works_in_a_folder_of_its_own(server, model):
    chat = Chat(server)
    events = chat.ask(model.script(call("Write", file_path="note.txt", content="mine")))
    assert of_type(events, "request_opened") == []
    assert (server.data / "scratch" / chat.id / "note.txt").read_text() == "mine"
    assert chat.get()["project_id"] is None


def test_chats_run_side_by_side(server, model):
    pause = model.pause()
    slow, quick = server.chat(), server.chat()
    slow.send(model.script(say("Slow ", pause, "one.")))
    slow.wait_for_text("Slow")
    assert prose(quick.ask(model.script(say("Quick one.")))) == "Quick one."
    pause.set()
    assert prose(slow.settle()) == "Slow one."


def test_the_model_changes_between_turns_and_the_conversation_is_kept(server, model, chat):
    first = model.script(say("Noted."))
    chat.ask(first, model="haiku")
    assert "haiku" in model.requests_with(first)[-1].body["model"]
    assert chat.change(model="sonnet")["model"] == "sonnet"

    pause = model.pause()
    second = model.script(say("Still ", pause, "here."))
    chat.send(second)
    refused = server.http.patch(chat.path, json={"model": "opus"})
    assert (refused.status_code, "between turns" in refused.text) == (409, True)
    pause.set()
    events = chat.settle()
    assert "sonnet" in model.requests_with(second)[-1].body["model"]
    assert first in model.heard(second)
    assert [event["model"] for event in of_type(events, "model_changed")] == ["sonnet"]
    assert "sonnet" in of_type(events, "turn_ended")[-1]["model"]


def test_a_chat_whose_folder_is_gone_refuses_and_keeps_its_history(chat):
    before = chat.ask("hello")
    chat.folder.rename(chat.folder.with_suffix(".moved"))
    refused = chat.try_send("again")
    assert (refused.status_code, "is gone" in refused.text) == (409, True)
    assert chat.events() == before


def test_a_quiet_turn_counts_as_activity_on_the_server(server, model, chat):
    def last_activity():
        return server.http.get(f"{server.url}api/status").json()["last_activity"]

    chat.send(model.script(say("Quiet ", model.pause())))
    chat.wait_for_text("Quiet")
    before = last_activity()
    until(lambda: last_activity() > before)
    chat.stop()
