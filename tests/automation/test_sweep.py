import json

import pytest

from harness.chat import Chat, of_type
from harness.folders import write
from harness.scripts import say
from harness.waiting import until
from paddock_jupyter.projects import note_texts


def draft(overview, entry="- did it"):
    return f"<overview>\n{overview}\n</overview>\n<changelog>\n{entry}\n</changelog>"


class Project:
    def __init__(self, server, **settings):
        self.server, self.chat = server, server.chat(**settings)
        self.folder, self.id = self.chat.folder, self.chat.settings["project_id"]

    def state(self):
        return self.server.json("GET", f"projects/{self.id}/notes")

    def change(self, **body):
        return self.server.json("PATCH", f"projects/{self.id}/notes", body)

    def texts(self):
        return [note["text"] for note in self.state()["notes"]]

    def work(self, *drafted):
        """A turn, whose sweep gets this reply."""
        prompt = self.server.model.script(say("Worked."))
        self.server.model.one_shot_replies = {prompt: say(*drafted)}
        self.chat.ask(prompt)
        return prompt

    def sweeps_of(self, prompt):
        return [one for one in self.server.model.one_shots if prompt in json.dumps(one.body)]


@pytest.mark.parametrize("engine", ["claude", "codex"])
def test_the_sweep_writes_the_notes_keeps_a_persons_words_and_new_chats_start_from_them(
    start_server, model, engine
):
    server = start_server("--PaddockApp.sweep_seconds=0", sweep=True)
    project = Project(server, engine=engine)
    project.work(draft("## Results\n\nNorth leads.", "- first"))
    before = until(lambda: project.texts()[0])
    assert project.state()["tokens"] == 1050
    assert len(of_type(project.chat.events(), "turn_started")) == 1
    assert list(project.folder.iterdir()) == []

    pause = model.pause()
    prompt = project.work("<overview>", pause, draft("## Results\n\nSouth leads.", "- second")[10:])
    until(lambda: project.sweeps_of(prompt))
    project.chat.exchange("unhindered")
    edit = {"name": "OVERVIEW.md", "based_on": before, "text": before + "\nAsk finance.\n"}
    project.change(edit=edit)
    assert server.http.patch(f"projects/{project.id}/notes", json={"edit": edit}).status_code == 409
    pause.set()
    until(lambda: project.state()["problem"])
    overview, changelog = project.texts()
    assert (
        " ".join(note_texts.unmarked(overview).split())
        == "## Results Ask finance. ## Results South leads."
    )
    assert 0 < changelog.index("- second") < changelog.index("- first")

    fresh = Chat(server, project_id=project.id, engine=engine)
    fresh.ask("hello")
    assert fresh.next_request().count("South leads.") == 1


def test_a_bad_draft_writes_nothing_and_a_projects_own_file_is_left_alone(start_server):
    project = Project(start_server("--PaddockApp.sweep_seconds=0", sweep=True))
    write(project.folder, {"CHANGELOG.md": "Ours."})
    project.change(keep_in_project=True)
    for count, bad in enumerate([draft(" "), "<overview>Cut off"], start=1):
        first = project.work(bad)
        until(lambda n=count: project.state()["tokens"] == 1050 * n and project.state()["problem"])
        assert project.texts() == ["", ""]
    project.work(draft("Good."))
    until(lambda: not project.state()["problem"])
    assert len(project.sweeps_of(first)) == 2
    assert "Good." in (project.folder / "OVERVIEW.md").read_text()
    assert [note["is_in_project"] for note in project.state()["notes"]] == [True, False]

    write(project.folder, {"OVERVIEW.md": "Now mine."})
    project.work(draft("Later."))
    until(lambda: "Later." in project.texts()[0])
    assert [file.read_text() for file in sorted(project.folder.iterdir())] == ["Ours.", "Now mine."]


def test_it_sweeps_at_most_once_in_its_interval_and_not_where_it_is_off(start_server):
    server = start_server(sweep=True)
    project, off, last = Project(server), Project(server), Project(server)
    off.change(sweep=False)
    project.work(draft("One."))
    until(lambda: project.texts()[0])
    server.restart()
    unswept = [project.work(draft("Two.")), off.work(draft("Off."))]
    last.work(draft("Last."))
    until(lambda: last.texts()[0])
    assert [project.sweeps_of(prompt) for prompt in unswept] == [[], []]


def test_a_persons_paragraphs_stay_however_the_file_was_saved():
    drafted = "## Data\n\nNone.\n\nA long line.\n\nWrong.\n\n## Dead ends"
    own = "Ridge.\n\n## Risks\n\nNone.\n\n```\nx = 1\n\n\n  y\n```"
    below = f"## Data  \n\nNone.\n \nA long\nline.\n\n## Dead ends\n\n{own}"
    persons, sweeps = note_texts.parts_of(note_texts.with_draft("Mine.", below), ["Old.", drafted])
    assert persons == f"Mine.\n\n## Dead ends\n\n{own}"
    assert ("A long" in sweeps, "Wrong" in sweeps) == (True, False)


def test_notes_that_went_to_the_data_folder_meanwhile_are_not_overwritten(server):
    project = Project(server)

    def add(text):
        project.change(edit={"name": "OVERVIEW.md", "based_on": project.texts()[0], "text": text})

    project.change(keep_in_project=True)
    add("First.")
    ours = (project.folder / "OVERVIEW.md").read_bytes()
    write(project.folder, {"OVERVIEW.md": "Another branch's."})
    add("Second.")
    write(project.folder, {"OVERVIEW.md": ours})
    project.change(keep_in_project=False)
    assert "Second." in project.texts()[0]
    assert (project.folder / "OVERVIEW.md").read_bytes() == ours


def test_a_corrected_bullet_is_kept_without_the_rest_of_its_list():
    drafted = "## Data\n\n- a: 10 rows\n- b: dollars\n  since May\n- c\n\nMore."
    edited = drafted.replace("dollars", "euros") + "\n\nMine."
    persons, sweeps = note_texts.parts_of(note_texts.with_draft("", edited), [drafted])
    assert persons == "## Data\n\n- b: euros\n  since May\n\nMine."
    assert sweeps == "## Data\n\n- a: 10 rows\n- c\n\nMore."


@pytest.mark.parametrize(
    ("drafted", "kept"),
    [
        ("Never use:\n- a\n- old", "Never use:\n- new"),
        ("## Data\nNever use:\n\n- a\n- old", "## Data\n\nNever use:\n\n- new"),
        ("```yaml\n- a\n- old\n```", "```yaml\n- a\n- new\n```"),
    ],
)
def test_a_corrected_item_keeps_its_lead_in_and_a_block_of_code_stays_whole(drafted, kept):
    edited = note_texts.with_draft("", drafted.replace("old", "new"))
    assert note_texts.parts_of(edited, [drafted]).user_text == kept
