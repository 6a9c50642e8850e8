"""The tool calls of one process, from each call to its result."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from claude_agent_sdk import (
    TaskNotificationMessage,
    TaskStartedMessage,
    ToolResultBlock,
    ToolUseBlock,
)

from paddock_jupyter.engines.claude.own_tools import OwnTools
from paddock_jupyter.engines.claude.tool_calls import tool_call
from paddock_jupyter.engines.claude.tool_results import tool_result
from paddock_jupyter.engines.interface import Signal
from paddock_jupyter.engines.tool_events import plain_result
from paddock_jupyter.protocol.events import ToolBackgrounded, ToolCall, ToolStatus

_TASK_STATUS: dict[str, ToolStatus] = {"completed": "succeeded", "stopped": "stopped"}
_OUTPUT_FILE_FIELDS = ("backgroundOutputPath", "outputFile", "persistedOutputPath")
_ANNOUNCEMENT_SECONDS = 2


class Calls:
    def __init__(self, folder: Path, own: OwnTools, emit: Callable[[Signal], None]) -> None:
        self.own = own
        self._folder = folder
        self._emit = emit
        self._open: dict[str, ToolCall] = {}
        self._announced: defaultdict[str, asyncio.Event] = defaultdict(asyncio.Event)
        self._backgrounded: set[str] = set()
        # A quick background task can end before the result that reports its start arrives.
        self._ended_early: dict[str, TaskNotificationMessage] = {}
        self._refused: set[str] = set()
        self.tasks: set[str] = set()
        # Files outside the project in which Claude Code put a call's output, for itself to read.
        self.output_files: set[str] = set()

    @property
    def is_running(self) -> bool:
        """Whether the turn waits for a call. A background sub-agent's calls do not count."""
        waited_for = self._open.keys() - self._backgrounded
        return any(self._open[call_id].parent_call_id is None for call_id in waited_for)

    def begin(self, block: ToolUseBlock, parent: str | None) -> None:
        parts = (block.id, block.name, block.input, parent)
        call = self.own.event(*parts) or tool_call(*parts, self._folder)
        self._open[block.id] = call
        self._emit(call)
        self._announced[block.id].set()

    async def wait_for_event(self, call_id: str, name: str, arguments: dict[str, Any]) -> None:
        """The SDK may ask for permission before it delivers the message that holds the call."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._announced[call_id].wait(), _ANNOUNCEMENT_SECONDS)
        if call_id not in self._open:
            self.begin(ToolUseBlock(call_id, name, arguments), parent=None)

    def refuse(self, call_id: str) -> None:
        self._refused.add(call_id)

    def finish(self, block: ToolResultBlock, details: object, *, stopping: bool) -> None:
        call = self._open.get(block.tool_use_id)
        if call is None:
            return
        facts = details if isinstance(details, dict) else {}
        self.output_files.update(str(facts[key]) for key in _OUTPUT_FILE_FIELDS if key in facts)
        if facts.get("backgroundTaskId") or facts.get("isAsync"):
            self._move_to_background(call.call_id)
            return
        result = tool_result(call, block, facts)
        if block.is_error and stopping:
            result.status, result.summary = "stopped", ""
        elif call.call_id in self._refused:
            result.status, result.summary = "rejected", ""
        self._close(call.call_id)
        self._emit(self.own.result(call.call_id) or result)

    def task_started(self, message: TaskStartedMessage) -> None:
        self.tasks.add(message.task_id)

    def task_ended(self, message: TaskNotificationMessage) -> None:
        self.tasks.discard(message.task_id)
        call_id = message.tool_use_id or ""
        if call_id in self._backgrounded:
            self._close(call_id)
            status = _TASK_STATUS.get(message.status, "failed")
            self._emit(plain_result(call_id, status, message.summary))
        elif call_id in self._open:
            self._ended_early[call_id] = message

    def _move_to_background(self, call_id: str) -> None:
        self._backgrounded.add(call_id)
        self._emit(ToolBackgrounded(call_id=call_id))
        if ending := self._ended_early.get(call_id):
            self.task_ended(ending)

    def _close(self, call_id: str) -> None:
        for table in (self._open, self._announced, self._ended_early):
            table.pop(call_id, None)
        self._backgrounded.discard(call_id)
        self._refused.discard(call_id)
