"""The reply to one message, built from its chat's events."""

from dataclasses import dataclass
from pathlib import Path

from paddock_jupyter.kernel.client import Json


@dataclass(frozen=True)
class Usage:
    """What a turn spent. The cost is at the model's list prices, whatever plan pays for it."""

    tokens: int
    cost_usd: float


@dataclass(frozen=True, repr=False)
class Reply:
    """The agent's answer to one message.

    Attributes:
        text: All that the agent wrote, as Markdown.
        usage: What the turn spent.
        changed_files: As absolute paths: all that the agent's tools wrote, and the first 200 that
            its commands and cells changed in the chat's folder.
    """

    text: str
    usage: Usage
    changed_files: tuple[Path, ...]

    def __str__(self) -> str:
        return self.text

    def __repr__(self) -> str:
        # The text is left out, since it has just streamed into the cell that shows this.
        count = len(self.changed_files)
        files = "1 file changed" if count == 1 else f"{count} files changed"
        return f"<Reply: {self.usage.tokens:,} tokens, ${self.usage.cost_usd:.2f}, {files}>"


class TurnTracker:
    """Picks the turn that answers one message out of whatever else the chat does."""

    def __init__(self, message_id: str, folder: Path) -> None:
        self.ending: Json | None = None
        self.has_begun = False
        self.was_removed = False
        self._message_id = message_id
        self._folder = folder
        self._is_next = False
        self._open_turns: list[str] = []
        self._texts: dict[str, str] = {}
        self._writes: dict[str, Path] = {}
        self._changed: dict[Path, None] = {}
        self._usage = Usage(0, 0)

    def take(self, event: Json) -> bool:
        """Process the chat's next event, and return whether it is part of this turn."""
        kind, is_this_message = event["type"], event.get("message_id") == self._message_id
        if kind == "steering_message" and is_this_message:
            # The user sent it into the running turn, so the rest of that turn is its answer.
            self.has_begun, self._open_turns = True, [event["turn_id"]]
        if not self.has_begun:
            # Queued messages leave the queue together, and become one under the first one's id.
            if kind in ("message_unqueued", "user_message"):
                self._is_next = self._is_next or is_this_message
            elif self._is_next and kind != "turn_started":
                self.was_removed = True
            self.has_begun = self._is_next and kind == "turn_started"
        if self.has_begun and kind == "turn_started":
            self._open_turns.append(event["turn_id"])
        elif kind == "turn_ended" and event["turn_id"] in self._open_turns:
            self.ending = event if event["turn_id"] == self._open_turns[0] else None
            self._open_turns.remove(event["turn_id"])
        # The engine may start a turn of its own inside this one. Its events are not ours.
        elif len(self._open_turns) == 1:
            self._fold(event)
            return True
        return False

    def reply(self) -> Reply:
        text = "\n\n".join(filter(None, map(str.strip, self._texts.values())))
        return Reply(text, self._usage, tuple(self._changed))

    def _fold(self, event: Json) -> None:
        match event:
            case {"type": "text", "message_id": message_id, "text": text}:
                self._texts[message_id] = self._texts.get(message_id, "") + text
            case {"type": "withdrawn", "message_id": message_id}:
                self._texts.pop(message_id, None)
            case {"type": "usage", "purpose": "turn", "tokens": tokens, "cost_usd": cost}:
                self._usage = Usage(self._usage.tokens + tokens, self._usage.cost_usd + cost)
            case {"type": "tool_call", "kind": "edit"}:
                self._writes[event["call_id"]] = (self._folder / event["subject"]).resolve()
            case {"type": "tool_result", "status": "succeeded"} if event["call_id"] in self._writes:
                self._changed[self._writes[event["call_id"]]] = None
            case {"type": "files_changed", "paths": paths}:
                self._changed |= dict.fromkeys(self._folder / path for path in paths)
