"""Paddock's own connection to one kernel process, beside those of the user's browsers."""

import asyncio
import json
import logging
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import zmq
from jupyter_client.asynchronous.client import AsyncKernelClient

from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.outputs.collector import MAX_PRINTED_CHARACTERS, MAX_RICH_BYTES
from paddock_jupyter.protocol.notebooks import Json

# Called with a message's type, content and size. Binary parts are in the content's `buffers`.
MessageHandler = Callable[[str, Json, int], None]

POLL_SECONDS = 0.2
# The session of every request from a channel begins with this.
SESSION_PREFIX = "paddock-"
_STDIN_MILLISECONDS = 1000
_SMALL_BYTES = 1 << 20
# A stream message larger than this is never decoded whole.
_MAX_PRINTED_BYTES = 8 * MAX_PRINTED_CHARACTERS
_LONGEST_ESCAPE = 12

_log = logging.getLogger(__name__)


class Parent(NamedTuple):
    """The request that a message belongs to. `is_ours` says that this channel sent it."""

    request_id: str
    kind: str
    is_ours: bool


@dataclass(frozen=True)
class _Request:
    reply: asyncio.Future[Json]
    on_message: MessageHandler | None


class Channel:
    def __init__(self, manager: Any) -> None:
        self.manager = manager
        self.used_at = time.monotonic()
        # Asked about each published message that no waiting request listens to.
        self.find_handler: Callable[[Parent, str], MessageHandler | None] | None = None
        # The manager replaces `ready` at each start and shutdown, so it identifies the process.
        self._ready_at_connect = manager.ready
        self._has_died = False
        manager.add_restart_callback(self._on_automatic_restart)
        self._client = client = AsyncKernelClient()
        client.load_connection_info(manager.get_connection_info())
        client.session.session = SESSION_PREFIX + client.session.session
        # A kernel sends its requests for input to the identity of the shell socket.
        identity = client.session.bsession
        self._sockets: dict[str, Any] = {
            "shell": client.connect_shell(identity=identity),
            "control": client.connect_control(),
            "iopub": client.connect_iopub(),
        }
        # With this option, a socket can be written to only once it is connected.
        client.context.setsockopt(zmq.IMMEDIATE, 1)
        self._sockets["stdin"] = client.connect_stdin(identity=identity)
        self._has_waited_for_stdin = False
        self._input_request: Json = {}
        self._requests: dict[str, _Request] = {}
        self._is_subscribed = asyncio.Event()
        self._readers = BackgroundTasks()
        for name in self._sockets:
            self._readers.start(f"Reading a kernel's {name} socket", self._read(name))

    @property
    def is_in_use(self) -> bool:
        return bool(self._requests)

    @property
    def is_outdated(self) -> bool:
        """Whether the kernel has been restarted or shut down since this channel connected."""
        return self.manager.ready is not self._ready_at_connect or self.manager.shutting_down

    async def why_lost(self) -> str | None:
        """Say what became of the kernel, or return None if it is still the same process."""
        if self.is_outdated and not self._has_died:
            return "was restarted or shut down"
        if self._has_died or not await self.manager.is_alive():
            return "died, perhaps for want of memory"
        return None

    @asynccontextmanager
    async def request(
        self,
        kind: str,
        content: Json,
        *,
        on_message: MessageHandler | None = None,
        socket: str = "shell",
        subshell: str | None = None,
        request_id: str | None = None,
        metadata: Json | None = None,
    ) -> AsyncIterator[asyncio.Future[Json]]:
        """Send a request, and yield the future of its reply.

        Until the block ends, `on_message` gets each message that the kernel publishes for the
        request, and each of its requests for input.
        """
        message = self._client.session.msg(kind, content, metadata=metadata)
        if request_id:
            message["msg_id"] = message["header"]["msg_id"] = request_id
        if subshell:
            message["header"]["subshell_id"] = subshell
        reply: asyncio.Future[Json] = asyncio.get_running_loop().create_future()
        self._requests[message["msg_id"]] = _Request(reply, on_message)
        try:
            await self._sockets[socket].send_multipart(self._client.session.serialize(message))
            yield reply
        finally:
            del self._requests[message["msg_id"]]
            self.used_at = time.monotonic()

    async def send(self, kind: str, content: Json) -> None:
        """Send a message on the shell socket, without waiting for the kernel to handle it."""
        async with self.request(kind, content):
            pass

    async def answer_input(self, text: str) -> None:
        """Answer the kernel's latest request for input."""
        session = self._client.session
        message = session.msg("input_reply", {"value": text}, parent=self._input_request)
        with suppress(zmq.Again):
            await self._sockets["stdin"].send_multipart(session.serialize(message), zmq.DONTWAIT)

    async def end_own_request(self) -> None:
        """Call this after running code that is no cell.

        ipykernel credits a thread's output to the newest request. If that stayed this code's, what
        a cell's thread prints from now on would be lost.
        """
        await self.send(*ping_for(self.manager))

    async def wait_until_free(
        self, still_waiting: Callable[[], None], subshell: str | None = None
    ) -> None:
        """Wait until the kernel has run all that was sent before.

        A request in the kernel's queue cannot be taken back, so code waits here instead.
        `still_waiting` is called at each poll, and may raise to give up.
        """
        await self._ask_when_free(*ping_for(self.manager), still_waiting, subshell)

    async def kernel_info(self, still_waiting: Callable[[], None]) -> Json:
        """As `wait_until_free`. See `ping_for` for why a user's kernel is best not asked this."""
        return await self._ask_when_free("kernel_info_request", {}, still_waiting, None)

    async def _ask_when_free(
        self, kind: str, content: Json, still_waiting: Callable[[], None], subshell: str | None
    ) -> Json:
        while True:
            async with self.request(kind, content, subshell=subshell) as reply:
                while not await finishes_within(reply, POLL_SECONDS):
                    if reason := await self.why_lost():
                        raise NotebookError(f"The kernel {reason} before this could run.")
                    still_waiting()
                # Until a first iopub message arrives, the subscription may not be active, and the
                # code's output could be lost.
                with suppress(TimeoutError):
                    async with asyncio.timeout(POLL_SECONDS):
                        await self._is_subscribed.wait()
                    await self._wait_for_stdin()
                    return reply.result()

    async def control(self, kind: str, content: Json, seconds: float) -> Json:
        """Send a control request and return its reply, which is empty if none came in time."""
        async with self.request(kind, content, socket="control") as reply:
            await asyncio.wait([reply], timeout=seconds)
            return reply.result() if reply.done() else {}

    def close(self) -> None:
        self.manager.remove_restart_callback(self._on_automatic_restart)
        self._readers.cancel_nowait()
        for socket in self._sockets.values():
            socket.close(linger=0)
        self._client.context.term()

    def _on_automatic_restart(self) -> None:
        """Jupyter restarts a kernel that has died, and may notice the death before we do."""
        self._has_died = True

    async def _wait_for_stdin(self) -> None:
        """A kernel that asks for input before the socket is connected would wait for ever."""
        if not self._has_waited_for_stdin:
            await self._sockets["stdin"].poll(_STDIN_MILLISECONDS, zmq.POLLOUT)
            self._has_waited_for_stdin = True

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
        _, (signature, header, parent, metadata, content, *buffers) = session.feed_identities(
            frames, copy=False
        )
        own_header, parent_header = json.loads(header.bytes), json.loads(parent.bytes) or {}
        kind, size = own_header["msg_type"], len(content)
        request = self._requests.get(parent_header.get("msg_id", ""))
        handler = request.on_message if request else None
        if socket == "iopub" and handler is None:
            handler = self._other_handler(parent_header, kind)
        if request is None and handler is None:
            return

        def decode() -> Json:
            if session.sign([header, parent, metadata, content]) != signature.bytes:
                raise ValueError("The message is not signed with the kernel's key")
            return _decoded(kind, content.buffer)

        decoded = decode() if size < _SMALL_BYTES else await asyncio.to_thread(decode)
        if buffers:
            decoded["buffers"] = [frame.buffer for frame in buffers]
        if socket == "stdin":
            self._input_request = own_header
        if request and socket in ("shell", "control"):
            request.reply.set_result(decoded)
        elif handler:
            handler(kind, decoded, size)

    def _other_handler(self, header: Json, kind: str) -> MessageHandler | None:
        if self.find_handler is None:
            return None
        is_ours = header.get("session") == self._client.session.session
        parent = Parent(header.get("msg_id", ""), header.get("msg_type", ""), is_ours)
        return self.find_handler(parent, kind)


def ping_for(manager: Any) -> tuple[str, Json]:
    """The type and content of a request that the kernel answers, and that changes nothing.

    IPython picks a tip for each `kernel_info_request` with the user's own random generator. So
    asking that between two cells would change the results of seeded code.
    """
    if manager.kernel_spec.language.lower() == "python":
        return "comm_info_request", {"target_name": "paddock-ping"}
    return "kernel_info_request", {}


async def finishes_within(future: asyncio.Future[Any], seconds: float) -> bool:
    """Wait for the future, without cancelling it if the time runs out."""
    done, _ = await asyncio.wait([future], timeout=seconds)
    return bool(done)


def says_idle(kind: str, content: Json) -> bool:
    return kind == "status" and content.get("execution_state") == "idle"


def _decoded(kind: str, content: memoryview) -> Json:
    """Decode a message's content.

    Of printed text that is too long, only the beginning is kept, and of any other message that is
    too long, nothing. `left_out` then says how much was dropped.
    """
    limit = _MAX_PRINTED_BYTES if kind == "stream" else MAX_RICH_BYTES
    if len(content) <= limit:
        return dict(json.loads(str(content, "utf-8", "replace")))
    beginning = str(content[:MAX_PRINTED_CHARACTERS], "utf-8", "ignore")
    for end in range(len(beginning), len(beginning) - _LONGEST_ESCAPE, -1):
        with suppress(ValueError):
            return {**json.loads(beginning[:end] + '"}'), "left_out": len(content) - end}
    return {"left_out": len(content)}
