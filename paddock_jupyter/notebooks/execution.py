"""One piece of code in a kernel, from its sending to its end."""

import asyncio
import time
from collections import deque
from contextlib import suppress
from itertools import pairwise

from jupyter_core.utils import ensure_async

from paddock_jupyter.notebooks.channel import PULSE_SECONDS, Channel
from paddock_jupyter.notebooks.outputs import Outputs
from paddock_jupyter.protocol.notebooks import Json

# A kernel drops messages for a reader that lags, and the one that says "idle" may be among them.
_QUIET_SECONDS = 3
# A run is interrupted once it has lost this much output in each of these last stretches of time.
_FLOOD_CHARACTERS = 250_000
_FLOOD_STRETCH_SECONDS = 5
_FLOOD_STRETCHES = 3


class Execution:
    """`trouble` is what ended it other than its own code, in words that follow "It"."""

    def __init__(self, channel: Channel, code: str) -> None:
        self.outputs = Outputs()
        self.count: int | None = None
        self.succeeded = False
        self.trouble = ""
        self._channel = channel
        self._code = code
        self._has_begun = False
        self._is_idle = asyncio.Event()
        self._heard_at = time.monotonic()
        self._is_stopping = False
        self._dropped_by = deque([(time.monotonic(), 0)], maxlen=_FLOOD_STRETCHES + 1)

    def stop(self, why: str) -> None:
        """The kernel is interrupted only while it runs this code, and not someone else's."""
        self.trouble = self.trouble or why
        self._is_stopping = True

    async def run(self, *, is_cell: bool, subshell: str | None = None) -> None:
        """Only a cell enters the kernel's history, and takes a number."""
        content = {
            "code": self._code,
            "silent": False,
            "store_history": is_cell,
            "user_expressions": {},
            "allow_stdin": False,
            # Or a failure here would cancel the cells that the user has queued.
            "stop_on_error": False,
        }
        async with self._channel.request(
            "execute_request", content, hear=self._hear, subshell=subshell
        ) as reply:
            await self._watch(reply, may_interrupt=subshell is None)
            if reply.done():
                await self._drain()
                self._conclude(reply.result())
        if not self.succeeded and (loss := await self._channel.loss()):
            self.trouble = f"did not finish: the kernel {loss}, and its variables are gone"
            error = {"ename": "KernelLost", "evalue": f"The kernel {loss}."}
            self.outputs.take("error", error | {"traceback": [error["evalue"]]}, 0)

    async def _watch(self, reply: asyncio.Future[Json], *, may_interrupt: bool) -> None:
        while not (await asyncio.wait([reply], timeout=PULSE_SECONDS))[0]:
            if await self._channel.loss():
                return
            if self._is_flooding():
                self.stop("was interrupted, since it printed without end. Make it print less")
            is_running = self._has_begun and not self._is_idle.is_set() and not reply.done()
            if self._is_stopping and is_running and may_interrupt:
                may_interrupt = False
                await ensure_async(self._channel.manager.interrupt_kernel())

    async def _drain(self) -> None:
        self._heard_at = time.monotonic()
        while not self._is_idle.is_set() and time.monotonic() - self._heard_at < _QUIET_SECONDS:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._is_idle.wait(), PULSE_SECONDS)

    def _hear(self, kind: str, content: Json, size: int) -> None:
        self._heard_at = time.monotonic()
        if kind == "execute_input":
            self._has_begun, self.count = True, content.get("execution_count")
        elif kind == "status" and content.get("execution_state") == "idle":
            self._is_idle.set()
        else:
            self.outputs.take(kind, content, size)

    def _conclude(self, reply: Json) -> None:
        self.succeeded = reply.get("status") == "ok"
        if self.succeeded:
            self.trouble = ""
        elif reply.get("status") in ("abort", "aborted") and not self._has_begun:
            self.trouble = "did not run, since a cell of the user's failed just before it"
        elif reply.get("ename") == "StdinNotImplementedError":
            self.trouble = "asked for input, which nobody can type here. Put the value in the code"
        # As with `name?` in IPython, which Lab shows as an output.
        for page in reply.get("payload") or []:
            if page.get("source") == "page":
                self.outputs.take("display_data", page, 0)

    def _is_flooding(self) -> bool:
        now, marks = time.monotonic(), self._dropped_by
        if now - marks[-1][0] >= _FLOOD_STRETCH_SECONDS:
            marks.append((now, self.outputs.all_dropped))
        losses = [later - earlier for (_, earlier), (_, later) in pairwise(marks)]
        return len(losses) == _FLOOD_STRETCHES and min(losses) > _FLOOD_CHARACTERS
