"""Converts Claude Code's assistant messages to events."""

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

_SYNTHETIC_MODEL = "<synthetic>"


class Replies:
    """A streamed block arrives twice: as deltas, then complete. Others arrive only complete."""

    def __init__(self, calls: Calls, meter: Meter, emit: Callable[[Event], None]) -> None:
        self._calls = calls
        self._meter = meter
        self._emit = emit
        self._block_id = ""
        self._block_is_open = False
        self._streamed_reply_id: str | None = None
        self._opening_usage: dict[str, Any] = {}
        self.model: str | None = None
        self.error: str | None = None

    def start_turn(self) -> None:
        self.model = self.error = None
        self._block_is_open = False

    def on_stream_event(self, message: StreamEvent) -> None:
        if message.parent_tool_use_id:
            return
        match message.event:
            case {"type": "message_start", "message": dict(reply)}:
                self._withdraw_unfinished_block()
                self._streamed_reply_id, self.model = reply["id"], reply["model"]
                self._opening_usage = reply.get("usage") or {}
                self._meter.on_request_started(reply["model"], self._opening_usage)
            case {"type": "content_block_start"}:
                self._block_id, self._block_is_open = str(uuid4()), True
            case {"delta": {"type": "text_delta", "text": str(text)}} if text:
                self._emit(Text(message_id=self._block_id, text=text))
            case {"delta": {"type": "thinking_delta", "thinking": str(text)}} if text:
                self._emit(Thinking(message_id=self._block_id, text=text))
            case {"type": "message_delta", "usage": dict(usage)} if self.model:
                # Some gateways report a request's input tokens only here, at the end of the reply.
                counted = {name: count for name, count in usage.items() if count}
                self._meter.measure_request(self.model, {**self._opening_usage, **counted})
                if message.event.get("delta", {}).get("stop_reason") != "end_turn":
                    self._meter.request_totals()

    def on_assistant_message(self, message: AssistantMessage) -> None:
        parent = message.parent_tool_use_id
        if message.error or message.model == _SYNTHETIC_MODEL:
            if parent is None:
                self.error = message.error
            return
        if parent is None:
            if message.message_id != self._streamed_reply_id:
                self._withdraw_unfinished_block()
            self._block_is_open = False
        for block in message.content:
            match block:
                case ToolUseBlock():
                    self._calls.begin(block, parent)
                case TextBlock(text) | ThinkingBlock(text) if text:
                    self._emit_complete_block(
                        message, text, thinking=isinstance(block, ThinkingBlock)
                    )
        if parent is None:
            self.model = message.model
            self._meter.measure_request(message.model, message.usage or {})

    def _withdraw_unfinished_block(self) -> None:
        """Called when a new reply begins. A block that is still open will never be completed."""
        if self._block_is_open:
            self._block_is_open = False
            self._emit(Withdrawn(message_id=self._block_id))

    def _emit_complete_block(self, message: AssistantMessage, text: str, *, thinking: bool) -> None:
        if parent := message.parent_tool_use_id:
            self._emit(SubagentNote(parent_call_id=parent, thinking=thinking, text=text))
        elif message.message_id != self._streamed_reply_id:
            event_type = Thinking if thinking else Text
            self._emit(event_type(message_id=str(uuid4()), text=text))
