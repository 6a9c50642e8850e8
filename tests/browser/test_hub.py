"""On a real JupyterHub, under a base URL."""

import copy
import threading

import pytest
from playwright.sync_api import expect

from harness.chat import Chat, outcomes
from harness.hub import Hub, UserServer, impatient_proxy
from harness.lab import Lab
from harness.routines import Routine
from harness.scripts import PNG, say
from harness.viewer import Viewer
from harness.waiting import until

FORGET_TOKEN = """() => {
  const element = document.getElementById("jupyter-config-data");
  element.textContent = JSON.stringify({ ...JSON.parse(element.textContent), token: "" });
}"""
HIDE = """() => {
  Object.defineProperty(document, "hidden", { value: true });
  Object.defineProperty(document, "visibilityState", { value: "hidden" });
  document.dispatchEvent(new Event("visibilitychange"));
}"""


def log_in(context, hub_url, user):
    page = context.new_page()
    page.goto(f"{hub_url}hub/login?next=/hub-x/hub/home")
    page.get_by_label("Username").fill(user)
    page.get_by_role("button", name="Sign in").click()
    page.wait_for_url("**/hub/home")
    page.close()


@pytest.mark.journey
def test_everything_works_on_a_named_server_with_cookies_only(tmp_path, model, context):
    is_patient = threading.Event()
    with Hub(tmp_path, model) as hub, impatient_proxy(hub.port, 8, is_patient) as port:
        server = hub.start("a@b", "lab1")
        through_proxy = copy.copy(server)
        through_proxy.url = server.url.replace(str(hub.port), str(port))
        log_in(context, hub.url.replace(str(hub.port), str(port)), "a@b")
        lab, sockets = Lab(context, through_proxy), []
        lab.page.on("websocket", lambda link: "panel/socket" in link.url and sockets.append(link))
        lab.open().dismiss_dialogs()
        lab.page.evaluate(FORGET_TOKEN)

        panel, pause = lab.sidebar(), model.pause()
        panel.attach({"dot.png": PNG})
        panel.send(prompt := model.script(say("Before ", pause, "and after.")))
        expect(panel.log).to_contain_text("Before")
        expect(panel.log.locator("img")).to_have_js_property("naturalWidth", 1)
        if not sockets[0].is_closed():
            sockets[0].wait_for_event("close")
        # Lab loses a cell's run if the kernel's link is dropped just as the run is sent.
        is_patient.set()
        pause.set()
        expect(panel.log).to_contain_text("Before and after.")
        assert '"type": "image"' in model.heard(prompt)

        asking = (
            f"from paddock_jupyter import Chat\nChat().ask({model.script(say('To the kernel.'))!r})"
        )
        inline = lab.inline(asking)
        inline.ask(model.script(say("Inline.")))
        expect(inline.log).to_contain_text("Inline.")
        lab.run_cell(1)
        expect(lab.page.locator(".jp-OutputArea").last).to_contain_text("To the kernel.")

        routine = Routine(server, enabled=True)
        key = routine.new_key()
        assert routine.deliver("wrong").status_code == 403
        run = Chat(server, routine.deliver(key).json()["chat_id"])
        assert outcomes(run.settle()) == ["completed"]
        assert key not in hub.log()

        chat, bobs, second = panel.chat(prompt), hub.start("bob"), hub.start("a@b")
        assert bobs.json("GET", "chats") == {"chats": []}
        for owner, name, stranger in (("a@b", "lab1", "bob"), ("bob", "", "a@b")):
            assert UserServer(hub, owner, name, stranger).http.get("chats").status_code == 403
        visitor = Viewer(UserServer(hub, "a@b", "lab1", "visitor"))
        visitor.server.json("POST", f"panel/{run.path}/read", {"seq": 1})
        owner = Viewer(server)
        reads = [set(viewer.connect([]).hello["reads"]) for viewer in (visitor, owner)]
        assert (reads[0], run.id in reads[1], chat.id in reads[1]) == ({run.id}, False, True)
        for viewer in (visitor, owner):
            viewer.close()

        Chat(second, chat.id).exchange("second")
        expect(panel.log).to_contain_text("said-second")
        assert chat.knows() == "asked-second said-second"


def test_the_culler_spares_a_quiet_turn_and_not_an_idle_panel(tmp_path, model, context):
    with Hub(tmp_path, model, idle_seconds=20) as hub:
        log_in(context, hub.url, "bob")
        chat, pause = hub.start("a@b").chat(), model.pause()
        chat.send(model.script(say("Quiet ", pause)))
        chat.wait_for_text("Quiet")

        lab = Lab(context, hub.start("bob")).open()
        lab.sidebar()
        # In a tab that shows, Lab's own polling keeps the server.
        lab.page.evaluate(HIDE)
        until(lambda: not hub.servers_of("bob"), timeout=120)
        assert hub.servers_of("a@b")[""]["ready"]
        pause.set()
        assert outcomes(chat.settle()) == ["completed"]
