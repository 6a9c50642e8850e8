"""Claude Code's transcripts, kept in our data folder. Everything here blocks.

Claude Code deletes the transcripts in its own folder after 30 days. If it is given a path to
resume, it appends to that file instead. Any prefix of such a file is a valid transcript, which is
how forks and reverts work. Neither this nor the file format is documented, so tests pin both.
"""

import os
import shutil
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from uuid import uuid4

from paddock_jupyter.engines.claude import instructions, transcript_files
from paddock_jupyter.engines.claude.temporary_files import temporary_folder
from paddock_jupyter.engines.claude.transcript_files import Entry, is_cost_state
from paddock_jupyter.engines.interface import Memory, MemoryCut

# Where Claude Code keeps a session's large tool outputs, to-do lists and so on, in its own folder.
_SESSION_FOLDERS = ("projects/*/{}", "tasks/{}", "session-env/{}", "file-history/{}")


@dataclass
class TranscriptContents:
    """`spent` holds the usage totals so far. A resumed process continues counting from them."""

    prompts: set[str] = field(default_factory=set)
    spent: Entry = field(default_factory=dict)
    # The last text in which the model was given its instructions.
    instructions: str | None = None


class Transcript:
    def __init__(self, folder: Path, memory: Memory) -> None:
        # The name must equal the session id inside, or Claude Code writes elsewhere.
        self.path = folder / memory.chat_id / f"{memory.id}.jsonl"
        self._session_id = memory.id

    def prepare(self) -> TranscriptContents:
        """Make sure that a resumable file exists, and return its contents."""
        contents = self.contents()
        if not contents.prompts:
            self._write([self._first_entry()])
            return TranscriptContents()
        return contents

    def contents(self) -> TranscriptContents:
        contents = TranscriptContents()
        for entry in transcript_files.read(self.path):
            contents.instructions = instructions.told_in(entry) or contents.instructions
            if prompt := _prompt_id(entry):
                contents.prompts.add(prompt)
            elif is_cost_state(entry):
                contents.spent = entry
        return contents

    def copy_to(self, target: "Transcript", cut: MemoryCut) -> bool:
        """Returns False, and omits the last turn, if the cut inside that turn was not found."""
        kept: list[Entry] = []
        for entry in transcript_files.read(self.path):
            if _prompt_id(entry) in cut.later_turns:
                break
            if not is_cost_state(entry):
                kept.append(entry)
        found = True
        if cut.last_turn:
            end, found = _find_cut_in_turn(kept, cut.last_turn, cut)
            del kept[end:]
        target._write(kept)
        return found

    def _write(self, entries: list[Entry]) -> None:
        self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        for entry in entries:
            if "sessionId" in entry:
                entry["sessionId"] = self._session_id
        transcript_files.write(self.path, entries)

    def _first_entry(self) -> Entry:
        """Claude Code cannot resume an empty file, so we add an entry that the model never sees."""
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
    places = [(config, pattern) for pattern in _SESSION_FOLDERS]
    places.append((temporary_folder(), "*/{}"))
    chat_folder = folder / chat_id
    for transcript in [*chat_folder.glob("*.jsonl"), *chat_folder.glob("*.tail")]:
        for root, pattern in places:
            for leftover in root.glob(pattern.format(transcript.stem)):
                shutil.rmtree(leftover, ignore_errors=True)
    shutil.rmtree(chat_folder, ignore_errors=True)


def _prompt_id(entry: Entry) -> str | None:
    match entry:
        case {"type": "user", "uuid": str(prompt)}:
            return prompt
        case {"attachment": {"type": "queued_command", "source_uuid": str(steering_message)}}:
            return steering_message
    return None


def _find_prompt(entries: list[Entry], prompt_id: str) -> int | None:
    return next((i for i, entry in enumerate(entries) if _prompt_id(entry) == prompt_id), None)


def _find_cut_in_turn(entries: list[Entry], turn_id: str, cut: MemoryCut) -> tuple[int, bool]:
    """Returns how many entries to keep, and whether the place of the cut was found."""
    start = _find_prompt(entries, turn_id)
    if start is None:
        return len(entries), False
    if cut.steering:
        index = _find_prompt(entries, cut.steering.message_id)
        if index is None:
            return start, False
        return (index + 1 if cut.steering.keeps_message else index), True
    later = range(start + 1, len(entries))
    if not cut.said:
        return next((i for i in later if _is_answer(entries[i])), len(entries)), True
    texts = [text.strip() for text in cut.said]
    # The last text may occur several times in the turn, so count which occurrence is meant.
    occurrence = texts.count(texts[-1])
    matches = [i for i in later if _reply_text(entries[i]) == texts[-1]]
    if len(matches) < occurrence:
        return start, False
    return matches[occurrence - 1] + 1, True


def _is_answer(entry: Entry) -> bool:
    return entry.get("type") in ("assistant", "system")


def _reply_text(entry: Entry) -> str | None:
    match entry:
        case {"type": "assistant", "message": {"content": [*_, {"text": str(text)}]}}:
            return text.strip()
        case {"subtype": "local_command", "content": str(tagged)}:
            return tagged.partition(">")[2].rpartition("</")[0].strip()
    return None
