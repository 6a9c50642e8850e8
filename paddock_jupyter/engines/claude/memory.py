"""Claude Code's transcripts, kept in our data folder. Everything here blocks.

Claude Code deletes the transcripts in its own folder after 30 days. Given a path to resume, it
appends to that file instead, and the first lines of such a file are a transcript too. None of
this is documented, nor is the format; tests pin it.
"""

import json
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from uuid import uuid4

from paddock_jupyter.engines.seam import Memory, MemoryCut

Entry = dict[str, Any]

# In Claude Code's own folder: large tool outputs, to-do lists and the like, by session.
_LEFT_BY_A_SESSION = ("projects/*/{}", "tasks/{}", "session-env/{}", "file-history/{}")


@dataclass
class Contents:
    """`spent` is the running total that a resumed process will count on from."""

    prompts: set[str] = field(default_factory=set)
    spent: Entry = field(default_factory=dict)


class Transcript:
    def __init__(self, folder: Path, memory: Memory) -> None:
        # The name must equal the session id inside, or Claude Code writes elsewhere.
        self.path = folder / memory.chat_id / f"{memory.id}.jsonl"
        self._session_id = memory.id

    def prepare(self) -> Contents:
        """Leave a file that can be resumed, and say what is in it."""
        contents = self.contents()
        if not contents.prompts:
            self._write([self._first_entry()])
            return Contents()
        return contents

    def contents(self) -> Contents:
        contents = Contents()
        for entry in self._entries():
            if prompt := _prompt_id(entry):
                contents.prompts.add(prompt)
            elif entry.get("type") == "cost-state":
                contents.spent = entry
        return contents

    def copy_to(self, target: "Transcript", cut: MemoryCut) -> bool:
        """False if the place inside the last turn was not found, and that turn is left out."""
        kept: list[Entry] = []
        for entry in self._entries():
            if _prompt_id(entry) in cut.later_turns:
                break
            if entry.get("type") != "cost-state":
                kept.append(entry)
        found = True
        if cut.last_turn:
            end, found = _place_inside(kept, cut.last_turn, cut.said)
            del kept[end:]
        target._write(kept)
        return found

    def _entries(self) -> Iterator[Entry]:
        with suppress(FileNotFoundError), self.path.open("rb") as lines:
            for line in lines:
                # A crash can tear a line. Claude Code passes over it too.
                with suppress(ValueError):
                    if isinstance(entry := json.loads(line), dict):
                        yield entry

    def _write(self, entries: list[Entry]) -> None:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with self.path.open("w", encoding="utf-8") as file:
            for entry in entries:
                if "sessionId" in entry:
                    entry["sessionId"] = self._session_id
                file.write(json.dumps(entry, separators=(",", ":")) + "\n")

    def _first_entry(self) -> Entry:
        """An empty file is refused, so it starts with an entry that the model never sees."""
        return {
            "type": "system",
            "subtype": "informational",
            "level": "info",
            "content": "A Paddock chat",
            "isMeta": True,
            "isSidechain": False,
            "uuid": str(uuid4()),
            "parentUuid": None,
            "sessionId": self._session_id,
            "timestamp": datetime.now(UTC).isoformat(),
        }


def delete_transcripts(folder: Path, chat_id: str) -> None:
    config = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    temporary = Path(os.environ.get("CLAUDE_CODE_TMPDIR") or tempfile.gettempdir())
    places = [(config, pattern) for pattern in _LEFT_BY_A_SESSION] + [(temporary, "claude-*/*/{}")]
    for transcript in (folder / chat_id).glob("*.jsonl"):
        for root, pattern in places:
            for leftover in root.glob(pattern.format(transcript.stem)):
                shutil.rmtree(leftover, ignore_errors=True)
    shutil.rmtree(folder / chat_id, ignore_errors=True)


def _prompt_id(entry: Entry) -> str | None:
    match entry:
        case {"type": "user", "uuid": str(prompt)}:
            return prompt
    return None


def _place_inside(entries: list[Entry], turn_id: str, said: tuple[str, ...]) -> tuple[int, bool]:
    """How many entries to keep, and whether they reach the wanted place."""
    start = next((i for i, entry in enumerate(entries) if _prompt_id(entry) == turn_id), None)
    if start is None:
        return len(entries), False
    later = range(start + 1, len(entries))
    if not said:
        return next((i for i in later if _is_answer(entries[i])), len(entries)), True
    words = [text.strip() for text in said]
    repeats = [i for i in later if _prose(entries[i]) == words[-1]]
    wanted = words.count(words[-1])
    return (repeats[wanted - 1] + 1, True) if len(repeats) >= wanted else (start, False)


def _is_answer(entry: Entry) -> bool:
    return entry.get("type") in ("assistant", "system")


def _prose(entry: Entry) -> str | None:
    match entry:
        case {"type": "assistant", "message": {"content": [*_, {"text": str(text)}]}}:
            return text.strip()
        case {"subtype": "local_command", "content": str(tagged)}:
            return tagged.partition(">")[2].rpartition("</")[0].strip()
    return None
