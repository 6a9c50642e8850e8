from harness.chat import Chat, outcomes
from harness.scripts import run, say
from harness.waiting import is_alive, process_in, until


def warm(chat, **body):
    chat.server.json("POST", f"panel/{chat.path}/warm", body)
    return until(chat.server.engines)


def test_a_warmed_engine_answers_the_first_message_and_the_next(start_server):
    server = start_server()
    chat = server.chat()
    engines = warm(chat, path=chat.folder.name)
    assert server.json("GET", "chats") == {"chats": []}
    assert outcomes(chat.ask("one") + chat.ask("two")) == ["completed", "completed"]
    assert server.engines() == engines


def test_a_warmed_chat_that_never_begins_leaves_nothing(start_server):
    server = start_server("--PaddockApp.idle_engine_seconds=1")
    chat = Chat(server)
    (engine,) = warm(chat)
    until(lambda: not is_alive(engine))
    until(lambda: not list(server.data.rglob(f"{chat.id}*")))


def test_idle_engines_are_capped_and_busy_ones_are_kept(start_server, model):
    server = start_server("--PaddockApp.max_idle_engines=1")
    busy = server.chat(dont_ask=True)
    busy.ask(model.script(run("echo $$ > pid; exec sleep 300", run_in_background=True)))
    task = process_in(busy.folder / "pid")
    chats = [server.chat() for _ in range(3)]
    for chat in chats:
        chat.ask(model.script(say(f"I am {chat.id}.")))
    until(lambda: len(server.engines()) == 2)
    assert is_alive(task)

    again = model.script(say("Back."))
    chats[0].ask(again)
    assert f"I am {chats[0].id}." in model.heard(again)
