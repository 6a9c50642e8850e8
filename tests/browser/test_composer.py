import re

from playwright.sync_api import expect

from harness.lab import Lab
from harness.scripts import run, say


def test_enter_sends_shift_enter_adds_a_line_and_an_input_method_keeps_its_enter(lab, panel):
    expect(panel.message).to_be_focused()
    expect(panel.root).to_contain_text("Enter to send")
    keyboard, devtools = lab.page.keyboard, lab.page.context.new_cdp_session(lab.page)
    keyboard.press("Enter")
    keyboard.type("first line")
    keyboard.press("Shift+Enter")
    devtools.send(
        "Input.imeSetComposition", {"text": "にほん", "selectionStart": 3, "selectionEnd": 3}
    )
    devtools.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": "Enter"})
    devtools.send("Input.insertText", {"text": "日本"})
    expect(panel.message).to_have_value("first line\n日本")
    keyboard.press("Enter")
    expect(panel.message).to_have_value("")
    sent = [e["text"] for e in panel.chat("first line").settle() if e["type"] == "user_message"]
    assert sent == ["first line\n日本"]


def test_a_draft_is_kept_for_each_chat_and_for_the_unbegun_one(lab, panel, model):
    prompt = model.script(say("Hello."))
    panel.ask(prompt)
    panel.message.fill("for the old chat")
    panel.button("New chat").click()
    expect(panel.message).to_have_value("")
    lab.wait_until_stored('"current":"paddock-sidebar"')
    panel.message.fill("for a new chat")
    lab.reload()
    expect(panel.message).to_have_value("for a new chat")
    panel.button(re.compile("^Chat list")).click()
    panel.chats.get_by_text(prompt).click()
    expect(panel.message).to_have_value("for the old chat")
    panel.message.press("Enter")
    expect(panel.log.get_by_role("article")).to_have_count(2)
    lab.reload()
    expect(panel.log).to_contain_text("for the old chat")
    expect(panel.message).to_have_value("")


def test_two_tabs_an_hour_apart_share_one_queue(new_context, lab, panel, model):
    pause = model.pause()
    prompt = model.script([{"thinking": ["Busy ", pause]}, *say("Free.")])
    panel.send(prompt)
    late = new_context()
    late.add_init_script("{ const now = Date.now; Date.now = () => now() - 3_600_000; }")
    other = Lab(late, lab.server, lab.folder).open(f"&paddock={panel.chat(prompt).id}").sidebar()
    expect(other.button(re.compile(r"^Working 0:(0[1-9]|[1-5]\d)$"))).to_be_visible()
    expect(panel.root).to_contain_text("Enter to queue")

    panel.send("from the first\nand more")
    queue = other.root.get_by_role("region", name="Queue")
    expect(queue).to_contain_text("from the first+9 characters")
    other.message.fill("from the secnod")
    other.button("Queue").click()
    other.send("never mind")
    expect(panel.button("Remove queued message")).to_have_count(3)
    panel.button("Remove queued message").last.click()
    expect(panel.button("Remove queued message")).to_have_count(2)
    panel.button("Edit queued message").nth(1).click()
    panel.root.get_by_role("textbox", name="Queued text").fill("from the second")
    panel.button("Save").click()
    expect(queue).to_contain_text("from the second")

    other.button("Stop").click()
    panel.wait_until_idle()
    panel.button("Send now").click()
    expect(other.log.get_by_role("article")).to_have_count(2)
    expect(queue).to_be_hidden()
    other.wait_until_idle()
    assert len(model.requests_with(r"from the first\nand more\n\nfrom the second")) == 1
    assert not model.requests_with("never mind")


def test_the_model_picker_and_the_meter(lab, panel, model):
    expect(panel.root).to_contain_text("context: —")
    panel.button("Model: Default").click()
    menu = lab.page.get_by_role("menu")
    for label in ("Opus Powerful", "Sonnet Balanced", "Haiku Quick"):
        expect(menu.get_by_role("menuitemradio", name=label)).to_be_visible()
    menu.get_by_role("menuitemradio", name="Haiku").click()
    panel.ask(model.script(say("Small.", input_tokens=250_000)))
    meter = panel.root.get_by_role("meter", name="Context")
    expect(meter).to_have_text("25% of 1M")
    expect(meter).to_have_attribute("title", "Context: 250,000 of 1,000,000 tokens")
    expect(panel.root).to_contain_text(re.compile(r"250\.1K tokens · \$0\.\d\d"))
    expect(panel.log).to_contain_text("claude-haiku")

    panel.pick("Model", "Sonnet")
    expect(panel.log).to_contain_text("Model changed to Sonnet")
    for tokens, level in [(810_000, "amber"), (960_000, "red")]:
        panel.ask(model.script(say("Large.", input_tokens=tokens)))
        expect(meter).to_have_attribute("data-level", level)
    expect(panel.log).to_contain_text("claude-sonnet")


def test_dont_ask_and_ending_a_background_task(lab, panel, model):
    panel.ask("hello")
    panel.root.get_by_text("Don't ask").click()
    expect(panel.log).to_contain_text("Commands now run without asking")
    panel.ask(model.script(run("sleep 300", run_in_background=True)))
    expect(panel.root).to_contain_text("1 background task")
    panel.pick("Chat menu", "Clear context")
    expect(panel.dialog).to_contain_text("It ends 1 background task")
    lab.page.keyboard.press("Escape")
    panel.button("End now").click()
    expect(panel.root).not_to_contain_text("1 background task")


def test_without_a_sign_in_the_panel_says_how_and_notices_one(context, start_server, model):
    server = start_server(env={"ANTHROPIC_API_KEY": ""})
    lab = Lab(context, server).open()
    panel = lab.sidebar()
    expect(panel.root).to_contain_text("Claude Code is not signed in.")
    expect(panel.root).to_contain_text("ANTHROPIC_API_KEY")
    expect(panel.root).not_to_contain_text("scripted")
    prompt = model.script(say("Signed in."))
    panel.send(prompt)
    expect(panel.button("Send")).to_be_disabled()
    expect(panel.message).to_have_accessible_description("Sign in to send a message.")
    assert server.json("GET", "chats") == {"chats": []}

    # The login itself needs the internet, so the keys are taken on their way to the terminal.
    lab.page.evaluate(
        """() => {
          const send = WebSocket.prototype.send;
          WebSocket.prototype.send = function (data) {
            if (this.url.includes("/terminals/") && data.includes("stdin")) window.typed = data;
            else send.call(this, data);
          };
        }"""
    )
    panel.button("Sign in").click()
    expect(lab.page.locator(".jp-Terminal")).to_be_visible()
    assert (
        r"_bundled/claude auth login\r" in lab.page.wait_for_function("window.typed").json_value()
    )

    # A check that began before the sign-in must not answer for a later one.
    with lab.holding("**/panel/engine?*") as held:
        panel.button("Check again").click()
    signed_out = held[0].fetch()
    (server.home / ".claude/settings.json").write_text('{"apiKeyHelper": "echo scripted"}')
    panel.button("Checking…").click()
    held[0].fulfill(response=signed_out)
    panel.button("Send").click()
    expect(panel.log).to_contain_text("Signed in.")


def test_a_subscription_shows_no_dollars_under_a_reply(context, start_server):
    server = start_server(env={"ANTHROPIC_API_KEY": "", "CLAUDE_CODE_OAUTH_TOKEN": "scripted"})
    panel = Lab(context, server).open().sidebar()
    panel.ask("hello")
    expect(panel.log).to_contain_text("subscription")
    expect(panel.log).not_to_contain_text("$")


def test_a_missing_program_is_named_and_the_draft_survives(context, start_server):
    server = start_server("--PaddockApp.claude_path=/no/such/claude")
    panel = Lab(context, server).open().sidebar()
    panel.send("my careful words")
    expect(panel.root).to_contain_text("/no/such/claude")
    expect(panel.root).to_contain_text("PaddockApp.claude_path")
    expect(panel.message).to_have_value("my careful words")


def test_a_queued_message_is_held_while_it_is_edited(lab, panel, model):
    pause = model.pause()
    panel.send(model.script(say("Busy ", pause)))
    panel.send("delete the raw folder")
    panel.button("Edit queued message").click()
    expect(panel.root).to_contain_text("Queue held")
    pause.set()
    panel.wait_until_idle()
    lab.page.keyboard.type("never \n")
    expect(panel.message).to_be_focused()
    panel.button("Send now").click()
    expect(panel.said("raw folder")).to_contain_text("never")


def test_drafts_follow_other_tabs_and_undo_reaches_the_users_own_words(context, lab, panel, model):
    (lab.folder / "data.csv").touch()
    model.one_shot_replies |= {
        "rough words": say("Better words"),
        "Better words": say("Best words"),
    }
    other = Lab(context, lab.server, lab.folder).open().sidebar()
    panel.message.fill("rough words")
    for rewrite in ("Better words", "Best words"):
        panel.button("Enhance").click()
        expect(other.message).to_have_value(rewrite)
    for words in ("Better words", "rough words"):
        panel.message.press("Control+z")
        expect(panel.message).to_have_value(words)

    panel.message.fill("see @data.c now")
    for _ in range(7):
        panel.message.press("ArrowLeft")
    panel.root.get_by_role("option", name="data.csv").click()
    expect(panel.message).to_have_value("see `data.csv` now")
    panel.message.press("Control+z")
    expect(panel.message).to_have_value("see @data.c now")
    panel.button("Send").click()
    expect(other.message).to_have_value("")


def test_escape_closes_one_list_and_not_the_next_in_its_place(lab, panel):
    (lab.folder / "data.csv").touch()
    panel.message.fill("@")
    expect(panel.root.get_by_role("listbox", name="Mentions")).to_be_visible()
    panel.message.press("Escape")
    expect(panel.root.get_by_role("listbox")).to_have_count(0)
    panel.message.fill("/")
    expect(panel.root.get_by_role("listbox", name="Commands")).to_be_visible()


def test_a_file_that_arrives_while_the_box_has_the_focus_can_be_mentioned(lab, panel):
    panel.message.fill("@")
    expect(panel.root).to_contain_text("Nothing matches.")
    panel.message.fill("Look at ")
    (lab.folder / "uploaded.csv").touch()
    panel.message.press_sequentially("@upl")
    panel.root.get_by_role("option", name="uploaded.csv").click()
    expect(panel.message).to_have_value("Look at `uploaded.csv` ")
