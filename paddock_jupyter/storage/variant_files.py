"""Keeps each variant in two files: its record, and its notebook as it was at the start."""

from contextlib import suppress
from pathlib import Path

from filelock import FileLock
from pydantic import Field

from paddock_jupyter.protocol.base import Model
from paddock_jupyter.protocol.events import MissingVariable


class StoredVariant(Model):
    """`id` is that of the variant's chat. It is stored as JSON, so a new field needs a default."""

    id: str
    group_id: str
    original_chat_id: str
    original_file: Path
    file: Path
    started_at: float
    # True once its kernel has the variables. Its chat is made just after that.
    is_ready: bool = False
    # The life of the kernel that the variant started with.
    life_id: str = ""
    variables_left_out: list[MissingVariable] = Field(default_factory=list)


class VariantFiles:
    """Its methods block. A record that is damaged counts as missing."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def all(self) -> list[StoredVariant]:
        """Oldest first."""
        found = (self.find(file.stem) for file in self._folder.glob("*.json"))
        return sorted(filter(None, found), key=lambda variant: variant.started_at)

    def find(self, variant_id: str) -> StoredVariant | None:
        try:
            return StoredVariant.model_validate_json(self._file(variant_id, "json").read_bytes())
        except (OSError, ValueError):
            return None

    def save(self, variant: StoredVariant) -> None:
        self._write(variant.id, "json", variant.model_dump_json())

    def base(self, variant_id: str) -> str:
        return self._file(variant_id, "ipynb").read_text(encoding="utf-8")

    def save_base(self, variant_id: str, notebook_text: str) -> None:
        self._write(variant_id, "ipynb", notebook_text)

    def starting_lock(self, variant_id: str) -> FileLock:
        """Held while the variant starts, so that another server does not take it for a leftover."""
        self._folder.mkdir(mode=0o700, exist_ok=True)
        return FileLock(self._file(variant_id, "lock"), thread_local=False, mode=0o600)

    def delete(self, variant_id: str) -> None:
        # The record goes last, so that a crash leaves nothing that no record names.
        for suffix in ("ipynb", "part", "lock", "json"):
            with suppress(FileNotFoundError, PermissionError):
                self._file(variant_id, suffix).unlink()

    def _write(self, variant_id: str, suffix: str, text: str) -> None:
        unfinished = self._file(variant_id, "part")
        unfinished.write_text(text, encoding="utf-8", errors="replace")
        unfinished.replace(self._file(variant_id, suffix))

    def _file(self, variant_id: str, suffix: str) -> Path:
        return self._folder / f"{variant_id}.{suffix}"
