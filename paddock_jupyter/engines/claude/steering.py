"""Gives Claude Code the user's messages in the middle of a turn.

Claude Code adds the messages that wait in its own queue to the request that follows a batch of tool
results. But a message in that queue cannot be relied on to stay unsent. So each one is kept here
until a hook holds Claude Code at the end of a batch, and it is logged before it is handed over.
"""

import asyncio
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from claude_agent_sdk import ClaudeAgentOptions, HookContext, HookInput, HookJSONOutput, HookMatcher

from paddock_jupyter.engines.interface import Listener, SteeringDelivered

# Recording a tool's result waits for a scan of the folder, which can take minutes.
_HOOK_SECONDS = 3600
_RESULT_SECONDS = 2

Message = dict[str, Any]


@dataclass
class TurnSteering:
    """One turn's steering messages, by id. A message in `offered` is never taken a second time."""

    offered: set[str] = field(default_factory=set)
    waiting: dict[str, Message] = field(default_factory=dict)
    handed_over: set[str] = field(default_factory=set)


class Steering:
    """`running` gives the steering of the turn that runs, or None if it is being stopped."""

    def __init__(
        self,
        listener: Listener,
        running: Callable[[], TurnSteering | None],
        send: Callable[[Message], Awaitable[None]],
    ) -> None:
        self._listener = listener
        self._running = running
        self._send = send
        self._results: set[str] = set()
        self._has_new_result = asyncio.Event()
        # An interrupt must wait for this, or a message could follow it and start a turn of its own.
        self.handing_over = asyncio.Lock()

    def add_hook(self, options: ClaudeAgentOptions) -> ClaudeAgentOptions:
        hook = HookMatcher(hooks=[self._after_batch], timeout=_HOOK_SECONDS)
        hooks: dict[Any, list[HookMatcher]] = {**(options.hooks or {}), "PostToolBatch": [hook]}
        return replace(options, hooks=hooks)

    def on_result(self, call_id: str) -> None:
        self._results.add(call_id)
        self._has_new_result.set()

    def on_turn_finished(self) -> None:
        self._results.clear()

    async def _after_batch(
        self, hook_input: HookInput, _call_id: str | None, _context: HookContext
    ) -> HookJSONOutput:
        # The SDK has no type for this hook's input.
        batch: dict[str, Any] = dict(hook_input)
        turn = self._running()
        is_subagent = "agent_id" in batch
        if turn is None or not turn.waiting or is_subagent:
            return {}
        await self._wait_for_results({call["tool_use_id"] for call in batch["tool_calls"]})
        async with self.handing_over:
            while turn.waiting and turn is self._running():
                message_id = next(iter(turn.waiting))
                message = turn.waiting.pop(message_id)
                self._listener.emit(SteeringDelivered(message_id))
                if not await self._listener.wait_until_recorded():
                    break
                turn.handed_over.add(message_id)
                await self._send(message)
        return {}

    async def _wait_for_results(self, call_ids: Collection[str]) -> None:
        """The SDK may call the hook before it delivers the results that come first in the log."""
        with suppress(TimeoutError):
            async with asyncio.timeout(_RESULT_SECONDS):
                while not self._results.issuperset(call_ids):
                    self._has_new_result.clear()
                    await self._has_new_result.wait()
