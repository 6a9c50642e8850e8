"""Runs one piece of code in a kernel, and collects its outputs."""

import asyncio
import time
from collections import deque
from contextlib import suppress
from itertools import pairwise
from uuid import uuid4

from jupyter_core.utils import ensure_async

from paddock_jupyter.notebooks.kernels.channel import (
    POLL_SECONDS,
    Channel,
    finishes_within,
    says_idle,
)
from paddock_jupyter.notebooks.kernels.widget_sync import learn_states, send_captured
from paddock_jupyter.notebooks.outputs.collector import Outputs
from paddock_jupyter.notebooks.outputs.widget_views import WidgetViews
from paddock_jupyter.notebooks.outputs.widgets import COMM_KINDS, Widgets
from paddock_jupyter.protocol.notebooks import Json

# A kernel drops messages for a reader that lags, and the one that says "idle" may be among them.
_QUIET_SECONDS = 3
# A run is interrupted once it has dropped more than _FLOOD_CHARACTERS of output in each of
# _FLOOD_STRETCHES consecutive stretches of time.
_FLOOD_CHARACTERS = 250_000
_FLOOD_STRETCH_SECONDS = 5
_FLOOD_STRETCHES = 3
_EXIT_SECONDS = 10
_EXIT_POLL_SECONDS = 0.05
_ASKED_FOR_INPUT = "asked for input, which nobody can type here. Put the value in the code"


class Execution:
    """One run of some code.

    If something other than the code ended it, `trouble` says what, as a phrase that completes a
    sentence beginning with "It". `metadata` is sent with the request.
    """

    def __init__(self, channel: Channel, code: str, metadata: Json | None = None) -> None:
        self.request_id = uuid4().hex
        self.outputs = Outputs()
        self.count: int | None = None
        self.has_begun = False
        self.succeeded = False
        self.trouble = ""
        # What the reply asks of a front end, by `source`. Lab heeds only the first of each.
        self.payloads: dict[str, Json] = {}
        self.widgets = Widgets()
        self._metadata = metadata
        self._error_name = ""
        self._asked_for_input = False
        self._awaits_input = False
        self._channel = channel
        self._code = code
        self._is_idle = asyncio.Event()
        self._last_message_at = time.monotonic()
        self._is_stopping = False
        self._dropped_samples = deque([(time.monotonic(), 0)], maxlen=_FLOOD_STRETCHES + 1)

    @property
    def size(self) -> int:
        """About how many bytes of outputs are kept."""
        return self.outputs.size + self.widgets.size

    @property
    def was_cut_short(self) -> bool:
        """Whether an interrupt, a Stop or the kernel's end kept the code from finishing."""
        has_other_trouble = self.trouble not in ("", _ASKED_FOR_INPUT)
        return has_other_trouble or self._error_name == "KeyboardInterrupt"

    def visible_outputs(self) -> list[Json]:
        """What a person would see below the cell now, with widgets as ordinary outputs."""
        return WidgetViews(self.widgets, self.outputs.as_list()).outputs

    def take(self, kind: str, content: Json, size: int) -> None:
        """Add a message that the kernel published for this code, during the run or after it."""
        if kind in COMM_KINDS:
            self.widgets.take_comm(kind, content)
        elif not self.widgets.capture(kind, content, size):
            self.outputs.take(kind, content, size)

    def stop(self, why: str) -> None:
        """Ask to stop. The kernel is interrupted only while it runs this code, not other code."""
        self.trouble = self.trouble or why
        self._is_stopping = True

    async def run(self, *, is_cell: bool, subshell: str | None = None) -> None:
        """Run the code.

        Only with `is_cell` does it enter the history and get an execution count.
        """
        content = {
            "code": self._code,
            "silent": False,
            "store_history": is_cell,
            "user_expressions": {},
            "allow_stdin": False,
            # Otherwise a failure here would cancel the cells that the user has queued.
            "stop_on_error": False,
        }
        async with self._channel.request(
            "execute_request",
            content,
            on_message=self._on_message,
            subshell=subshell,
            request_id=self.request_id,
            metadata=self._metadata,
        ) as reply:
            await self._watch(reply, may_interrupt=subshell is None)
            if reply.done():
                await self._drain()
                self._conclude(reply.result())
        if "ask_exit" in self.payloads and not self.payloads["ask_exit"].get("keepkernel"):
            await self._wait_for_exit()
            return
        if reply.done() and subshell is None:
            await self.sync_widgets()
        if not is_cell:
            await self._channel.end_own_request()
        if not self.succeeded and (reason := await self._channel.why_lost()):
            self.trouble = f"did not finish: the kernel {reason}, and its variables are gone"
            error = {"ename": "KernelLost", "evalue": f"The kernel {reason}."}
            self.outputs.take("error", error | {"traceback": [error["evalue"]]}, 0)

    async def sync_widgets(self) -> None:
        await learn_states(self._channel, self.widgets, self.outputs.as_list())
        await send_captured(self._channel, self.widgets)

    async def _wait_for_exit(self) -> None:
        """The kernel ends a moment after its reply, and the next code must not be sent to it."""
        deadline = time.monotonic() + _EXIT_SECONDS
        while time.monotonic() < deadline:
            if await self._channel.why_lost():
                break
            await asyncio.sleep(_EXIT_POLL_SECONDS)
        self.succeeded = False
        self.trouble = "told the kernel to exit, so its variables are gone"

    async def _watch(self, reply: asyncio.Future[Json], *, may_interrupt: bool) -> None:
        while not await finishes_within(reply, POLL_SECONDS):
            if await self._channel.why_lost():
                return
            if self._is_flooding():
                self.stop("was interrupted, since it printed without end. Make it print less")
            is_running = self.has_begun and not self._is_idle.is_set() and not reply.done()
            if self._is_stopping and is_running and may_interrupt:
                may_interrupt = False
                await ensure_async(self._channel.manager.interrupt_kernel())
            elif self._awaits_input:
                # R's kernel notices the interrupt only once it has been answered.
                self._awaits_input = False
                await self._channel.answer_input("")

    async def _drain(self) -> None:
        self._last_message_at = time.monotonic()
        while (
            not self._is_idle.is_set() and time.monotonic() - self._last_message_at < _QUIET_SECONDS
        ):
            with suppress(TimeoutError):
                async with asyncio.timeout(POLL_SECONDS):
                    await self._is_idle.wait()

    def _on_message(self, kind: str, content: Json, size: int) -> None:
        self._last_message_at = time.monotonic()
        if kind == "execute_input":
            self.has_begun, self.count = True, content.get("execution_count")
        elif says_idle(kind, content):
            self._is_idle.set()
        elif kind == "input_request":
            # Some kernels ask although the request forbids it.
            self._asked_for_input = self._awaits_input = True
            self.stop(_ASKED_FOR_INPUT)
        else:
            self.take(kind, content, size)

    def _conclude(self, reply: Json) -> None:
        self.succeeded = reply.get("status") == "ok" and not self._asked_for_input
        self.count = self.count or reply.get("execution_count")
        self._error_name = reply.get("ename", "")
        if self.succeeded:
            self.trouble = ""
            self._take_payloads(reply.get("payload") or [])
        elif self._asked_for_input:
            words = "This cell asked for input, which nobody can type when an agent runs it."
            error = {"ename": "InputNotAvailable", "evalue": words, "traceback": [words]}
            self.outputs.take("error", error, 0)
        elif reply.get("status") in ("abort", "aborted") and not self.has_begun:
            self.trouble = "did not run, since a cell of the user's failed just before it"
        elif reply.get("ename") == "StdinNotImplementedError":
            self.trouble = _ASKED_FOR_INPUT

    def _take_payloads(self, payloads: list[Json]) -> None:
        for payload in payloads:
            self.payloads.setdefault(payload.get("source", ""), payload)
        # IPython answers `name?` with a page, which Lab shows as an output.
        if page := self.payloads.get("page"):
            self.outputs.take("display_data", {"data": page.get("data")}, 0)

    def _is_flooding(self) -> bool:
        now, samples = time.monotonic(), self._dropped_samples
        if now - samples[-1][0] >= _FLOOD_STRETCH_SECONDS:
            areas = [self.outputs, *self.widgets.captured.values()]
            samples.append((now, sum(area.all_dropped for area in areas)))
        losses = [later - earlier for (_, earlier), (_, later) in pairwise(samples)]
        return len(losses) == _FLOOD_STRETCHES and min(losses) > _FLOOD_CHARACTERS
