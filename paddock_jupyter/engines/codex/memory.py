"""Stores which Codex thread holds each chat's memory. Everything here blocks."""

import json
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path

from paddock_jupyter.engines.interface import Memory


@dataclass
class StoredThread:
    """Saved as JSON under these field names, so they must not change."""

    thread_id: str
    # The names of Paddock's tools. Codex fixes a thread's tools when the thread starts.
    tools: list[str] = field(default_factory=list)
    # Maps the ids of Paddock's turns and steering messages to Codex's turn ids, oldest first.
    turns: dict[str, str] = field(default_factory=dict)
    # Codex's id of a turn that may hold a steering message which is not in Paddock's log.
    turn_in_doubt: str | None = None

    def certain_turns(self) -> dict[str, str]:
        return {ours: theirs for ours, theirs in self.turns.items() if theirs != self.turn_in_doubt}


class ThreadStore:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        # Holds an empty file for each thread that Codex has yet to delete.
        self._deletion_queue = folder / "deleted"

    def find(self, memory: Memory) -> StoredThread | None:
        return _read(self._path(memory))

    def save(self, memory: Memory, thread: StoredThread) -> None:
        path = self._path(memory)
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.with_suffix(".part").write_text(json.dumps(asdict(thread)), encoding="utf-8")
        path.with_suffix(".part").replace(path)

    def remove_chat(self, chat_id: str) -> bool:
        """Queue the chat's threads for deletion. Returns whether it had any."""
        had_threads = False
        for path in (self._folder / chat_id).glob("*.json"):
            if thread := _read(path):
                self.queue_deletion(thread.thread_id)
                had_threads = True
        shutil.rmtree(self._folder / chat_id, ignore_errors=True)
        return had_threads

    def queue_deletion(self, thread_id: str) -> None:
        self._deletion_queue.mkdir(exist_ok=True)
        (self._deletion_queue / thread_id).touch()

    def queued_deletions(self) -> list[str]:
        """Newest first, so that a fork comes before its source. Thread ids sort by time."""
        return sorted((path.name for path in self._deletion_queue.glob("*")), reverse=True)

    def confirm_deletion(self, thread_id: str) -> None:
        (self._deletion_queue / thread_id).unlink(missing_ok=True)

    def _path(self, memory: Memory) -> Path:
        return self._folder / memory.chat_id / f"{memory.id}.json"


def _read(path: Path) -> StoredThread | None:
    with suppress(FileNotFoundError, ValueError):
        return StoredThread(**json.loads(path.read_bytes()))
    return None
