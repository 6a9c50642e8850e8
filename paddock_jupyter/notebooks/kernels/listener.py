"""Hears which code one kernel process runs, whoever sent it, and asks what it ran before."""

import asyncio
import json
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from jupyter_client.asynchronous.client import AsyncKernelClient

from paddock_jupyter.notebooks.kernels.channel import POLL_SECONDS, SESSION_PREFIX, ping_for
from paddock_jupyter.protocol.notebooks import Json

# ipykernel publishes inputs, errors and its status under this topic, and prints, displays and
# widgets under others. ZeroMQ filters in the sender, so a cell that floods sends nothing here.
_IPYKERNEL_TOPIC = b"kernel."
_IPYKERNEL_MODULES = frozenset(["ipykernel", "ipykernel_launcher"])
_GREETINGS = 10
_EMPTY_SILENT_RUN = {
    "code": "",
    "silent": True,
    "store_history": False,
    "user_expressions": {},
    "allow_stdin": False,
    "stop_on_error": False,
}

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Input:
    """Code that has begun to run.

    Throw-away code is published with the count that the next cell will get.
    """

    request_id: str
    code: str
    count: int | None
    is_from_paddock: bool


@dataclass(frozen=True)
class History:
    """The latest execution count, and the code of as many counts as the kernel can tell."""

    last_count: int
    code_by_count: dict[int, str]


class RunListener:
    """`on_error` is called with the id of the request that failed."""

    def __init__(
        self, manager: Any, on_input: Callable[[Input], None], on_error: Callable[[str], None]
    ) -> None:
        self._on_input = on_input
        self._on_error = on_error
        self._client = AsyncKernelClient()
        self._client.load_connection_info(manager.get_connection_info())
        self._shell: Any = self._client.connect_shell()
        self._iopub: Any = self._client.connect_iopub()
        self._iopub.subscribe(_IPYKERNEL_TOPIC)
        self._iopub.unsubscribe(b"")
        self._has_heard = asyncio.Event()
        self._ping = ping_for(manager)
        self._starts_ipykernel = not _IPYKERNEL_MODULES.isdisjoint(manager.kernel_spec.argv)
        self._is_ipython: bool | None = None

    async def listen(self) -> None:
        while True:
            frames = await self._iopub.recv_multipart(copy=False)
            self._has_heard.set()
            try:
                self._take(frames)
            except Exception:
                _log.exception("Passed over a kernel's message")
            del frames
            # Receiving does not yield while messages wait.
            await asyncio.sleep(0)

    async def history(self) -> History:
        """This waits until the kernel is free. Call it while `listen` runs, one call at a time."""
        if self._is_ipython is None:
            await self._greet()
        reply: Json = {"status": "aborted"}
        # When a cell fails, the kernel aborts the requests that wait behind it.
        while reply.get("status") in ("abort", "aborted"):
            reply = await self._ask("execute_request", _EMPTY_SILENT_RUN)
        last_count = int(reply.get("execution_count") or 0)
        # Other kernels may never answer a request for their history.
        return History(last_count, await self._inputs(last_count) if self._is_ipython else {})

    def close(self) -> None:
        self._shell.close(linger=0)
        self._iopub.close(linger=0)
        self._client.context.term()

    async def _greet(self) -> None:
        """Learn what kind of kernel it is, and make sure that the subscription is active."""
        # A kernel is asked for its info only if its command does not tell: see `ping_for`.
        if self._starts_ipykernel:
            await self._ask(*self._ping)
            self._is_ipython = True
        else:
            info = await self._ask("kernel_info_request", {})
            self._is_ipython = info.get("implementation") == "ipython"
        if not (self._is_ipython and await self._hears_kernel()):
            self._iopub.subscribe(b"")
            await self._hears_kernel()

    async def _hears_kernel(self) -> bool:
        """A kernel publishes its status for each request, so ask until some of that arrives."""
        for _ in range(_GREETINGS):
            if self._has_heard.is_set():
                return True
            await self._ask(*self._ping)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._has_heard.wait(), POLL_SECONDS)
        return False

    async def _inputs(self, last_count: int) -> dict[int, str]:
        """IPython numbers this session's inputs by their place in a list.

        It leaves some out of that list, such as a line magic beside the word "paste", and the
        places are then no longer the counts. Its database has the true counts, unless it is off.
        """
        listed = await self._read_history(hist_access_type="range", session=0, start=1)
        if listed and len(listed) != last_count:
            stored = await self._read_history(hist_access_type="tail", n=len(listed))
            listed = stored if list(stored.values()) == list(listed.values()) else {}
        # `%reset in` leaves empty entries.
        return {count: code for count, code in listed.items() if code}

    async def _read_history(self, **selection: object) -> dict[int, str]:
        reply = await self._ask("history_request", {"raw": True, "output": False, **selection})
        return {count: code for _session, count, code in reply.get("history") or []}

    async def _ask(self, kind: str, content: Json) -> Json:
        session = self._client.session
        request = session.msg(kind, content)
        await self._shell.send_multipart(session.serialize(request))
        while True:
            _, frames = session.feed_identities(await self._shell.recv_multipart())
            reply = await asyncio.to_thread(session.deserialize, frames)
            if reply["parent_header"].get("msg_id") == request["msg_id"]:
                return dict(reply["content"])

    def _take(self, frames: list[Any]) -> None:
        session = self._client.session
        _, parts = session.feed_identities(frames, copy=False)
        kind = json.loads(parts[1].bytes)["msg_type"]
        if kind not in ("execute_input", "error"):
            return
        message = session.deserialize(parts, content=kind == "execute_input", copy=False)
        parent, content = message["parent_header"], message["content"]
        request_id = parent.get("msg_id", "")
        if kind == "error":
            self._on_error(request_id)
            return
        is_from_paddock = parent.get("session", "").startswith(SESSION_PREFIX)
        count = content.get("execution_count")
        self._on_input(Input(request_id, content["code"], count, is_from_paddock))
