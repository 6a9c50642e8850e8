"""A folder with a checkpoint store of its own, driven as a turn drives it."""

from pathlib import Path
from uuid import uuid4

from paddock_jupyter.checkpoints.coverage import Exclusions
from paddock_jupyter.checkpoints.garbage import Retention
from paddock_jupyter.checkpoints.recording import Recording
from paddock_jupyter.checkpoints.rewinding import Rewinder
from paddock_jupyter.checkpoints.scanner import Limits
from paddock_jupyter.checkpoints.store import Store

CHAT = "chat"


def open_store(data, *, files=1000, size=10**9, cap=10**9, seconds=3600, live=()):
    return Store(data, Exclusions(live=live), Limits(files, size), Retention(seconds, cap))


class Turn:
    def __init__(self, folder, chat):
        self._recording = Recording.begin(folder.store, chat, folder.path)

    def runs(self, change):
        """A command of the agent's. Whatever happens between two of them is the user's."""
        self._recording.begin_call([], runs_code=True)
        change()
        self._recording.end_work()
        return self

    def edits(self, path, change):
        self._recording.begin_call([path], runs_code=False)
        change()
        self._recording.end_work()
        return self

    def end(self):
        """The step's id, or None if it changed nothing."""
        step_id = str(uuid4())
        return step_id if self._recording.finish(step_id) else None


class Folder:
    def __init__(self, place: Path, **options):
        self.path, self.data = place / "project", place / "data"
        self.path.mkdir(exist_ok=True)
        self.store = open_store(self.data, **options)

    def checkpoint(self):
        with self.store.locked(self.path) as scan:
            return scan()

    def turn(self, chat=CHAT):
        return Turn(self, chat)

    def step(self, change):
        return self.turn().runs(change).end()

    def plan(self, *steps):
        return Rewinder(self.store, CHAT, self.path, steps).plan()

    def rewind(self, *steps, keep=None):
        """With the default ticks, unless told what to keep. Returns the rewind's own id."""
        rewinder = Rewinder(self.store, CHAT, self.path, steps)
        done = rewinder.rewind(str(uuid4()), lambda plan: plan.doubts if keep is None else keep)
        if done and done.fault:
            raise done.fault
        return done and done.step.id

    def objects(self):
        return len(list(self.data.glob("objects/*/*")))

    def stored_bytes(self):
        return sum(self.store.objects.disk_usage().values())
