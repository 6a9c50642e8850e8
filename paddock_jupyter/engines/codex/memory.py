"""Which of Codex's threads holds each memory. Everything here blocks."""

import json
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from paddock_jupyter.engines.seam import Memory


@dataclass
class Record:
    """`turns` are Codex's ids by ours, in order. A thread keeps our `tools` for life."""

    thread_id: str
    tools: list[str] = field(default_factory=list)
    turns: dict[str, str] = field(default_factory=dict)


class Records:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._doomed = folder / "deleted"

    def find(self, memory: Memory) -> Record | None:
        return _read(self._path(memory))

    def save(self, memory: Memory, record: Record) -> None:
        path = self._path(memory)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.with_suffix(".part").write_text(json.dumps(asdict(record)), encoding="utf-8")
        path.with_suffix(".part").replace(path)

    def discard(self, record: Record) -> None:
        self._doomed.mkdir(exist_ok=True)
        (self._doomed / record.thread_id).touch()

    def doom(self, chat_id: str) -> list[str]:
        """Returns all the threads that wait to be deleted, the newest first, if the chat had any.

        One cannot go while a fork's thread builds on it, so each deletion tries them all.
        """
        records = list(filter(None, map(_read, (self._folder / chat_id).glob("*.json"))))
        for record in records:
            self.discard(record)
        shutil.rmtree(self._folder / chat_id, ignore_errors=True)
        return sorted((path.name for path in self._doomed.glob("*") if records), reverse=True)

    def deleted(self, thread_id: str) -> None:
        (self._doomed / thread_id).unlink(missing_ok=True)

    def _path(self, memory: Memory) -> Path:
        return self._folder / memory.chat_id / f"{memory.id}.json"


def _read(path: Path) -> Record | None:
    with suppress(FileNotFoundError, ValueError):
        return Record(**json.loads(path.read_bytes()))
    return None
