"""The records that keep kernel snapshots in the store. Everything here blocks.

A snapshot is known by the name of its manifest, which names all the chunks that it needs.
"""

import hashlib
import json
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from paddock_jupyter.checkpoints.objects import files_matching, replace_file


@dataclass
class KernelChange:
    """What a step did to the kernel of one notebook. `after` is empty if it is not known."""

    file: str
    before: str
    after: str = ""
    # For a turn, the chat whose agent ran it. A fork's copy of the step still names that chat.
    chat_id: str = ""


@dataclass
class VariableStep:
    """One turn, rewind or Adopt. It is stored as JSON, so a new field needs a default."""

    at: float
    changes: list[KernelChange] = field(default_factory=list)

    @property
    def snapshots(self) -> list[str]:
        return [name for one in self.changes for name in (one.before, one.after) if name]


@dataclass
class KeptSnapshot:
    """A snapshot that is kept for its own sake. It is stored as JSON too."""

    at: float
    snapshot: str
    # For a notebook's latest snapshot: its file, the life of its kernel and the chat that took it.
    file: str = ""
    life_id: str = ""
    chat_id: str = ""

    @property
    def snapshots(self) -> list[str]:
        return [self.snapshot]


class SnapshotRecords:
    def __init__(self, folder: Path) -> None:
        self._steps = folder / "steps"
        self._latest = folder / "latest"
        self._pinned = folder / "pinned"

    def save_step(self, chat_id: str, step_id: str, step: VariableStep) -> None:
        _write(self._steps / chat_id / f"{step_id}.json", step)

    def find_step(self, chat_id: str, step_id: str) -> VariableStep | None:
        return _read_step(self._steps / chat_id / f"{step_id}.json")

    def step_ids(self, chat_id: str) -> list[str]:
        return [path.stem for path in (self._steps / chat_id).glob("*.json")]

    def copy_steps(self, chat_id: str, other_chat_id: str) -> None:
        with suppress(FileNotFoundError):
            source, target = self._steps / chat_id, self._steps / other_chat_id
            shutil.copytree(source, target, ignore=shutil.ignore_patterns("*.part"))

    def delete_chat(self, chat_id: str) -> None:
        shutil.rmtree(self._steps / chat_id, ignore_errors=True)
        for path, kept in self.all_latest():
            if kept.chat_id == chat_id:
                path.unlink(missing_ok=True)

    def save_latest(self, kept: KeptSnapshot) -> None:
        """A notebook keeps the latest snapshot of each of its kernel's last two lives.

        Otherwise one turn in a restarted kernel would replace all that the user could restore.
        """
        folder = self._folder_of(Path(kept.file))
        _write(folder / f"{kept.life_id}.json", kept)
        for older in self.latest(Path(kept.file))[2:]:
            (folder / f"{older.life_id}.json").unlink(missing_ok=True)

    def latest(self, file: Path) -> list[KeptSnapshot]:
        """Newest first."""
        return [kept for _, kept in _kept_in(self._folder_of(file), "*.json")]

    def pin(self, name: str, kept: KeptSnapshot) -> None:
        """Neither age nor the store's cap removes a pinned snapshot."""
        _write(self._pinned / f"{name}.json", kept)

    def find_pinned(self, name: str) -> KeptSnapshot | None:
        return _read_kept(self._pinned / f"{name}.json")

    def unpin(self, name: str) -> None:
        (self._pinned / f"{name}.json").unlink(missing_ok=True)

    def all_steps(self) -> list[tuple[Path, VariableStep]]:
        """Newest first."""
        found = ((path, _read_step(path)) for path in files_matching(self._steps, "*/*.json"))
        return sorted(((path, step) for path, step in found if step), key=lambda one: -one[1].at)

    def all_latest(self) -> list[tuple[Path, KeptSnapshot]]:
        return _kept_in(self._latest, "*/*.json")

    def all_pinned(self) -> list[tuple[Path, KeptSnapshot]]:
        return _kept_in(self._pinned, "*.json")

    def follow_file(self, old: Path, new: Path | None) -> None:
        """A file or a folder was renamed or, if `new` is None, deleted."""
        for path, kept in self.all_latest():
            if Path(kept.file).is_relative_to(old):
                if new:
                    kept.file = str(new / Path(kept.file).relative_to(old))
                    self.save_latest(kept)
                path.unlink(missing_ok=True)
        if new is None:
            return
        for path, step in self.all_steps():
            if moved := [one for one in step.changes if Path(one.file).is_relative_to(old)]:
                for change in moved:
                    change.file = str(new / Path(change.file).relative_to(old))
                _write(path, step)

    def _folder_of(self, file: Path) -> Path:
        return self._latest / hashlib.sha256(bytes(file)).hexdigest()[:32]


def _write(path: Path, record: VariableStep | KeptSnapshot) -> None:
    replace_file(path, json.dumps(asdict(record)).encode())


def _read_step(path: Path) -> VariableStep | None:
    """Return None if the file is missing or unreadable, as a power cut can leave it."""
    with suppress(FileNotFoundError, ValueError):
        fields = json.loads(path.read_bytes())
        return VariableStep(fields["at"], [KernelChange(**one) for one in fields["changes"]])
    return None


def _read_kept(path: Path) -> KeptSnapshot | None:
    with suppress(FileNotFoundError, ValueError):
        return KeptSnapshot(**json.loads(path.read_bytes()))
    return None


def _kept_in(folder: Path, pattern: str) -> list[tuple[Path, KeptSnapshot]]:
    found = ((path, _read_kept(path)) for path in files_matching(folder, pattern))
    return sorted(((path, kept) for path, kept in found if kept), key=lambda one: -one[1].at)
