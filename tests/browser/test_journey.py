import re

import pytest
from playwright.sync_api import expect

from harness.lab import Lab
from harness.scripts import run, say


def words(first, last):
    return "".join(f"w{number} " for number in range(first, last))


@pytest.mark.parametrize("host", ["sidebar", "inline"])
@pytest.mark.journey
def test_a_chat_lasts_through_a_reload_a_stop_and_a_restart(host, context, start_server, model):
    server = start_server(base_url="/user/a@b/")
    lab = Lab(context, server).open()
    panel = getattr(lab, host)()

    pause = model.pause()
    first = model.script(
        [{"thinking": "I need a file for this."}, *run("echo swordfish > secret.txt")],
        say(words(0, 40), pause, words(40, 400), delay=0.01),
    )
    panel.send(first)
    expect(panel.approval).to_contain_text("echo swordfish > secret.txt")
    expect(panel.log.get_by_text("I need a file for this.")).to_be_visible()
    expect(panel.log.get_by_role("img", name="Awaiting approval")).to_be_visible()
    assert not (lab.folder / "secret.txt").exists()
    panel.button("Allow once").click()
    expect(panel.log).to_contain_text("w39")
    assert (lab.folder / "secret.txt").read_text() == "swordfish\n"

    if host == "inline":
        lab.command("docmanager:save")
    lab.reload()
    expect(panel.log).to_contain_text("w39", timeout=60_000)
    expect(panel.button("Stop")).to_be_visible()
    pause.set()
    panel.wait_until_idle()
    assert re.findall(r"w\d+", panel.log.inner_text()) == words(0, 400).split()

    panel.send(model.script(say("This one is cut short ", model.pause(), "and never ends.")))
    expect(panel.log).to_contain_text("cut short")
    panel.button("Stop").click()
    expect(panel.log).to_contain_text("Stopped")
    expect(panel.button("Continue")).to_be_visible()
    if host == "sidebar":
        assert server.http.get(f"{server.url}api/kernels").json() == []

    server.stop()
    expect(panel.root).to_contain_text("Reconnecting")
    server.start()
    expect(panel.root).not_to_contain_text("Reconnecting")
    lab.dismiss_dialogs()
    last = model.script(say("I remember."))
    panel.ask(last)
    expect(panel.log).to_contain_text("I remember.")
    for earlier in (first, "swordfish", "w399", "cut short"):
        assert earlier in model.heard(last)
    assert re.findall(r"w\d+", panel.log.inner_text()) == words(0, 400).split()


def test_a_crash_reads_interrupted_and_expired_and_continue_goes_on(context, start_server, model):
    server = start_server()
    lab = Lab(context, server).open()
    panel = lab.sidebar()
    prompt = model.script(say("Before the crash.") + run("touch ran"))
    panel.send(prompt)
    expect(panel.approval).to_be_visible()
    server.kill()
    server.start()
    lab.dismiss_dialogs()
    for text in ("Before the crash.", "expired", "Interrupted"):
        expect(panel.log).to_contain_text(text)
    expect(panel.approval).to_be_hidden()
    assert panel.chat(prompt).get()["status"] == "idle"

    model.scripts["Continue."] = [say("After the crash.")]
    panel.button("Continue").click()
    expect(panel.log).to_contain_text("After the crash.")
    expect(panel.button("Continue")).to_be_hidden()
    assert not (lab.folder / "ran").exists()
