"""Where each thing lies in the data folder."""

import os
from dataclasses import dataclass
from pathlib import Path

from paddock_jupyter.protocol.errors import UnavailableError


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

    @property
    def checks(self) -> Path:
        return self.root / "checks"

    @property
    def variants(self) -> Path:
        return self.root / "variants"

    @property
    def notes(self) -> Path:
        return self.root / "notes"

    @property
    def routines_flag(self) -> Path:
        """A file that exists once any routine was enabled, and is cheap to check at start-up."""
        return self.root / "has-routines"

    def create(self) -> None:
        try:
            for folder in (self.root, self.locks, self.memory, self.scratch, self.attachments):
                folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.database.touch(mode=0o600)
        except OSError as error:
            raise UnavailableError(
                f"Paddock cannot write to {self.root}: {error.strerror}. Mend that, or set "
                "PaddockApp.storage_dir to another folder."
            ) from error

    def has_startup_work(self) -> bool:
        """Whether Paddock must open before any request, to run routines or recover a crash.

        It must also be open to follow the renames of a variant's notebooks.
        """
        if any(self.variants.glob("*.json")):
            return True
        return os.path.exists(self.routines_flag) or bool(self.leased_chats())  # noqa: PTH110

    def leased_chats(self) -> list[str]:
        """The chats that some server has loaded now, or had loaded when it died."""
        return [holder_file.stem for holder_file in self.locks.glob("*.holder")]
