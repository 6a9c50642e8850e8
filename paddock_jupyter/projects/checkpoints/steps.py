"""What is kept of each turn that changed files, and of each rewind. Everything here blocks."""

import json
import shutil
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from paddock_jupyter.projects.checkpoints.objects import replace_file
from paddock_jupyter.projects.checkpoints.trees import Change, Trees, parents_of

_OPEN = "open"


@dataclass
class Step:
    """`before` and `after` are hashes of the folder. Its id is its turn's, once it has ended.

    `written` are the paths that it is known to have written. If it `ran_code`, it may have
    changed any. `undone` are the ids of the steps that a rewind takes back.
    """

    folder: str
    before: str
    began: float
    id: str = _OPEN
    after: str = ""
    ended: float = 0
    written: list[str] = field(default_factory=list)
    ran_code: bool = False
    saved_by_user: list[str] = field(default_factory=list)
    undone: list[str] = field(default_factory=list)

    def changes(self, trees: Trees) -> dict[str, Change]:
        found = trees.changes(self.before, self.after)
        if self.ran_code:
            return found
        own = {part for path in self.written for part in (*parents_of(path), path)}
        return {path: change for path, change in found.items() if path in own}


class Steps:
    """A file for each step, in a folder for each chat."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def save(self, chat_id: str, step: Step) -> None:
        replace_file(self._path(chat_id, step.id), json.dumps(asdict(step)).encode())

    def find(self, chat_id: str, step_id: str = _OPEN) -> Step | None:
        return _read(self._path(chat_id, step_id))

    def drop_open(self, chat_id: str) -> None:
        self._path(chat_id, _OPEN).unlink(missing_ok=True)

    def copy(self, chat_id: str, other_chat_id: str) -> None:
        with suppress(FileNotFoundError):
            source, target = self._folder / chat_id, self._folder / other_chat_id
            shutil.copytree(source, target, ignore=shutil.ignore_patterns(f"{_OPEN}.*", "*.part"))

    def delete(self, chat_id: str) -> None:
        shutil.rmtree(self._folder / chat_id, ignore_errors=True)

    def beside(self, step: Step) -> Iterator[Step]:
        """The others that were under way at the same time, in any folder."""
        for path in self._folder.glob("*/*.json"):
            with suppress(FileNotFoundError):
                is_recent = path.stem == _OPEN or path.stat().st_mtime >= step.began - 1
                other = _read(path) if is_recent and path.stem != step.id else None
                if other and other.began < step.ended and (other.ended or step.ended) > step.began:
                    yield other

    def expire(self, seconds: float) -> list[str]:
        """Deletes the older ones, and returns the hashes that the rest need."""
        roots: list[str] = []
        for path in self._folder.glob("*/*.json"):
            step = _read(path)
            if step and step.ended and step.ended < time.time() - seconds:
                path.unlink(missing_ok=True)
            elif step:
                roots += filter(None, (step.before, step.after))
        return roots

    def _path(self, chat_id: str, step_id: str) -> Path:
        return self._folder / chat_id / f"{step_id}.json"


def _read(path: Path) -> Step | None:
    """A power cut can leave a file empty."""
    try:
        return Step(**json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError):
        return None
