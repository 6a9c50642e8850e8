"""Claude Code's transcript of a chat, kept in our data folder. Every method blocks.

Claude Code deletes the transcripts in its own folder after 30 days. Given a path to resume, it
appends to that file instead. Neither this nor the file's format is documented; tests pin both.
"""

import json
import shutil
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from uuid import uuid4


@dataclass
class Contents:
    """`spent` is the running total that a resumed process will count on from."""

    prompts: set[str] = field(default_factory=set)
    spent: dict[str, Any] = field(default_factory=dict)
    resumable: bool = False


class Transcript:
    def __init__(self, folder: Path, chat_id: str) -> None:
        # The name must equal the session id inside, or Claude Code writes elsewhere.
        self.path = folder / f"{chat_id}.jsonl"
        self._session_id = chat_id

    def prepare(self) -> Contents:
        """Leave a file that can be resumed, and say what is in it."""
        contents = self._read()
        if not contents.resumable:
            self._begin()
            return Contents()
        return contents

    def delete(self) -> None:
        self.path.unlink(missing_ok=True)
        shutil.rmtree(self.path.with_suffix(""), ignore_errors=True)

    def _read(self) -> Contents:
        contents = Contents()
        with suppress(FileNotFoundError), self.path.open("rb") as lines:
            for line in lines:
                # A crash can tear a line. Claude Code passes over it too.
                with suppress(ValueError):
                    self._note(json.loads(line), contents)
        return contents

    def _note(self, entry: object, contents: Contents) -> None:
        match entry:
            case {"type": "user", "uuid": str(prompt)}:
                contents.prompts.add(prompt)
                contents.resumable = True
            case {"type": "cost-state"} if isinstance(entry, dict):
                contents.spent = entry

    def _begin(self) -> None:
        """An empty file is refused, so start it with an entry that the model never sees."""
        entry = {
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
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.path.write_text(json.dumps(entry) + "\n", encoding="utf-8")
