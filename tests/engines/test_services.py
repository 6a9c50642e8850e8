"""What users are told when a model's service refuses, stalls or nears a limit."""

import time

import pytest

from harness.chat import of_type, outcomes, prose
from harness.scripts import run, say
from harness.waiting import until
from paddock_jupyter.engines import service_errors
from paddock_jupyter.engines.claude import failures

ENGINES = ("claude", "codex")
REFUSALS = [
    (400, "Unsupported parameter: top_k", "service", "would refuse the same request again"),
    (400, "This organization has been disabled.", "service", "Ask the account's owner"),
    (403, "This organization has been disabled.", "service", "Ask the account's owner"),
    (403, "Request not allowed", "service", "may not make this request"),
    (402, "Your credit balance is too low", "service", "credit or plan"),
    (404, "model: none such", "service", "Choose another model. If you set"),
    (413, "Request too large", "too_long", "Revert to an earlier message"),
    (429, "Slow down", "service", "Wait until the limit resets"),
    (500, "Internal error", "service", "busy or out of reach"),
    (502, "<html><h1>Bad gateway</h1></html>", "service", "busy or out of reach"),
]


def failure_of(events):
    (ending,) = of_type(events, "turn_ended")
    return ending["failure"]


@pytest.mark.parametrize("engine", ENGINES)
def test_each_refusal_is_in_plain_words_with_a_remedy_that_fits(start_server, model, engine):
    chat = start_server(env={"CLAUDE_CODE_MAX_RETRIES": "0"}).chat(engine=engine)
    for status, text, cause, remedy in REFUSALS:
        events = chat.ask(model.script({"status": status, "message": text}))
        failure = failure_of(events)
        assert (failure["cause"], remedy in failure["remedy"]) == (cause, True), (status, failure)
        for shown in (failure["message"], *(one["cause"] for one in of_type(events, "retrying"))):
            assert [sign for sign in ("{", "<", "url:", "unexpected status") if sign in shown] == []


def test_codex_names_the_variable_that_should_hold_its_providers_key(start_server):
    chat = start_server(env={"SCRIPTED_API_KEY": ""}).chat(engine="codex")
    failure = failure_of(chat.ask("hello"))
    assert "SCRIPTED_API_KEY, which is not set" in failure["message"]
    assert "Set that variable" in failure["remedy"]


def test_a_silent_model_is_reported_and_a_long_command_or_approval_is_not(server, model):
    """One test for all, since each has to wait out the real half minute."""
    pause, never = model.pause(), model.pause()
    silent, slow, busy = [], [], []
    for engine in ENGINES:
        busy += [server.chat(engine=engine), server.chat(engine=engine, dont_ask=True)]
        for chat in busy[-2:]:
            chat.send(model.script(run("touch began; sleep 300"), run("sleep 300")))
        busy[-2].request()
        until((busy[-1].folder / "began").exists)
    for engine in ENGINES:
        silent.append(server.chat(engine=engine))
        silent[-1].send(model.script({"silent_until": never}))
        slow.append(server.chat(engine=engine))
        slow[-1].send(model.script(say("One ", pause, "two.")))

    for chat in (*silent, *slow):
        (began,) = until(lambda one=chat: of_type(one.events(), "silence_began"), timeout=90)
        assert began["seconds"] >= 30
    pause.set()
    for chat in slow:
        events = chat.settle()
        assert (prose(events), len(of_type(events, "silence_ended"))) == ("One two.", 1)
    for chat in (*silent, *busy):
        chat.stop()
        assert outcomes(chat.events()) == ["stopped"]
    assert [event for chat in busy for event in of_type(chat.events(), "silence_began")] == []


@pytest.mark.parametrize("engine", ENGINES)
def test_a_warning_comes_before_a_subscriptions_limit(start_server, model, engine):
    server = start_server(env={"ANTHROPIC_API_KEY": "", "CLAUDE_CODE_OAUTH_TOKEN": "scripted"})
    chat, resets = server.chat(engine=engine), int(time.time()) + 3000

    def warnings_at(percent, status):
        claude = {
            "status": status,
            "reset": resets,
            "representative-claim": "five_hour",
            "5h-utilization": percent / 100,
            "5h-reset": resets,
        }
        if status == "allowed_warning":
            claude["5h-surpassed-threshold"] = 0.9
        codex = {"used-percent": percent, "window-minutes": 300, "reset-at": resets}
        for prefix, values in (("anthropic-ratelimit-unified", claude), ("x-codex-primary", codex)):
            model.reply_headers |= {f"{prefix}-{name}": str(values[name]) for name in values}
        warnings = of_type(chat.ask("hello"), "limit_near")
        return [(warning["percent_used"], warning["resets_at"]) for warning in warnings]

    assert warnings_at(10, "allowed") == []
    assert warnings_at(92, "allowed_warning") == [(92, resets * 1000)]


def test_the_meter_gets_a_window_for_a_providers_model_id(server, model):
    # Claude Code tries a name that it does not know with a tiny request.
    model.one_shot_replies["us.anthropic"] = say("Hi")
    chat = server.chat(model="us.anthropic.claude-opus-5-6")
    chat.ask(model.script(say("Hello.", model="claude-opus-5-6")))
    assert chat.get()["context"]["tokens"] == 1000
    assert chat.get()["context"]["window"] >= 200_000


def test_codex_asks_for_no_reasoning_summary_if_the_users_settings_say_so(start_server, model):
    server = start_server()
    config = server.home / ".codex/config.toml"
    config.write_text(f'model_reasoning_summary = "none"\n{config.read_text()}')
    server.chat(engine="codex").ask(prompt := model.script(say("ok")))
    assert "summary" not in model.requests_with(prompt)[-1].body["raw"]["reasoning"]


def test_json_that_is_part_of_a_services_sentence_stays():
    sentence = 'Invalid schema: {"type": "object"} is not allowed'
    assert service_errors.plain_text(sentence) == sentence


def test_a_model_that_cannot_read_pictures_is_not_called_busy():
    from_llama_cpp = "API Error: 500 image input is not supported - hint: if this is unexpected"
    assert "can read pictures" in service_errors.explain(from_llama_cpp, 500).remedy


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ('403 {"Message":"User is not authorized"}', "403 User is not authorized"),
        ('422 {"detail":[{"loc":["body"],"msg":"Field required"}]}', "422 Field required"),
        (r'{"error":{"message":"Upstream: {\"error\":{\"message\":\"Busy\"}}"}}', "Upstream: Busy"),
        (
            '502 <html><meta charset="utf-8"><style>body{margin:0}</style><span>Bad &amp; gone',
            "502 Bad & gone",
        ),
        ("max_tokens must be < 9 and > 0", "max_tokens must be < 9 and > 0"),
    ],
)
def test_a_gateways_reply_is_cut_down_to_its_words(reply, words):
    assert service_errors.plain_text(reply) == words


@pytest.mark.parametrize(
    ("billing", "token", "remedy"),
    [("cloud", "", "provider's credentials"), (None, "wrong", "Correct ANTHROPIC_AUTH_TOKEN")],
)
def test_refused_credentials_get_the_remedy_for_their_kind(monkeypatch, billing, token, remedy):
    monkeypatch.setenv("ANTHROPIC_AUTH_TOKEN", token)
    failure = failures.from_reply("authentication_failed", "API Error: 401", None, billing)
    assert (failure.cause, remedy in failure.remedy) == ("service", True)
