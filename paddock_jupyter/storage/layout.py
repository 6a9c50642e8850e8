"""Where each thing lies in the data folder."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class DataFolder:
    root: Path

    @property
    def database(self) -> Path:
        return self.root / "paddock.db"

    @property
    def locks(self) -> Path:
        return self.root / "locks"

    @property
    def memory(self) -> Path:
        """What the engines need in order to resume."""
        return self.root / "memory"

    @property
    def scratch(self) -> Path:
        return self.root / "scratch"

    @property
    def attachments(self) -> Path:
        return self.root / "attachments"

    @property
    def checkpoints(self) -> Path:
        return self.root / "checkpoints"

    def create(self) -> None:
        for folder in (self.root, self.locks, self.memory, self.scratch, self.attachments):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.database.touch(mode=0o600)

    def leased_chats(self) -> list[str]:
        """The chats that some server has loaded now, or had loaded when it died."""
        return [note.stem for note in self.locks.glob("*.holder")]
