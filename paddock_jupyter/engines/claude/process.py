"""Starts one Claude Code process, reads its messages, and ends it."""

import asyncio
import logging
from collections import deque
from collections.abc import AsyncIterator
from dataclasses import replace
from functools import cache
from typing import Any

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, Message, ProcessError
from claude_agent_sdk._errors import MessageParseError

from paddock_jupyter.engines import processes
from paddock_jupyter.engines.claude import failures
from paddock_jupyter.engines.interface import EngineError

_CLEAN_EXIT_SECONDS = 1

_log = logging.getLogger(__name__)


class ClaudeProcess:
    def __init__(self, options: ClaudeAgentOptions, tag: str) -> None:
        self.client = ClaudeSDKClient(replace(options, stderr=self._on_stderr))
        self._tag = tag
        self._recent_stderr: deque[str] = deque(maxlen=3)

    async def start(self) -> dict[str, Any]:
        """Returns Claude Code's start-up information: its account, models and commands."""
        try:
            await self.client.connect()
        except Exception as error:  # the SDK raises plain Exception for some failures
            await self.end()
            raise EngineError(failures.not_started(self.describe_exit(error))) from error
        return await self.client.get_server_info() or {}

    async def messages(self) -> AsyncIterator[Message]:
        """Yields until the process ends. Messages that cannot be parsed are logged and skipped."""
        while True:
            try:
                async for message in self.client.receive_messages():
                    yield message
            except MessageParseError as error:
                _log.warning("Passed over a message from Claude Code: %s", error)
            else:
                return

    async def control(self, subtype: str, **fields: object) -> dict[str, Any]:
        """Send a control request for which the SDK has no public method."""
        assert self.client._query is not None
        request = {"subtype": subtype, **fields}
        return dict(await self.client._query._send_control_request(request))

    async def end(self, *, busy: bool = False) -> None:
        """An idle process exits when its stdin closes. A busy one would not, so it is killed."""
        disconnecting = asyncio.create_task(self.client.disconnect())
        await asyncio.wait([disconnecting], timeout=0 if busy else _CLEAN_EXIT_SECONDS)
        await asyncio.to_thread(processes.end_tagged, self._tag)
        await disconnecting

    def describe_exit(self, error: Exception | None) -> str:
        code = error.exit_code if isinstance(error, ProcessError) else None
        if code is None:
            cause = str(error or "it closed its output").rstrip(".")
        elif code < 0:
            cause = f"it was killed by signal {-code}"
        else:
            cause = f"it exited with code {code}"
        return " ".join([f"{cause}.", *self._recent_stderr])

    def _on_stderr(self, line: str) -> None:
        _log.info("Claude Code: %s", line[:2000])
        self._recent_stderr.append(line[:300])


@cache
def _log_once(text: str) -> None:
    _log.info("Claude Code's SDK: %s", text)


def _report_unknown_type(record: logging.LogRecord) -> bool:
    if record.args != ("command_lifecycle",):  # This type is expected, and we do not need it.
        _log_once(record.getMessage())
    return False


logging.getLogger("claude_agent_sdk").parent = _log

# The SDK drops a message of a type that it does not know, and says so only at debug level.
_parser_log = logging.getLogger("claude_agent_sdk._internal.message_parser")
_parser_log.setLevel(logging.DEBUG)
_parser_log.addFilter(_report_unknown_type)
