import re

import pytest
from playwright.sync_api import expect

from harness.lab import Lab
from harness.scripts import run, say
from harness.waiting import until


def titled(chat, title):
    chat.ask(chat.server.model.script(say("Done.")))
    return chat.change(title=f"{title} {chat.id[:4]}")["title"]


def test_news_marks_a_chat_unread_in_every_tab_until_it_is_opened(
    lab, panel, new_context, server, model, chat
):
    lab.keep_toasts()
    other = Lab(new_context(), server).open().tab()
    title = titled(chat, "Busy")
    toast = lab.page.locator(".jp-toast-message")
    expect(toast).to_have_text([re.compile("has finished a turn")])
    expect(other.row(title)).to_have_accessible_name(f"{title}, unread")

    chat.ask(model.script({"status": 400}))
    expect(toast).to_have_text([f"“{title}” has failed"])
    chat.send(model.script(run("touch made"), say("Made.")))
    expect(toast).to_have_text([f"“{title}” needs you"])
    lab.page.locator(".jp-toast-button", has_text="Open").last.click()
    expect(other.row(title)).to_have_accessible_name(title)
    panel.button("Allow once").click()
    expect(panel.log).to_contain_text("Made.")
    panel.wait_until_idle()
    other.row(title).hover()
    other.button("Star").click()
    panel.show_list()
    expect(panel.row(title)).to_have_accessible_name(f"{title}, starred")
    expect(toast).to_have_count(0)

    other.row(title).press("Delete")
    other.dialog.get_by_role("button", name="Delete").click()
    expect(panel.row(title)).to_be_hidden()
    expect(panel.root.get_by_role("heading", level=2)).to_have_text("New chat")


def test_renaming_deleting_and_labs_own_keys(lab, model, chat):
    title, keyboard = titled(chat, "Old"), lab.page.keyboard
    keyboard.press("Control+Alt+3")
    expect(lab.page.get_by_role("textbox", name="Message")).to_be_focused()
    panel = lab.sidebar()
    panel.show_list()
    panel.row(title).dblclick()
    keyboard.type("Dropped")
    keyboard.press("Escape")
    expect(panel.row(title)).to_be_focused()
    keyboard.press("F2")
    keyboard.type("<b>New</b>\n")
    expect(panel.row("<b>New</b>")).to_be_focused()
    assert chat.get()["title"] == "<b>New</b>"

    chat.send(model.script(say("Long ", model.pause())))
    keyboard.press("Delete")
    panel.dialog.get_by_role("button", name="Delete").click()
    expect(panel.dialog.get_by_role("alert")).to_contain_text("This chat is answering")
    keyboard.press("Escape")
    expect(panel.row("<b>New</b>")).to_be_focused()
    panel.button("Chat menu").click()
    for label in ("Compact context", "Clear context", "Reset…"):
        expect(lab.page.get_by_role("menuitem", name=label)).to_be_disabled()
    keyboard.press("Escape")
    chat.stop()

    keyboard.press("Control+Alt+n")
    expect(panel.root.get_by_role("heading", level=2)).to_have_text("New chat")
    expect(panel.message).to_be_focused()


def test_the_width_and_the_folding_are_remembered(lab, chat):
    title = titled(chat, "Deep")
    fork = chat
    for _ in range(6):
        fork = fork.fork()
    panel = lab.tab()
    forks = panel.row(f"{title} (fork)")
    expect(forks).to_have_count(6)
    edges = [row.get_by_title(title).bounding_box()["x"] for row in forks.all()]
    assert edges[2] < edges[3] == edges[5]
    panel.row(title).get_by_title("Fold").click()

    def expect_width(pixels):
        until(lambda: panel.chats.bounding_box()["width"] == pytest.approx(pixels, abs=2))

    handle = panel.root.get_by_role("separator", name="List width")
    handle.hover()
    lab.page.mouse.down()
    lab.page.mouse.move(1390, 400)
    lab.page.mouse.up()
    expect_width(480)
    handle.press("ArrowLeft")
    lab.reload()
    panel = lab.tab()
    expect_width(464)
    expect(panel.row(title)).to_have_text(re.compile(f"^{title}6"))
    expect(forks).to_have_count(0)
    handle.dblclick()
    expect_width(240)
    panel.open_chat(fork)
    expect(panel.chats.locator("[aria-selected=true]")).to_be_in_viewport()
