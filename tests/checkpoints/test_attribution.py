"""A rewind with the default ticks never costs the user work."""

import os
import random
import shutil
from contextlib import suppress

import nbformat
import pytest

from harness.checkpoints import Folder
from harness.folders import repository, state_of, write

PLACES = ["", "", "", "data/", "data/deep/", "out/"]
NAMES = ["a.csv", "b.csv", "c.txt", "d.log"]
RULES = ["data/", "out/", "deep/", "*.log", "a.csv", "c.txt"]


class Story:
    """Random work by the agent and the user. Every line that is written is unique."""

    def __init__(self, folder, seed):
        self.root, self.chance = folder.path, random.Random(seed)
        self.log = []
        self.lines = 0

    def line(self, who):
        self.lines += 1
        return f"{who}-{self.lines}-{'x' * self.chance.randrange(12)}\n"

    def files(self):
        found = (path for path in self.root.rglob("*") if path.is_file())
        return sorted(path for path in found if ".git" not in path.name + "/".join(path.parts[-3:]))

    def any_path(self):
        path = self.root / (self.chance.choice(PLACES) + self.chance.choice(NAMES))
        path.parent.mkdir(parents=True, exist_ok=True)
        return path

    def act(self, who):
        actions = [
            "write",
            "write",
            "append",
            "move",
            "move",
            "copy",
            "delete",
            "ignore",
            "convert",
        ]
        action = self.chance.choice(actions)
        source = self.chance.choice(self.files() or [None])
        target = None
        if action == "ignore":
            rules = self.chance.sample(RULES, self.chance.randrange(4))
            (self.root / ".gitignore").write_text("\n".join([*rules, f"# {self.line(who)}"]))
        elif action == "write" or source is None:
            (target := self.any_path()).write_text(self.line(who))
        elif action == "append":
            source.write_text(source.read_text() + self.line(who))
        elif action == "delete":
            source.unlink()
        else:
            target = self.any_path()
            self.transfer(action, source, target, who)
        self.log.append(f"{who}: {action} {source} {target}".replace(f"{self.root}/", ""))

    def transfer(self, action, source, target, who):
        with suppress(shutil.SameFileError):
            if action == "move":
                source.replace(target)
            elif action == "copy":
                shutil.copyfile(source, target)
            elif source != target:
                target.write_text(source.read_text() + self.line(who))
                source.unlink()

    def contents(self):
        return {path: content for path, (_, content) in state_of(self.root).items() if content}

    def user_works(self):
        """Returns the paths that the user changed."""
        before = self.contents()
        for _ in range(self.chance.choice([0, 1, 1, 2])):
            self.act("user")
        after = self.contents()
        return {path for path in before | after if before.get(path) != after.get(path)}

    def users_lines(self):
        lines = (line for path in self.files() for line in path.read_text().splitlines())
        return {line for line in lines if line.startswith("user")}


def play(folder, seed):
    """Returns how many files the default rewind restored, and how many it marked."""
    story = Story(folder, seed)
    for _ in range(10):
        story.act("user")
    story.log.append("the turn begins")
    turn, changed_by_user = folder.turn(), set()
    for _ in range(story.chance.randint(1, 4)):
        turn.runs(lambda: story.act("agent"))
        changed_by_user |= story.user_works()
    step = turn.end()
    story.log.append("the turn ends")
    changed_by_user |= story.user_works()
    if step is None:
        return 0, 0

    before, lines, whole_state = story.contents(), story.users_lines(), state_of(folder.path)
    doubts = folder.plan(step).doubts
    rewind = folder.rewind(step)
    after, why = story.contents(), "\n".join([f"seed {seed}", *story.log, str(doubts)])
    assert lines <= story.users_lines(), why
    for path in changed_by_user:
        assert before.get(path) == after.get(path), f"{path}\n{why}"
    if rewind:
        assert folder.plan(rewind).doubts == {}, why
        folder.rewind(rewind)
        assert state_of(folder.path) == whole_state, why
    return sum(before.get(path) != after.get(path) for path in before | after), len(doubts)


@pytest.mark.parametrize("batch", range(4))
def test_random_work_by_agent_and_user_loses_nothing_to_a_rewind_or_its_undo(batch, tmp_path):
    restored = marked = 0
    for seed in range(batch * 25, batch * 25 + 25):
        (place := tmp_path.resolve() / str(seed)).mkdir()
        counts = play(Folder(place), seed)
        restored, marked = restored + counts[0], marked + counts[1]
    assert restored >= 10, "marking everything would be safe too, and useless"
    assert marked >= 10


def test_what_changes_between_the_agents_commands_is_marked_and_stays(folder):
    write(folder.path, {"notes.md": "old", "script.py": "old"})
    turn = folder.turn().runs(lambda: write(folder.path, {"script.py": "agent's", "made": "1"}))
    write(folder.path, {"notes.md": "mine", "models/my_model.pkl": "mine"})
    step = turn.runs(lambda: write(folder.path, {"made": "2"})).end()
    assert set(folder.plan(step).doubts) == {"notes.md", "models/my_model.pkl"}
    folder.rewind(step)
    assert texts(folder) == {"notes.md": "mine", "models/my_model.pkl": "mine", "script.py": "old"}


def test_the_users_change_to_a_file_that_the_agent_also_edited_is_marked(folder):
    turn = folder.turn().edits("a", lambda: write(folder.path, {"a": "agent's"}))
    write(folder.path, {"a": "agent's, and mine"})
    assert list(folder.plan(turn.end()).doubts) == ["a"]


@pytest.mark.parametrize("source", ["data/raw.csv", "data/deep/er/raw.csv", "../outside.csv"])
def test_a_file_moved_in_from_where_no_checkpoint_reaches_is_marked(folder, source):
    write(folder.path, {".gitignore": "data/", source: "the only copy"})
    os.utime(folder.path / source, (1, 1))

    def change():
        (folder.path / source).rename(folder.path / "raw.csv")
        write(folder.path, {"clean.py": "agent's"})

    step = folder.step(change)
    assert list(folder.plan(step).doubts) == ["raw.csv"]
    folder.rewind(step)
    assert texts(folder) == {".gitignore": "data/", "raw.csv": "the only copy"}


def test_a_copy_of_an_ignored_file_is_deleted_only_while_the_original_is_there(folder):
    write(folder.path, {".gitignore": "data/", "data/raw.csv": "rows"})
    step = folder.step(lambda: shutil.copy2(folder.path / "data/raw.csv", folder.path / "copy"))
    assert folder.plan(step).doubts == {}
    (folder.path / "data/raw.csv").unlink()
    assert folder.plan(step).doubts == {"copy": "may be the only copy of what was in data/raw.csv"}


@pytest.mark.parametrize("how", ["removed later", "cut short", "retyped"])
def test_what_was_made_from_an_ignored_file_is_marked_once_that_file_has_lost_it(folder, how):
    write(folder.path, {".gitignore": "data/", "data/raw.csv": "first rows, last rows"})
    source, turn = folder.path / "data/raw.csv", folder.turn()

    def make():
        write(folder.path, {"made": "last rows"})

    if how == "removed later":
        step = turn.runs(make).end()
        assert folder.plan(step).doubts == {}
        source.unlink()
    elif how == "cut short":
        step = turn.runs(make).runs(lambda: source.write_text("first rows")).end()
    else:
        step = turn.edits("made", make).runs(source.unlink).end()
    assert folder.plan(step).doubts == {"made": "may be the only copy of what was in data/raw.csv"}


def test_removing_what_a_tool_can_rebuild_raises_no_doubt(folder):
    rebuilt = [".pytest_cache/v", ".venv/pyvenv.cfg", "dist/a.whl", "a.egg-info/PKG-INFO"]
    tops = [path.partition("/")[0] for path in rebuilt]
    write(folder.path, {".gitignore": "\n".join(tops), **dict.fromkeys(rebuilt, "content")})

    def change():
        write(folder.path, {"result": "1"})
        for top in tops:
            shutil.rmtree(folder.path / top)

    assert folder.plan(folder.step(change)).doubts == {}


def test_another_chat_raises_a_doubt_only_while_its_own_code_runs(folder):
    other = folder.turn("other").runs(lambda: None)
    step = folder.step(lambda: write(folder.path, {"first": "1"}))
    assert folder.plan(step).doubts == {}
    steps = []
    other.runs(lambda: steps.append(folder.step(lambda: write(folder.path, {"second": "2"}))))
    assert folder.plan(*steps).doubts == {"second": "another chat may have changed it"}


def test_the_agents_own_ignored_scrap_raises_no_doubt(folder):
    write(folder.path, {".gitignore": "*.log"})
    turn = folder.turn().runs(lambda: write(folder.path, {"run.log": "1", "result": "1"}))
    step = turn.runs((folder.path / "run.log").unlink).end()
    assert folder.plan(step).doubts == {}


@pytest.mark.parametrize("how", ["grows", "is ignored", "its folder is ignored"])
def test_a_file_that_the_turn_pushes_out_of_the_checkpoints_is_restored(folder, how):
    repository(folder.path, {})
    write(folder.path, {"data/table.csv": "small"})
    before = state_of(folder.path)

    def change():
        write(folder.path, {"data/table.csv": "changed"})
        if how == "grows":
            os.truncate(folder.path / "data/table.csv", 51 << 20)
        else:
            write(folder.path, {".gitignore": "*.csv" if how == "is ignored" else "data/"})

    step = folder.step(change)
    after = state_of(folder.path)
    rewind = folder.rewind(step)
    assert state_of(folder.path) == before
    folder.rewind(rewind)
    assert state_of(folder.path) == after


def test_a_file_too_large_to_copy_is_restored_only_when_ticked(tmp_path):
    folder = Folder(tmp_path.resolve(), size=1000)
    write(folder.path, {"table": "small"})
    step = folder.step(lambda: write(folder.path, {"table": "x" * 2000}))
    assert "cannot be undone" in folder.plan(step).doubts["table"]
    folder.rewind(step, keep=[])
    assert texts(folder) == {"table": "small"}


@pytest.mark.parametrize("limit", [{"size": 1000}, {"files": 5}])
def test_a_turn_that_grows_the_folder_past_its_limits_can_be_rewound(tmp_path, limit):
    folder = Folder(tmp_path.resolve(), **limit)
    write(folder.path, {"thesis.txt": "years of work"})

    def change():
        (folder.path / "thesis.txt").unlink()
        write(folder.path, {f"dump/{number}": "x" * 500 for number in range(10)})

    step = folder.step(change)
    assert [one.path for one in folder.plan(step).public().left_out] == ["dump"]
    folder.rewind(step)
    assert texts(folder)["thesis.txt"] == "years of work"


def test_a_turn_that_breaks_the_repository_can_be_rewound(folder):
    repository(folder.path, {"a": "old", "sub/b": "old"})

    def break_repository():
        write(folder.path, {"a": "new", "new": "", ".git/config": "[[[", ".git/index": "junk"})

    folder.rewind(folder.step(break_repository))
    assert (folder.path / "a").read_text() == "old"


@pytest.mark.parametrize("during_command", [False, True])
def test_a_turn_can_be_rewound_after_its_folder_was_renamed_and_renamed_back(
    folder, during_command
):
    write(folder.path, {"a": "old", "b": "old"})
    away = folder.path.with_name("away")

    def change():
        write(folder.path, {"a": "new", "made": "new"})
        if during_command:
            folder.path.rename(away)

    turn = folder.turn().runs(change)
    if not during_command:
        folder.path.rename(away)
    step = turn.end()
    away.rename(folder.path)
    assert set(folder.plan(step).doubts) == ({"a", "made"} if during_command else set())
    folder.rewind(step, keep=[])
    assert texts(folder) == {"a": "old", "b": "old"}


def test_live_state_is_never_restored_even_from_a_checkpoint_that_holds_it(tmp_path):
    folder = Folder(tmp_path.resolve())
    names = [".ipython/history.sqlite", ".claude.json.backup", "work"]
    write(folder.path, dict.fromkeys(names, "old"))
    step = folder.step(lambda: write(folder.path, dict.fromkeys(names, "new")))
    live = [folder.path / ".ipython", folder.path / ".claude.json*"]
    folder = Folder(tmp_path.resolve(), live=live)
    folder.rewind(step, keep=[])
    assert texts(folder) == dict(zip(names, ["new", "new", "old"], strict=True))
    assert folder.step(lambda: write(folder.path, dict.fromkeys(names[:2], "newer"))) is None


def test_what_lab_writes_by_itself_is_no_change_but_typing_is(folder):
    notebook, file = nbformat.v4.new_notebook(), folder.path / "new.ipynb"
    step = folder.step(lambda: nbformat.write(notebook, file))
    notebook.metadata["language_info"] = {"name": "python"}
    notebook.cells.append(nbformat.v4.new_code_cell(metadata={"trusted": True}))
    nbformat.write(notebook, file)
    assert folder.plan(step).doubts == {}
    notebook.cells[0].source = "x"
    nbformat.write(notebook, file)
    assert folder.plan(step).doubts == {"new.ipynb": "changed since"}


def texts(folder):
    return {
        path: content.decode() for path, (_, content) in state_of(folder.path).items() if content
    }
