"""What a grant covers, with the real engines."""

import pytest

from harness.chat import of_type, statuses
from harness.folders import write
from harness.scripts import call, run


@pytest.mark.parametrize("engine", ["claude", "codex"])
def test_a_grant_covers_plain_repeats_and_nothing_else(server, model, tmp_path, engine):
    chat = server.chat(engine=engine)
    write(chat.folder, {"tmp.txt": "", "b.txt": "", "server.key": "secret"})
    write(tmp_path, {"year=2024/t.csv": ""})
    commands = ["rm tmp.txt", "rm b.txt", f"rm -r {tmp_path}/year=2024", "rm *"]
    chat.send(model.script(*map(run, commands)))
    chat.answer("allow", scope="chat")
    chat.answer("deny")
    chat.answer("deny")
    assert statuses(chat.settle()) == ["succeeded", "succeeded", "rejected", "rejected"]
    assert (tmp_path / "year=2024/t.csv").exists()


def test_claude_codes_cd_moves_the_paths_of_later_commands(model, chat):
    write(chat.folder, {"a.txt": "", "server.key": "secret"})
    (chat.folder / "sub").mkdir()
    (chat.folder / "sub/a.txt").symlink_to("../server.key")
    chat.send(model.script(run("cat a.txt"), run("cd sub"), run("cat a.txt")))
    chat.answer("allow", scope="chat")
    chat.answer("allow")
    assert "server.key" in chat.request()["reason"]
    chat.answer("deny")
    assert statuses(chat.settle()) == ["succeeded", "succeeded", "rejected"]


def test_claude_codes_search_skips_credentials_in_any_case(model, chat):
    write(chat.folder, {"a.txt": "password plain", "PROD.PEM": "password secret"})
    events = chat.ask(model.script(call("Grep", pattern="password", output_mode="content")))
    output = of_type(events, "tool_result")[0]["output"]
    assert "plain" in output
    assert "secret" not in output


def test_codex_searches_unasked_in_plan_unless_it_would_reach_credentials(server, model):
    chat = server.chat(engine="codex", access="plan")
    write(chat.folder, {"a.txt": "password plain", ".env": "password secret"})
    events = chat.ask(model.script(run("rg -n password")))
    assert of_type(events, "tool_result")[0]["output"].strip() == "a.txt:1:password plain"
    write(chat.folder, {"id_rsa": "password secret", "server.key": "password secret"})
    chat.send(model.script(run("rg -n password")))
    assert "credentials" in chat.request()["reason"]
    chat.answer("deny")
    assert statuses(chat.settle())[-1] == "rejected"
