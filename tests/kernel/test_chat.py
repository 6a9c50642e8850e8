"""`Chat` and `%%paddock`, in real kernels."""

import ast
import json
import re
import subprocess
import sys

import httpx
import pytest
from jupyter_server.auth import passwd

from harness.chat import Chat, of_type, outcomes
from harness.notebooks import Agent, results_of, run_cells, saved_sources, tool, user_at
from harness.scripts import call, run, say
from harness.waiting import until

BEGIN = "from paddock_jupyter import Chat\nchat = Chat()\nprint(chat.id, end='')"


@pytest.fixture
def user(agent, server):
    agent.write("ran = True")
    with user_at(server, agent.file) as user:
        user.chat = Chat(server, user.run(BEGIN))
        yield user


def test_ask_streams_and_returns_text_usage_and_changed_files(user, agent, model):
    pause, notes = model.pause(), agent.folder / "notes.md"
    prompt = model.script(
        say("First\u2028line.") + call("Write", file_path=str(notes), content="x"),
        tool("cell_insert", source="added"),
        say("Half ", pause, "done."),
    )
    user.begin(f"reply = chat.ask({prompt!r})")
    user.wait_for_print("Half")
    pause.set()
    assert user.finish() == (
        "First\u2028line.\n\n[Write notes.md]\n[Add to work.ipynb]\n\nHalf done.\n"
    )
    facts = "reply.text, reply.usage.tokens, reply.usage.cost_usd, *map(str, reply.changed_files)"
    text, tokens, cost, *files = ast.literal_eval(user.run(facts))
    assert text == "First\u2028line.\n\nHalf done."
    assert tokens == sum(usage["tokens"] for usage in of_type(user.chat.events(), "usage")) > 0
    assert cost == pytest.approx(user.chat.get()["cost_usd"])
    assert files == [str(notes), str(agent.file)]
    assert "`work.ipynb` in view" in model.heard(prompt)
    assert user.chat.get()["project_id"] == agent.chat.settings["project_id"]

    again = model.script(say("Again."))
    assert user.run(f"Chat(chat.id).ask({again!r}, quiet=True).text") == "'Again.'"
    assert "Half done." in model.heard(again)


def test_the_async_twin_runs_chats_side_by_side(user, model):
    pause = model.pause()
    slow, quick = model.script(say("Slow", pause)), model.script(say("Quick"))
    user.begin(
        f"import asyncio\nslow = asyncio.create_task(chat.ask_async({slow!r}, quiet=True))\n"
        f"await Chat().ask_async({quick!r})\n(await slow).text"
    )
    user.wait_for_print("Quick")
    pause.set()
    assert user.finish() == "Quick\n'Slow'"


@pytest.mark.parametrize("code", ["chat.ask({!r})", "await chat.ask_async({!r})"])
def test_interrupting_the_kernel_stops_the_turn(code, user, model):
    user.begin(code.format(model.script(say("Begun ", model.pause()))))
    user.wait_for_print("Begun")
    user.interrupt()
    assert re.search("KeyboardInterrupt|CancelledError", user.finish())
    assert outcomes(user.chat.settle()) == ["stopped"]


def test_a_message_behind_another_turn_waits_and_its_interrupt_spares_that_turn(user, model):
    user.run(f"chat.ask({model.script(say('One.'))!r})")
    pause = model.pause()
    user.chat.send(model.script(say("Someone else's", pause)))
    user.begin("chat.ask('given up')")
    until(lambda: user.chat.get()["queue"])
    user.interrupt()
    user.finish()
    assert (user.chat.get()["queue"], user.chat.get()["status"]) == ([], "running")

    user.chat.send("queued in the panel")
    user.begin(f"chat.ask({model.script(say('Mine.'))!r}).text")
    until(lambda: len(user.chat.get()["queue"]) == 2)
    pause.set()
    assert user.finish() == "Mine.\n'Mine.'"


def test_a_message_that_is_sent_into_a_running_turn_gets_the_rest_of_that_turn(user, model):
    pause = model.pause()
    user.chat.send(model.script([*say("Not ", pause, "mine."), *run("true")], say("Mine.")))
    user.chat.change(dont_ask=True)
    user.begin("chat.ask('and this', quiet=True).text")
    (queued,) = until(lambda: user.chat.get()["queue"])
    user.chat.wait_for_text("Not")
    user.chat.do(f"queue/{queued['id']}/send")
    pause.set()
    assert user.finish() == "'Mine.'"


def test_what_goes_wrong_raises_with_its_cause(user, model):
    failing = model.script({"status": 400, "message": "the model is retired"})
    assert "the model is retired" in user.run(f"chat.ask({failing!r})")
    assert user.run("chat.ask('')").startswith("ChatError: ")
    assert user.run("Chat(effort='much').ask('x')").startswith("ChatError: effort")
    assert "nowhere" in user.run("Chat(project='nowhere').ask('x')")
    assert "There is no chat" in user.run("import uuid; Chat(uuid.uuid4()).ask('x')")

    user.begin(f"chat.ask({model.script(run('true'))!r})")
    user.wait_for(lambda message: message["msg_type"] == "display_data")
    user.chat.stop()
    assert user.finish().endswith("ChatError: The turn was stopped.")


def test_tools_on_the_waiting_kernel_work_or_fail_at_once(user, agent, model):
    prompt = model.script(
        tool("kernel_variables", name="secret"),
        tool("cell_insert", source="added"),
        run_cells("c0"),
        tool("kernel_run", code="1"),
        tool("kernel_restart"),
        tool("kernel_interrupt"),
        say("Done."),
    )
    code = f"secret = 42\nChat(dont_ask=True).ask({prompt!r}, quiet=True).text"
    assert user.run(code) == "'Done.'"
    variable, _, *refused = results_of(model, prompt)
    assert variable.text == "secret: int\n42"
    assert ["waiting for the end of this turn" in result.text for result in refused] == [True] * 4
    assert saved_sources(agent.file) == ["ran = True", "added"]
    assert user.run("'ran' in dir()") == "False"


def test_the_magic_goes_on_in_one_chat_until_told_to_begin_anew(user, model):
    first, second, third = (model.script(say(f"Reply {n}.")) for n in range(3))
    assert user.run(f"%%paddock\n{first} with $HOME and {{chat}}").startswith("Reply 0.\n<Reply: ")
    user.run(f"%%paddock\n{second}")
    user.run(f"%%paddock --new\n{third}")
    assert f"{first} with $HOME and {{chat}}" in model.heard(second)
    assert first not in model.heard(third)
    user.run("%%paddock my question\nand more")
    assert "Write the message below the first line" in str(user.messages)


def test_each_kernel_finds_its_own_server_even_with_only_a_password(start_server, model):
    with_token = start_server()
    hashed = f"--PasswordIdentityProvider.hashed_password={passwd('sesame')}"
    with_password = start_server(hashed, "--IdentityProvider.token=", base_url="/lab-2/")
    with_password.log_in("sesame")
    for server, other in ((with_token, with_password), (with_password, with_token)):
        agent = Agent(server.chat())
        agent.write("1")
        with user_at(server, agent.file) as user:
            assert (
                user.run("import paddock_jupyter as p; p.Chat().ask('hi', quiet=True).text")
                == "'ok'"
            )
        assert len(server.engines()) == 1
        assert len(other.engines()) == (server is with_password)


def test_the_key_is_for_its_owner_alone_and_ends_with_the_server(start_server):
    server = start_server()
    file = until(lambda: list(server.data.with_name("runtime").glob("paddock-*.json")))[0]
    assert file.stat().st_mode & 0o077 == 0
    headers = {
        "X-Paddock-Key": until(lambda: file.read_text() and json.loads(file.read_text()))["key"]
    }
    assert (
        httpx.get(f"{server.url}paddock/api/chats", headers=headers, trust_env=False).status_code
        == 403
    )
    server.stop()
    assert not file.exists()


def test_outside_jupyter_the_error_says_what_to_do(tmp_path):
    command = [sys.executable, "-c", "import paddock_jupyter as p; p.Chat().ask('x')"]
    ended = subprocess.run(command, env={"HOME": str(tmp_path)}, capture_output=True, text=True)
    assert "not started by a Jupyter server that runs Paddock" in ended.stderr
