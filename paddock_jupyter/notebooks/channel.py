"""A connection of our own to one life of a kernel, beside those of the user's browsers."""

import asyncio
import json
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any

from jupyter_client.asynchronous.client import AsyncKernelClient

from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.outputs import MAX_PRINTED_CHARACTERS, MAX_RICH_BYTES
from paddock_jupyter.protocol.notebooks import Json

# Called with each published message's type, content and size.
Hearer = Callable[[str, Json, int], None]

PULSE_SECONDS = 0.2
_SMALL_BYTES = 1 << 20
# A stream's message beyond this is never decoded whole.
_MAX_PRINTED_BYTES = 8 * MAX_PRINTED_CHARACTERS
_LONGEST_ESCAPE = 12

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Request:
    reply: asyncio.Future[Json]
    hear: Hearer | None


class Channel:
    def __init__(self, manager: Any) -> None:
        self.manager = manager
        self.used_at = time.monotonic()
        # The manager makes a new one of these for each start and each shutdown.
        self._life = manager.ready
        self._client = client = AsyncKernelClient()
        client.load_connection_info(manager.get_connection_info())
        self._sockets: dict[str, Any] = {
            "shell": client.connect_shell(),
            "control": client.connect_control(),
            "iopub": client.connect_iopub(),
        }
        self._requests: dict[str, _Request] = {}
        self._is_subscribed = asyncio.Event()
        self._readers = [asyncio.create_task(self._read(name)) for name in self._sockets]

    @property
    def is_in_use(self) -> bool:
        return bool(self._requests)

    async def loss(self) -> str | None:
        """What became of the kernel, if it is no longer the one that this was connected to."""
        if self.manager.ready is not self._life or self.manager.shutting_down:
            return "was restarted or shut down"
        return None if await self.manager.is_alive() else "died, perhaps for want of memory"

    @asynccontextmanager
    async def request(
        self,
        kind: str,
        content: Json,
        *,
        hear: Hearer | None = None,
        socket: str = "shell",
        subshell: str | None = None,
    ) -> AsyncIterator[asyncio.Future[Json]]:
        """Gives the reply to come. `hear` is called until the block is left."""
        message = self._client.session.msg(kind, content)
        if subshell:
            message["header"]["subshell_id"] = subshell
        reply: asyncio.Future[Json] = asyncio.get_running_loop().create_future()
        self._requests[message["msg_id"]] = _Request(reply, hear)
        try:
            await self._sockets[socket].send_multipart(self._client.session.serialize(message))
            yield reply
        finally:
            del self._requests[message["msg_id"]]
            self.used_at = time.monotonic()

    async def wait_until_free(
        self, still_waiting: Callable[[], None], subshell: str | None = None
    ) -> Json:
        """Returns the kernel's account of itself, once all that was sent before has run.

        A request in the kernel's queue cannot be taken back, so code waits here instead.
        `still_waiting` may raise to give up.
        """
        while True:
            async with self.request("kernel_info_request", {}, subshell=subshell) as reply:
                while not (await asyncio.wait([reply], timeout=PULSE_SECONDS))[0]:
                    if loss := await self.loss():
                        raise NotebookError(f"The kernel {loss} before this could run.")
                    still_waiting()
                # Until a first message comes, what the kernel publishes may not reach us.
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._is_subscribed.wait(), PULSE_SECONDS)
                    return reply.result()

    async def control(self, kind: str, content: Json, seconds: float) -> Json:
        """The reply, which is empty if none came in time."""
        async with self.request(kind, content, socket="control") as reply:
            await asyncio.wait([reply], timeout=seconds)
            return reply.result() if reply.done() else {}

    def close(self) -> None:
        for reader in self._readers:
            reader.cancel()
        for socket in self._sockets.values():
            socket.close(linger=0)
        self._client.context.term()

    async def _read(self, name: str) -> None:
        while True:
            frames = await self._sockets[name].recv_multipart(copy=False)
            try:
                await self._dispatch(name, frames)
            except Exception:
                _log.exception("Passed over a kernel's message")
            del frames
            # Receiving does not yield while messages wait, and a cell may print without end.
            await asyncio.sleep(0)

    async def _dispatch(self, socket: str, frames: list[Any]) -> None:
        if socket == "iopub":
            self._is_subscribed.set()
        session = self._client.session
        _, (signature, header, parent, metadata, content, *_) = session.feed_identities(
            frames, copy=False
        )
        request = self._requests.get(json.loads(parent.bytes).get("msg_id"))
        if request is None:
            return
        kind, size = json.loads(header.bytes)["msg_type"], len(content)

        def decode() -> Json:
            if session.sign([header, parent, metadata, content]) != signature.bytes:
                raise ValueError("The message is not signed with the kernel's key")
            return _decoded(kind, content.buffer)

        decoded = decode() if size < _SMALL_BYTES else await asyncio.to_thread(decode)
        if socket != "iopub":
            request.reply.set_result(decoded)
        elif request.hear:
            request.hear(kind, decoded, size)


def _decoded(kind: str, content: memoryview) -> Json:
    """Of printed text that is too long, the beginning. Of any other such message, nothing."""
    limit = _MAX_PRINTED_BYTES if kind == "stream" else MAX_RICH_BYTES
    if len(content) <= limit:
        return dict(json.loads(str(content, "utf-8", "replace")))
    beginning = str(content[:MAX_PRINTED_CHARACTERS], "utf-8", "ignore")
    for end in range(len(beginning), len(beginning) - _LONGEST_ESCAPE, -1):
        with suppress(ValueError):
            return {**json.loads(beginning[:end] + '"}'), "left_out": len(content) - end}
    return {"left_out": len(content)}
