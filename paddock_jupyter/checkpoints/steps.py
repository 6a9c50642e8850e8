"""The record of each turn that changed files, and of each rewind. Everything here blocks."""

import json
import math
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from paddock_jupyter.checkpoints.objects import files_matching, replace_file
from paddock_jupyter.checkpoints.trees import Change, Trees, with_parents

_OPEN = "open"


@dataclass
class Step:
    """The change to a folder from one checkpoint to another, by one turn or one rewind.

    It is stored as JSON, so a new field needs a default, and no field may be renamed.
    """

    folder: str
    # `before`, `after` and `latest` are hashes of the folder.
    before: str
    began: float
    # The id of its turn or rewind, once it has ended.
    id: str = _OPEN
    after: str = ""
    ended: float = 0
    # The paths that its tool calls named. If it ran code, it may have changed any other too.
    written: list[str] = field(default_factory=list)
    ran_code: bool = False
    # Only steps from the first release have these. Later ones use `doubts`.
    saved_by_user: list[str] = field(default_factory=list)
    # The folder at the last boundary between the agent's work and its idle time.
    latest: str = ""
    # By path, why its change may not be the agent's.
    doubts: dict[str, str] = field(default_factory=dict)
    # An original is content that the step did not write. By path, the hashes of the originals that
    # the file was copied, moved or changed from.
    sources: dict[str, list[str]] = field(default_factory=dict)
    # The hashes of the originals in files that the agent's code deleted.
    removed: list[str] = field(default_factory=list)
    # By hash, a path that held each of those originals.
    original_paths: dict[str, str] = field(default_factory=dict)
    # By hash, an original that the agent copied from a file that is left out, and that file's path.
    copied_from: dict[str, str] = field(default_factory=dict)
    # The sizes of the user's left-out files when the step's code ran, since it may have read them.
    uncovered_sizes: dict[str, int] = field(default_factory=dict)
    # One such file that the step's code removed or cut short.
    lost_file: str = ""
    # When its code started and stopped running. The second number is 0 while it may still run.
    code_times: list[list[float]] = field(default_factory=list)
    # The folder was gone or unreadable at the end, so `after` may miss some of the changes.
    is_end_uncertain: bool = False
    # For a rewind: the ids of the steps that it takes back, and their checkpoints.
    undone: list[str] = field(default_factory=list)
    also_covered: list[str] = field(default_factory=list)
    # For a rewind: it undoes another rewind, and so brings a turn's changes back.
    brings_back: bool = False

    @property
    def checkpoints(self) -> list[str]:
        """The hashes that must stay stored. Later scans for this step cover their paths too."""
        refs = {self.before, self.after, self.latest, *self.also_covered}
        return sorted(refs - {""})

    @property
    def is_plain_rewind(self) -> bool:
        return bool(self.undone) and not self.brings_back

    def ran_code_at_same_time_as(self, other: "Step") -> bool:
        return any(
            start <= other_end and other_start <= end
            for start, end in self._code_periods()
            for other_start, other_end in other._code_periods()
        )

    def _code_periods(self) -> list[tuple[float, float]]:
        last = self.ended or math.inf
        if self.ran_code and not self.code_times:
            # The first release did not record these times.
            return [(self.began, last)]
        return [(start, end or last) for start, end in self.code_times]

    def changes(self, trees: Trees) -> dict[str, Change]:
        found = trees.changes(self.before, self.after)
        if self.ran_code:
            return found
        own = with_parents(self.written)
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

    def overlapping(self, step: Step) -> Iterator[Step]:
        """Yield the other steps that were under way at the same time, in any folder."""
        for path in files_matching(self._folder, "*/*.json"):
            with suppress(FileNotFoundError):
                is_recent = path.stem == _OPEN or path.stat().st_mtime >= step.began - 1
                other = _read(path) if is_recent and path.stem != step.id else None
                if other and other.began < step.ended and (other.ended or step.ended) > step.began:
                    yield other

    def ids(self, chat_id: str) -> list[str]:
        return sorted({path.stem for path in (self._folder / chat_id).glob("*.json")} - {_OPEN})

    def newest_first(self) -> list[tuple[Path, Step]]:
        """Every chat's steps with their files. Those in progress come first."""
        found = ((path, _read(path)) for path in files_matching(self._folder, "*/*.json"))
        steps = [(path, step) for path, step in found if step]
        return sorted(steps, key=lambda pair: pair[1].ended or math.inf, reverse=True)

    def _path(self, chat_id: str, step_id: str) -> Path:
        return self._folder / chat_id / f"{step_id}.json"


def _read(path: Path) -> Step | None:
    """Return None if the file is missing or unreadable, as a power cut can leave it."""
    try:
        return Step(**json.loads(path.read_bytes()))
    except (FileNotFoundError, ValueError):
        return None
