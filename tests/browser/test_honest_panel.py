"""The panel keeps what the user wrote, and says only what is so."""

import re

from playwright.sync_api import expect

from harness.chat import Chat, outcomes
from harness.folders import repository, write
from harness.lab import SHOW_PANEL, ChangesTab, Lab
from harness.look import check_look, check_look_in_both_themes
from harness.notebooks import end_sessions
from harness.scripts import say
from harness.waiting import until

FORMULAS = r"""$$\begin{aligned}
a &= 1 \\
b &= 2
\end{aligned}$$

Then \(x^2\) in $HOME/$USER.

\[y = 3\]

$$z$$

The **end**."""


def test_formulas_are_drawn_however_they_are_delimited(panel, model):
    panel.ask(model.script(say(FORMULAS, delay=0.005)))
    expect(panel.log.locator(".katex-display annotation")).to_have_text(
        [re.compile("begin.aligned"), "y = 3", "z"]
    )
    expect(panel.log.locator(".katex")).to_have_count(4)
    expect(panel.log).to_contain_text("in $HOME/$USER.")
    expect(panel.log.locator("strong", has_text="end")).to_be_visible()


def test_a_first_turn_shows_its_size_and_says_when_the_model_falls_silent(panel, model):
    pause = model.pause()
    panel.send(model.script(say("One ", pause, "two.", input_tokens=12_000)))
    expect(panel.root).to_contain_text("context: 12K")
    timer = panel.log.get_by_role("timer")
    expect(timer).to_have_text(re.compile(r"0:[3-5]\d"), timeout=90_000)
    check_look_in_both_themes(panel)
    pause.set()
    expect(panel.log).to_contain_text("One two.")
    expect(timer).to_have_count(0)


def test_edits_of_a_queued_message_and_of_a_reverted_one_are_kept(lab, panel, model, chat):
    chat.exchange("a")
    chat.send(model.script(say("Working ", model.pause())))
    chat.send("rough")
    panel.open_chat(chat)
    panel.button("Edit queued message").click()
    queued = panel.root.get_by_role("textbox", name="Queued text")
    queued.fill("polished")
    panel.button("New chat").click()
    lab.reload()
    panel = lab.sidebar()
    panel.open_chat(chat)
    expect(queued).to_have_value("polished")
    panel.button("Save").click()
    expect(panel.root.get_by_role("region", name="Queue")).to_contain_text("polished")
    panel.button("Remove queued message").click()
    panel.button("Stop").click()
    panel.wait_until_idle()

    panel.message.press("ArrowUp")
    expect(panel.root).to_contain_text("Editing.")
    panel.message.fill("Better words")
    chat.revert("asked-a")
    expect(panel.root).not_to_contain_text("Editing.")
    panel.message.press("Escape")
    expect(panel.message).to_have_value("Better words")


def test_a_notebooks_panel_opens_its_own_last_chat_and_never_another_projects(lab, panel, chat):
    chat.exchange("elsewhere")
    panel.open_chat(chat)
    inline = lab.inline()
    expect(inline.root.get_by_role("heading", level=2)).to_have_text("New chat")
    inline.ask("Inline hello")
    lab.command("paddock:open", chatId=chat.id)
    lab.run_cell(0)
    expect(lab.page.locator(".jp-InputPrompt").first).to_have_text("[2]:")
    expect(inline.root.get_by_role("heading", level=2)).to_have_text("Inline hello")
    assert lab.cells()[0][0] == SHOW_PANEL


def test_archiving_passes_the_focus_on_and_an_archived_chat_says_so(lab, server):
    project_id = server.project("archiving")[1]
    for title in ("Zürich board deck for March", "Newer"):
        Chat(server, project_id=project_id).ask(title)
    panel, keyboard = lab.tab(), lab.page.keyboard
    panel.row("Newer").click()
    panel.row("Newer").focus()
    for key in ("Tab", "Tab", "Enter"):
        keyboard.press(key)
    lab.page.get_by_role("menuitem", name="Archive").press("Enter")
    expect(panel.row("Zürich board deck for March")).to_be_focused()
    expect(panel.root).to_contain_text("This chat is archived.")
    check_look(panel)
    panel.button("Unarchive").click()
    expect(panel.row("Newer")).to_be_visible()

    panel.chats.get_by_role("searchbox").fill("march zurich")
    expect(panel.row("Newer")).to_be_hidden()
    expect(panel.row("Zürich board deck for March")).to_be_visible()


def test_a_fork_at_the_users_message_does_not_say_that_it_was_stopped(panel, chat):
    chat.exchange("a")
    panel.open_chat(chat.fork("asked-a"))
    expect(panel.button("Continue")).to_be_visible()
    expect(panel.log).not_to_contain_text("Stopped")


def test_a_narrow_title_is_readable_and_a_comment_that_was_not_sent_says_so(context, server):
    lab = Lab(context, server)
    repository(lab.folder, {"clean.py": "rate = 1\n"})
    write(lab.folder, {"clean.py": "rate = 2\n"})
    panel = lab.open().sidebar()
    panel.ask("Quarterly review")
    expect(panel.button("Review 1")).to_be_visible()
    title = panel.root.get_by_role("heading", level=2)
    assert title.bounding_box()["width"] > 100

    panel.button("Review 1").click()
    file = ChangesTab(lab, "Review").files.first
    lab.page.route("**/messages", lambda route: route.abort())
    file.get_by_role("button", name="Comment on line 1", exact=True).click()
    lab.page.keyboard.type("Why two?\n")
    expect(file.get_by_role("status")).to_contain_text("Not sent.")
    expect(panel.message).to_have_value(re.compile(r"Why two\?"))


def test_a_panel_whose_kernel_has_stopped_says_to_run_its_cell(lab, server):
    inline = lab.inline()
    advice = lab.page.get_by_text("Run this cell to show Paddock's chat panel again")
    expect(advice).to_be_attached()
    expect(advice).to_be_hidden()
    # A count that came after the save would make Lab ask before it closes the notebook.
    expect(lab.page.locator(".jp-InputPrompt").first).to_have_text("[1]:")
    lab.command("docmanager:save")
    lab.command("application:close-all")
    end_sessions(server)
    lab.command("docmanager:open", path=f"{lab.path}/work.ipynb")
    expect(advice).to_be_visible(timeout=60_000)
    expect(lab.page.get_by_text("model not found")).to_be_hidden()
    lab.run_cell(0)
    inline.wait_until_ready()
    expect(advice).to_be_hidden()


def test_a_chat_follows_its_folder_or_is_told_where_that_went(panel, server, chat):
    chat.exchange("a")
    panel.open_chat(chat)
    server.jupyter("PATCH", f"contents/{chat.folder.name}", {"path": "renamed in Lab"})
    expect(panel.root.get_by_title("renamed in Lab")).to_be_visible()
    (server.root / "renamed in Lab").rename(server.root / "moved outside")
    panel.send("Still there?")
    # The message comes back once it has been refused.
    expect(panel.message).to_have_value("Still there?")
    panel.button("Find the folder…").click()
    check_look(panel)
    panel.dialog.get_by_role("textbox").fill("/moved outside")
    panel.button("Use this folder").click()
    expect(panel.root.get_by_role("group", name="Missing folder")).to_have_count(0)
    panel.button("Send").click()
    expect(panel.said("Still there?")).to_be_visible()
    until(lambda: outcomes(chat.events()) == ["completed"] * 2)


def test_a_limit_that_is_near_is_shown_with_its_share(panel, model):
    usage = {"used-percent": 92, "window-minutes": 300, "reset-at": 4_000_000_000}
    model.reply_headers |= {f"x-codex-primary-{name}": str(usage[name]) for name in usage}
    panel.pick("Engine", "Codex")
    panel.ask(model.script(say("Hello.")))
    expect(panel.log).to_contain_text("You have used 92% of your subscription's allowance.")
    expect(panel.log).to_contain_text("It resets on")
