"""A revert takes little space, and everything that it cut can still be brought back."""

import secrets

import pytest

from harness.chat import Chat, of_type
from harness.folders import bytes_in, paths_under
from harness.scripts import say


def size_of(folder, *patterns):
    return bytes_in(path for pattern in patterns for path in paths_under(folder, pattern))


@pytest.mark.parametrize("engine", ["claude", "codex"])
def test_reverts_and_edits_do_not_copy_what_they_keep(server, model, engine):
    chat = server.chat(engine=engine)
    chat.ask("asked-a " + model.script(say(f"said-a {secrets.token_hex(100_000)}")))
    chat.exchange("b", "c", "d")
    memory = server.data / "memory" / engine
    before = size_of(memory, "*.jsonl", "*.tail")
    chat.revert("asked-d")
    chat.do("clear")
    chat.revert("asked-c")
    chat.ask("asked-e " + model.script(say("said-e")), replaces=chat.message_id("asked-b"))
    assert size_of(memory, "*.jsonl", "*.tail") - before < 150_000

    first = of_type(chat.events(), "reverted")[0]
    restored = server.json("POST", f"panel/{chat.path}/restore", {"seq": first["seq"]})
    assert chat.knows() == "asked-a said-a asked-e said-e"
    server.json("DELETE", chat.path)
    everything = "asked-a said-a asked-b said-b asked-c said-c asked-d said-d"
    assert Chat(server, restored["id"]).knows() == everything


def test_a_revert_to_the_very_start_can_be_brought_back_after_the_chat_went_on(server, chat):
    chat.exchange("a")
    chat.revert("asked-a")
    chat.exchange("b")
    (reverted,) = of_type(chat.events(), "reverted")
    restored = server.json("POST", f"panel/{chat.path}/restore", {"seq": reverted["seq"]})
    assert Chat(server, restored["id"]).knows() == "asked-a said-a"
