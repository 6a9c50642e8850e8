"""Claude Code with a local or self-hosted model."""

import subprocess

import pytest

from harness.chat import of_type
from harness.scripts import Model, say
from harness.server import write_json
from harness.waiting import until


@pytest.fixture
def model():
    """Not the shared one, which an earlier test's chat may still be calling."""
    with Model() as model:
        yield model


@pytest.fixture
def own_server():
    with Model() as own_server:
        yield own_server


def settings(own_server):
    return [
        f"--PaddockApp.model_server_url={own_server.url}/v1/",
        "--PaddockApp.model_server_models=coder:30b",
        "--PaddockApp.model_server_models=coder:7b",
        "--PaddockApp.model_server_small_model=tiny",
        "--PaddockApp.model_server_context_window=64000",
    ]


def test_chats_and_titles_use_only_that_server_and_have_no_price(start_server, model, own_server):
    server = start_server(*settings(own_server), titles=True)
    # The user's own settings for Claude Code name another service.
    write_json(server.home / ".claude/settings.json", {"env": {"ANTHROPIC_BASE_URL": model.url}})
    own_server.one_shot_replies["<message>"] = say("A local title")
    listed = server.json("GET", "panel/engine")["models"]
    assert [one["id"] for one in listed] == ["default", "coder:30b", "coder:7b"]

    chat = server.chat()
    (ending,) = of_type(chat.ask("hello"), "turn_ended")
    assert (ending["model"], ending["billing"]) == ("coder:30b", "self_hosted")
    until(lambda: chat.get()["title"] == "A local title")
    assert {one.body["model"] for one in own_server.one_shots} == {"tiny"}
    # Claude Code tries a name that it does not know with a tiny request.
    own_server.one_shot_replies["coder:7b"] = say("Hi")
    chat.ask("again", model="coder:7b")
    assert [one.body["model"] for one in own_server.requests] == ["coder:30b", "coder:7b"]
    state = chat.get()
    assert (state["context"]["window"], state["cost_usd"]) == (64000, 0)
    assert (model.requests, model.one_shots) == ([], [])


@pytest.mark.parametrize("key", ["", "campus-key"])
def test_the_server_gets_its_own_key_and_never_anthropics(start_server, own_server, key):
    headers = []

    class Recording(own_server.RequestHandlerClass):
        def do_POST(self):  # noqa: N802
            headers.append(self.headers)
            super().do_POST()

    own_server.RequestHandlerClass = Recording
    keys = {"ANTHROPIC_API_KEY": "paid-key", "CLAUDE_CODE_OAUTH_TOKEN": "paid-token"}
    server = start_server(*settings(own_server), env={**keys, "PADDOCK_MODEL_SERVER_KEY": key})
    gateway = {"ANTHROPIC_AUTH_TOKEN": "paid-gateway", "ANTHROPIC_CUSTOM_HEADERS": "X-Key: paid-b"}
    users = {"env": gateway, "apiKeyHelper": "echo paid-helper"}
    write_json(server.home / ".claude/settings.json", users)
    (chat := server.chat()).ask("hello")

    command = server.json("GET", f"panel/{chat.path}/terminal")["text"]
    assert "campus-key" not in command
    script = ["sh", "-c", f"{command} --print in-terminal"]
    subprocess.run(script, env=server.env, stdin=subprocess.DEVNULL, check=True)
    assert own_server.requests_with("in-terminal")
    assert {one["Authorization"] for one in headers} == {f"Bearer {key or 'none'}"}
    assert [one for one in headers if "paid-" in str(one)] == []


def test_an_address_without_models_is_refused_with_the_settings_to_mend(start_server, own_server):
    refused = start_server(f"--PaddockApp.model_server_url={own_server.url}").chat().try_send("hi")
    assert (refused.status_code, "model_server_models" in refused.text) == (503, True)
