"""What the model says, as events."""

from collections.abc import Callable
from typing import Any
from uuid import uuid4

from claude_agent_sdk import (
    AssistantMessage,
    StreamEvent,
    TextBlock,
    ThinkingBlock,
    ToolUseBlock,
)

from paddock_jupyter.engines.claude.calls import Calls
from paddock_jupyter.engines.claude.meter import Meter
from paddock_jupyter.protocol.events import Event, SubagentNote, Text, Thinking, Withdrawn

_NOT_A_MODEL = "<synthetic>"


class Replies:
    """Each block comes twice: in pieces, then whole. One that did not stream comes only whole."""

    def __init__(self, calls: Calls, meter: Meter, emit: Callable[[Event], None]) -> None:
        self._calls = calls
        self._meter = meter
        self._emit = emit
        self._block_id = ""
        self._block_is_open = False
        self._streamed_reply: str | None = None
        self._opening_usage: dict[str, Any] = {}
        self.model: str | None = None
        self.error: str | None = None

    def start_turn(self) -> None:
        self.model = self.error = None
        self._block_is_open = False

    def piece(self, message: StreamEvent) -> None:
        if message.parent_tool_use_id:
            return
        match message.event:
            case {"type": "message_start", "message": dict(reply)}:
                self._withdraw_broken_block()
                self._streamed_reply, self.model = reply["id"], reply["model"]
                self._opening_usage = reply.get("usage") or {}
                self._meter.request_began(reply["model"], self._opening_usage)
            case {"type": "content_block_start"}:
                self._block_id, self._block_is_open = str(uuid4()), True
            case {"delta": {"type": "text_delta", "text": str(text)}} if text:
                self._emit(Text(message_id=self._block_id, text=text))
            case {"delta": {"type": "thinking_delta", "thinking": str(text)}} if text:
                self._emit(Thinking(message_id=self._block_id, text=text))
            case {"type": "message_delta", "usage": dict(usage)} if self.model:
                # Some gateways count the request only here, at its end.
                counted = {name: count for name, count in usage.items() if count}
                self._meter.request(self.model, {**self._opening_usage, **counted})
                if message.event.get("delta", {}).get("stop_reason") != "end_turn":
                    self._meter.turn_goes_on()

    def whole(self, message: AssistantMessage) -> None:
        parent = message.parent_tool_use_id
        if message.error or message.model == _NOT_A_MODEL:
            if parent is None:
                self.error = message.error
            return
        if parent is None:
            if message.message_id != self._streamed_reply:
                self._withdraw_broken_block()
            self._block_is_open = False
        for block in message.content:
            match block:
                case ToolUseBlock():
                    self._calls.begin(block, parent)
                case TextBlock(text) | ThinkingBlock(text) if text:
                    self._words(message, text, thinking=isinstance(block, ThinkingBlock))
        if parent is None:
            self.model = message.model
            self._meter.request(message.model, message.usage or {})

    def _withdraw_broken_block(self) -> None:
        """A new reply begins, and the last one's block never came whole."""
        if self._block_is_open:
            self._block_is_open = False
            self._emit(Withdrawn(message_id=self._block_id))

    def _words(self, message: AssistantMessage, text: str, *, thinking: bool) -> None:
        if parent := message.parent_tool_use_id:
            self._emit(SubagentNote(parent_call_id=parent, thinking=thinking, text=text))
        elif message.message_id != self._streamed_reply:
            piece = Thinking if thinking else Text
            self._emit(piece(message_id=str(uuid4()), text=text))
