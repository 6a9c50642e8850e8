"""A network that drops, delays and refuses."""

import re

import pytest
from playwright.sync_api import expect

from harness.chat import outcomes
from harness.lab import Lab
from harness.scripts import run, say


@pytest.mark.parametrize("dropped", ["before it arrives", "before the acknowledgement"])
def test_a_retry_after_a_dropped_link_gives_exactly_one_turn(dropped, lab, panel, model):
    def drop(route):
        if dropped == "before the acknowledgement":
            route.fetch()
        route.abort()

    lab.page.route("**/messages", drop, times=1)
    prompt = model.script(say("Once."))
    with lab.page.expect_response("**/messages"):
        panel.send(prompt)
    assert outcomes(panel.chat(prompt).settle()) == ["completed"]
    expect(panel.log).to_contain_text("Once.")
    expect(panel.log.get_by_text(prompt)).to_have_count(1)
    expect(panel.message).to_have_value("")


def test_a_message_shows_at_once_and_comes_back_if_it_cannot_be_sent(lab, panel, model):
    lab.page.route("**/messages", lambda route: route.abort())
    prompt = model.script(say("Through."))
    panel.send(prompt)
    expect(panel.log).to_contain_text(prompt)
    expect(panel.root.get_by_role("alert")).to_contain_text("Not sent. The Jupyter server cannot")
    expect(panel.message).to_have_value(prompt)

    lab.page.unroute("**/messages")
    panel.message.press("Enter")
    expect(panel.log).to_contain_text("Through.")
    expect(panel.root.get_by_role("alert")).to_be_hidden()

    too_long = "word " * 200_001
    panel.send(too_long)
    expect(panel.root.get_by_role("alert")).to_contain_text("the limit is 1,000,000")
    assert panel.message.input_value() == too_long


def test_stop_works_before_the_message_is_acknowledged(lab, panel, model):
    with lab.holding("**/messages") as held:
        panel.send(model.script(run("touch ran")))
    panel.button("Stop").click()
    held[0].continue_()
    expect(panel.log).to_contain_text("Stopped")
    assert not (lab.folder / "ran").exists()


def test_a_message_in_flight_lasts_through_a_reload(lab, panel, model):
    lab.wait_until_stored('"current":"paddock-sidebar"')
    with lab.holding("**/messages"):
        panel.send(model.script(say("Arrived.")))
    lab.reload()
    expect(panel.log).to_contain_text("Arrived.")
    expect(panel.log.get_by_role("article")).to_have_count(1)


# Holds back the frames that the panel's socket receives, and can cut the link.
UNRELIABLE_SOCKET = """
window.link = { held: null, release() { this.held.splice(0).forEach(f => f()); this.held = null } };
window.WebSocket = class extends WebSocket {
  set onmessage(handler) {
    if (this.url.includes("/paddock/")) link.socket = this;
    super.onmessage = handler && (event => {
      if (link.held && link.socket === this) link.held.push(() => handler(event));
      else handler(event);
    });
  }
};
"""


def test_late_history_and_a_cut_link_show_each_piece_once_and_in_order(context, server, model):
    def words(first, last):
        return "".join(f"w{number} " for number in range(first, last))

    chat, pause = server.chat(), model.pause()
    chat.send(model.script(say(words(0, 50), pause, words(50, 700), delay=0.01)))
    context.add_init_script(UNRELIABLE_SOCKET)
    lab = Lab(context, server).open()
    panel = lab.sidebar()
    lab.page.evaluate("link.held = []")
    lab.command("paddock:open", chatId=chat.id)
    pause.set()
    chat.wait_for_text("w250 ")
    lab.page.evaluate("link.release()")
    expect(panel.log).to_contain_text("w300")
    lab.page.evaluate("link.socket.close()")
    expect(panel.log).to_contain_text("w699")
    assert re.findall(r"w\d+", panel.log.inner_text()) == words(0, 700).split()


def test_stop_does_not_wait_for_the_first_check_of_the_engine(lab, model):
    lab.page.route("**/panel/engine", lambda route: None)
    panel = lab.sidebar()
    panel.send(model.script(say("Never done ", model.pause())))
    panel.button("Stop").click()
    expect(panel.log).to_contain_text("Stopped")


def test_a_message_that_fails_out_of_sight_is_marked_in_the_list(lab):
    panel = lab.tab()
    panel.ask("the earlier chat")
    lab.page.route("**/messages", lambda route: route.abort())
    panel.send("my words")
    panel.button("New chat").click()
    panel.chats.get_by_text("not sent").click()
    expect(panel.message).to_have_value("my words")
