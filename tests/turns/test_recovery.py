import random
import shutil
import sqlite3
import threading
import time
from contextlib import closing, suppress

import httpx

from harness.chat import Chat, new_id, of_type, outcomes, prose
from harness.scripts import run, say
from harness.waiting import is_alive, process_in, until


def test_memory_survives_a_restart_and_the_emptying_of_claude_codes_folder(start_server, model):
    server = start_server()
    chat = server.chat()
    first = model.script(run("touch one"), say("The password is swordfish."))
    chat.send(first)
    chat.answer("allow", scope="chat")
    before, state = chat.settle(), chat.get()
    server.stop()
    shutil.rmtree(server.home / ".claude")
    server.start()
    assert (chat.events(), chat.get()) == (before, state)
    assert server.engines() == []

    second = model.script(run("touch two"))
    events = chat.ask(second)
    assert "swordfish" in model.heard(second)
    assert "<history>" not in model.heard(second)
    assert of_type(events, "marker") == of_type(events, "request_opened") == []


def test_lost_memory_is_rebuilt_from_the_log_once_and_marked(start_server, model):
    server = start_server()
    chat = server.chat()
    first = model.script(say("The password is swordfish."))
    chat.ask(first)
    server.stop()
    chat.claude_transcript.write_bytes(b"\xff damaged")
    server.start()
    chat.ask("what was it?")
    last = model.script(say("Still here."))
    chat.ask(last)
    assert model.heard(last).count("swordfish") == model.heard(last).count(first) == 1
    assert [marker["kind"] for marker in of_type(chat.events(), "marker")] == ["memory_rebuilt"]


def test_a_prompt_that_a_killed_engine_had_not_stored_is_rebuilt_from_the_log(start_server, model):
    server = start_server()
    chat = server.chat()
    chat.exchange("a")
    transcript = chat.claude_transcript
    before = transcript.read_bytes()
    chat.send("asked-b " + model.script(say("said-cut ", model.pause())))
    chat.wait_for_text("said-cut")
    server.engines()[0].kill()
    chat.settle()
    # Claude Code stores a prompt a moment after the reply has begun. That is too short to aim at.
    transcript.write_bytes(before)

    events = chat.ask(prompt := model.script(say("Back.")))
    assert [marker["kind"] for marker in of_type(events, "marker")] == ["memory_rebuilt"]
    heard = model.heard(prompt)
    assert [heard.count(words) for words in ("said-a", "asked-b", "said-cut")] == [1, 1, 1]


def test_a_crash_leaves_the_turn_interrupted_and_the_next_start_ends_its_processes(
    start_server, model
):
    server = start_server()
    commanding, asking = server.chat(dont_ask=True), server.chat()
    prompt = model.script(say("Starting it now.") + run("echo $$ > pid; exec sleep 300"))
    commanding.send(prompt)
    asking.send(model.script(run("touch ran")))
    request_id = asking.request()["request_id"]
    left_running = [process_in(commanding.folder / "pid"), *server.engines()]
    commanding.send("queued before the crash")
    server.kill()
    server.start()
    until(lambda: not any(map(is_alive, left_running)))

    events, state = commanding.events(), commanding.get()
    assert (prose(events), outcomes(events)) == ("Starting it now.", ["interrupted"])
    assert (state["status"], state["queue"][0]["text"]) == ("idle", "queued before the crash")
    assert server.engines() == []

    assert [event["outcome"] for event in of_type(asking.events(), "request_closed")] == ["expired"]
    late = server.http.post(f"{asking.path}/requests/{request_id}", json={"decision": "allow"})
    assert (late.status_code, "expired" in late.text) == (409, True)
    assert not (asking.folder / "ran").exists()

    go_on = model.script(say("Going on."))
    assert "Going on." in prose(commanding.ask(go_on))
    assert prompt in model.heard(go_on)


def test_a_crash_loses_at_most_half_a_second_of_text(start_server, model):
    server = start_server()
    chat = server.chat()
    chat.send(model.script(say(" ".join(f"w{number}" for number in range(5000)), delay=0.01)))
    chat.wait_for_text("w150 ")
    shown = of_type(chat.events(), "text")
    server.kill()
    server.start()
    events = chat.events()
    kept = of_type(events, "text")
    assert kept[: len(shown)] == shown[: len(kept)]
    assert shown[-1]["at"] - kept[-1]["at"] <= 500
    assert outcomes(chat.events(after=shown[-1]["seq"])) == ["interrupted"]

    go_on = model.script(say("Going on."))
    chat.ask(go_on)
    assert prose(events)[-40:] in model.heard(go_on)


def test_kills_at_random_moments_lose_no_acknowledged_message(start_server, model):
    server = start_server()
    chat = server.chat()
    chance, acknowledged, seen = random.Random(7), [], set()

    def keep_sending():
        with suppress(httpx.TransportError):
            while True:
                text = f"note-{new_id()}"
                if chat.try_send(text).is_success:
                    acknowledged.append(text)

    for _ in range(5):
        sender = threading.Thread(target=keep_sending)
        sender.start()
        until(lambda: acknowledged)  # The first message makes the chat.
        # One turn takes the queue along, so more than a few messages mean that turns are running.
        moment = len(acknowledged) + chance.randrange(1, 100)
        deadline = time.monotonic() + 5
        until(lambda n=moment, end=deadline: len(acknowledged) >= n or time.monotonic() > end)
        seen |= set(server.descendants())
        server.kill()
        sender.join()
        server.start()
        assert chat.get()["status"] == "idle"

    events = chat.events()
    stored = [item["text"] for item in chat.get()["queue"]]
    stored += [text for e in of_type(events, "user_message") for text in e["text"].split("\n\n")]
    assert len(acknowledged) >= 5
    assert all(stored.count(text) == 1 for text in acknowledged)
    turns = [[e["turn_id"] for e in of_type(events, t)] for t in ("turn_started", "turn_ended")]
    assert turns[0] == turns[1]
    until(lambda: not any(map(is_alive, seen)))
    with closing(sqlite3.connect(server.data / "paddock.db")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


def test_a_shutdown_interrupts_the_turn_and_leaves_no_process(start_server, model):
    server = start_server()
    chat = server.chat(dont_ask=True)
    chat.send(model.script(run("echo $$ > pid; exec sleep 300")))
    processes = [process_in(chat.folder / "pid"), *server.engines()]
    server.stop()
    assert server.process.returncode == 0
    assert not any(map(is_alive, processes))
    assert "Traceback" not in server.log()
    server.start()
    assert outcomes(chat.events()) == ["interrupted"]


def test_two_servers_on_one_home_take_turns(start_server, model):
    first = start_server()
    here = first.chat()
    prompt = model.script(say("Mine ", model.pause()))
    here.send(prompt)
    here.wait_for_text("Mine")

    there = Chat(start_server(), here.id)
    refused = there.try_send("me too")
    assert (refused.status_code, first.url in refused.text) == (409, True)
    there.wait_for_text("Mine")
    assert here.get()["status"] == "running"

    engines = first.engines()
    first.kill()
    assert outcomes(there.settle()) == ["interrupted"]
    taking_over = model.script(say("Now mine."))
    assert outcomes(there.ask(taking_over)) == ["completed"]
    assert prompt in model.heard(taking_over)
    assert not any(map(is_alive, engines))

    first.start()
    back = model.script(say("And back."))
    assert prose(here.ask(back)) == "And back."
    assert "Now mine." in model.heard(back)


def test_a_turn_that_cannot_be_stored_fails_with_the_cause_once_the_disk_is_back(
    start_server, model
):
    server = start_server()
    chat, pause = server.chat(), model.pause()
    chat.send(model.script(say("Before ", pause) + run("touch ran")))
    chat.wait_for_text("Before")
    with closing(sqlite3.connect(server.data / "paddock.db", isolation_level=None)) as database:
        refusal = "SELECT RAISE(ABORT, 'the disk is full')"
        database.execute(f"CREATE TRIGGER full BEFORE INSERT ON events BEGIN {refusal}; END")
        pause.set()
        until(lambda: "not unloaded cleanly" in server.log())
        refused = chat.try_send("more")
        assert (refused.status_code, "the disk is full" in refused.text) == (503, True)
        database.execute("DROP TRIGGER full")
    (ending,) = of_type(chat.settle(), "turn_ended")
    assert (ending["outcome"], "disk is full" in ending["failure"]["message"]) == ("failed", True)
    assert not (chat.folder / "ran").exists()
    assert outcomes(chat.ask(model.script(say("Fine.")))) == ["completed"]
