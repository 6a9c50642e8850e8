"""The composer, the history and the list, in each place and by each hand."""

import re

import nbformat
import pytest
from playwright.sync_api import expect

from harness.chat import new_id
from harness.hands import Keyboard, Mouse
from harness.lab import Lab
from harness.look import check_look
from harness.scripts import say


@pytest.mark.parametrize("hands", [Mouse, Keyboard])
@pytest.mark.parametrize("place", ["sidebar", "tab", "inline"])
def test_everything_can_be_reached(place, hands, lab, model):
    (lab.folder / "sales data.csv").write_text("1")
    tour = Tour(hands(getattr(lab, place)()), model)
    tour.compose()
    tour.queue()
    tour.rework()
    tour.keep_order()
    tour.use_the_menu()
    tour.promote()


def test_the_keyboard_reaches_scratch_among_many_projects(context, start_server):
    server = start_server()
    for _ in range(70):
        server.project()
    panel = Lab(context, server).open().sidebar()
    Keyboard(panel).choose(panel.button(re.compile("^Project")), "Scratch")
    expect(panel.button("Project: Scratch")).to_be_visible()


class Tour:
    def __init__(self, hands, model):
        self.hands, self.model, self.panel = hands, model, hands.panel
        self.page, self.log = hands.page, hands.panel.log
        self.name = f"tour-{new_id()[:6]}"

    def press(self, name):
        self.hands.use(self.panel.button(name))

    def confirm(self, action):
        self.hands.use(self.panel.dialog.get_by_role("button", name=action))
        # It is hidden a frame before it is removed, and only then does the focus move on.
        expect(self.panel.root.locator("dialog")).to_have_count(0)

    def write(self, text):
        self.hands.reach(self.panel.message)
        self.panel.message.fill(text)

    def send_and_wait(self, reply):
        self.press("Send")
        expect(self.log).to_contain_text(reply)
        self.panel.wait_until_idle()

    def from_rail(self, words, action):
        self.hands.reach(self.panel.said(words))
        self.hands.use(self.panel.said(words).get_by_role("button", name=action))

    def from_menu(self, label):
        self.hands.choose(self.panel.button("Chat menu"), label)

    def show_list(self):
        if not self.panel.chats.is_visible():
            self.press(re.compile("^Chat list"))

    def from_row(self, title, label):
        self.hands.reach_row(self.panel.row(title))
        self.hands.choose(self.panel.row(title).get_by_role("button", name="Actions"), label)

    def expect_open(self, title):
        expect(self.panel.root.get_by_role("heading", level=2)).to_have_text(title)
        expect(self.log).to_be_visible()

    def compose(self):
        panel = self.panel
        self.hands.reach(panel.button("Attach files"))
        self.hands.choose(panel.button(re.compile("^Effort")), "High")
        for name in ("wrong.txt", "notes.txt"):
            with self.page.expect_file_chooser() as chooser:
                self.press("Attach files")
            chooser.value.set_files({"name": name, "mimeType": "text/plain", "buffer": b"1"})
        expect(panel.root.get_by_role("progressbar")).to_have_count(0)
        self.press("Remove wrong.txt")

        self.model.one_shot_replies[self.name] = say("Goal: more")
        self.write(self.name)
        expect(panel.root).to_contain_text("≈ 4 tokens")
        self.press("Enhance")
        expect(panel.message).to_have_value("Goal: more")
        self.press("Undo")
        expect(panel.message).to_have_value(self.name)
        self.model.scripts[self.name] = [say("said-first")]
        self.send_and_wait("said-first")
        request = self.model.requests_with(self.name)[-1].body
        assert request["output_config"]["effort"] == "high"
        assert re.findall(r"\w+\.txt", self.model.heard(self.name))[-1] == "notes.txt"
        assert "wrong.txt" not in self.model.heard(self.name)
        del self.model.scripts[self.name]

        # All at once, since Enter is ignored while the options belong to an earlier keystroke.
        self.write("@sdcsv")
        self.hands.complete(panel.root.get_by_role("option", name="sales data.csv"))
        expect(panel.message).to_have_value("`sales data.csv` ")
        self.hands.choose(panel.button(re.compile("^Model")), "Quick")
        expect(self.log).to_contain_text("Model changed to")

    def queue(self):
        pause = self.model.pause()
        self.write("asked-second " + self.model.script(say("said-", pause, "second")))
        self.press("Send")
        expect(self.panel.button("Stop")).to_be_visible()
        self.write("later")
        self.press("Queue")
        self.press("Edit queued message")
        self.page.keyboard.type("much ")
        self.press("Save")
        expect(self.panel.root.get_by_role("region", name="Queue")).to_contain_text("much")
        self.press("Remove queued message")
        expect(self.panel.root.get_by_role("region", name="Queue")).to_be_hidden()
        pause.set()
        self.panel.wait_until_idle()

    def rework(self):
        panel = self.panel
        self.from_rail("asked-second", "Edit")
        expect(panel.root).to_contain_text("Resending discards 2 messages and 0 tool calls.")
        self.write("asked-anew " + self.model.script(say("said-anew")))
        self.send_and_wait("said-anew")
        expect(self.log).not_to_contain_text("asked-second")
        assert "asked-second" not in self.model.heard("asked-anew")

        self.from_rail("said-first", "Revert")
        expect(panel.dialog).to_contain_text("2 messages and 0 tool calls will go")
        expect(panel.dialog).to_contain_text("Files and variables stay as they are")
        self.confirm("Revert")
        expect(self.log).not_to_contain_text("said-anew")
        self.hands.use(panel.button("Bring back as a chat").last)
        self.expect_open(f"{self.name} (before revert)")
        expect(self.log).to_contain_text("said-anew")

        self.from_rail("said-first", "Fork")
        self.expect_open(f"{self.name} (before revert) (fork)")
        expect(self.log).to_contain_text("Forked from")
        expect(self.log).not_to_contain_text("said-anew")

    def keep_order(self):
        panel, hands, name = self.panel, self.hands, self.name
        restored, kept = f"{name} (before revert)", f"Kept {new_id()[:6]}"
        self.show_list()
        self.from_row(f"{restored} (fork)", "Rename")
        self.page.keyboard.type(f"{kept}\n")
        expect(panel.row(kept)).to_have_attribute("aria-level", "4")
        hands.fold(panel.row(restored))
        expect(panel.row(kept)).to_be_hidden()
        hands.fold(panel.row(restored))
        hands.reach_row(panel.row(restored))
        hands.use(panel.row(restored).get_by_role("button", name="Star"))
        self.from_row(restored, "Mark unread")
        expect(panel.row(restored)).to_have_accessible_name(f"{restored}, starred, unread")
        check_look(panel)

        self.from_row(restored, "Delete")
        self.confirm("Delete")
        expect(panel.row(kept)).to_have_attribute("aria-level", "2")
        self.from_row(kept, "Archive")
        expect(panel.row(kept)).to_be_hidden()
        search = panel.chats.get_by_role("searchbox")
        hands.reach(search)
        search.fill(name.upper())
        self.from_row(kept, "Unarchive")
        expect(panel.row("Archived")).to_be_hidden()
        hands.use_row(panel.row(name))
        self.expect_open(name)
        self.show_list()
        self.from_row(name, "Fork")
        self.expect_open(f"{name} (fork)")
        self.show_list()
        hands.use(panel.chats.get_by_role("button", name=f"{name} {name}").first)
        self.expect_open(name)
        expect(panel.said(name)).to_be_focused()
        self.show_list()
        hands.use_row(panel.row(kept))
        self.expect_open(kept)

    def use_the_menu(self):
        panel = self.panel
        with self.page.expect_download() as saved:
            self.from_menu("Export as Markdown")
        assert re.fullmatch(r"Kept \w+\.md", saved.value.suggested_filename)
        assert "said-first" in saved.value.path().read_text()
        with self.page.expect_download() as saved:
            self.from_menu("Export as a notebook")
        nbformat.validate(nbformat.read(saved.value.path(), as_version=4))
        self.from_menu("Continue in a terminal")
        self.confirm("Copy")
        assert "--resume" in self.page.evaluate("navigator.clipboard.readText()")

        self.from_menu("Clear context")
        expect(self.log).to_contain_text("Context cleared")
        expect(panel.root).to_contain_text("context: —")
        self.write("")
        panel.message.press_sequentially("/compa")
        self.hands.complete(panel.root.get_by_role("option", name="/compact"))
        self.send_and_wait("Nothing to compact")
        self.from_menu("Reset")
        self.confirm("Reset")
        self.expect_open("New chat")

    def promote(self):
        self.hands.choose(self.panel.button(re.compile("^Project")), "Scratch")
        self.write(self.model.script(say("said-scratch")))
        self.send_and_wait("said-scratch")
        self.from_menu("Promote to project")
        self.page.keyboard.type(f"/{self.panel.lab.path}/new one")
        self.confirm("Promote")
        expect(self.log).to_contain_text("Moved to the project new one")
        assert (self.panel.lab.folder / "new one").is_dir()
