"""A JSON-RPC client for one `codex app-server` process.

The SDK's own client is not used, because one pending approval would block every other chat.
"""

import asyncio
import itertools
import json
import logging
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self, TypeVar
from uuid import uuid4

from pydantic import ValidationError

from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.engines import processes
from paddock_jupyter.engines.codex import failures, models
from paddock_jupyter.engines.codex.base_models import (
    CodexModel,
    Json,
    RequestParams,
    UnknownVariant,
)
from paddock_jupyter.engines.codex.extra_models import SERVER_REQUESTS, ServerRequest
from paddock_jupyter.engines.interface import EngineError
from paddock_jupyter.protocol.base import Failure, as_sent

Response = TypeVar("Response", bound=CodexModel)

_LINE_BYTES = 256 << 20
_CALL_SECONDS = 120
_EXIT_SECONDS = 1
_INTERNAL_ERROR = -32603
# Codex must release a thread as soon as we unsubscribe, so that any server can resume it at once.
_ARGUMENTS = ("app-server", "-c", "thread_unload_delay_secs=0")

_log = logging.getLogger(__name__)


class ThreadListener(Protocol):
    def on_activity(self) -> None:
        """Called first for every message about the thread, even one that is then passed over."""

    def on_notification(self, notification: models.Notification) -> None: ...

    async def on_request(self, request: ServerRequest) -> CodexModel:
        """Returns the response. It is cancelled if Codex withdraws the request."""

    def on_exit(self, failure: Failure) -> None: ...


class RefusedError(EngineError):
    """Codex answered a call with an error."""


@dataclass(frozen=True)
class _OpenRequest:
    """A request from Codex that we have not answered yet."""

    thread_id: str
    task: asyncio.Task[None]


class AppServer:
    @classmethod
    async def start(cls, program: Path, env: dict[str, str], folder: Path, *more: str) -> Self:
        tag = str(uuid4())
        try:
            process = await asyncio.create_subprocess_exec(
                program,
                *_ARGUMENTS,
                *more,
                stdin=asyncio.subprocess.PIPE,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.PIPE,
                env=env | {processes.TAG_VARIABLE: tag},
                cwd=folder,
                limit=_LINE_BYTES,
            )
        except OSError as error:
            raise EngineError(failures.other(f"Codex did not start: {error}.")) from None
        server = cls(process, tag)
        initialize = models.InitializeParams(
            client_info=models.ClientInfo(name="paddock_jupyter", version="1"),
            capabilities=models.InitializeCapabilities(experimental_api=True),
        )
        try:
            await server.call(initialize)
        except BaseException:
            server._stdout_reader.cancel()
            raise
        server._send({"method": "initialized"})
        return server

    def __init__(self, process: asyncio.subprocess.Process, tag: str) -> None:
        self.listeners: dict[str, ThreadListener] = {}
        # Set once the process has exited.
        self.failure: Failure | None = None
        self._process = process
        self._tag = tag
        self._ids = itertools.count(1)
        self._pending_calls: dict[int, asyncio.Future[Json]] = {}
        self._open_requests: dict[int | str, _OpenRequest] = {}
        self._request_tasks = BackgroundTasks()
        self._recent_errors: deque[str] = deque(maxlen=3)
        self._stderr_reader = asyncio.create_task(self._read_stderr())
        self._stdout_reader = asyncio.create_task(self._read_stdout())

    async def call(self, params: RequestParams) -> None:
        """Send a request and wait until it has succeeded, ignoring its result."""
        await self._round_trip(params)

    async def fetch(self, params: RequestParams, response: type[Response]) -> Response:
        """Send a request and return its result."""
        result = await self._round_trip(params)
        try:
            return response.model_validate(result)
        except ValidationError as error:
            _log.warning("Could not read Codex's answer to %s: %s", params.method, error)
            message = f"Codex's answer could not be read ({params.method})."
            raise EngineError(failures.other(message)) from None

    def cancel_requests(self, thread_id: str) -> None:
        """Stop working on the requests that Codex has sent for this thread."""
        for request in self._open_requests.values():
            if request.thread_id == thread_id:
                request.task.cancel()

    async def end(self) -> None:
        self._stdout_reader.cancel()
        await asyncio.wait([self._stdout_reader])

    async def _round_trip(self, params: RequestParams) -> object:
        if self.failure:
            raise EngineError(self.failure)
        call_id = next(self._ids)
        reply = self._pending_calls[call_id] = asyncio.get_running_loop().create_future()
        self._send({"id": call_id, "method": params.method, "params": params.to_wire()})
        try:
            message = await asyncio.wait_for(reply, _CALL_SECONDS)
        except TimeoutError:
            raise EngineError(failures.other(f"Codex did not answer ({params.method}).")) from None
        finally:
            del self._pending_calls[call_id]
        if "error" in message:
            raise RefusedError(failures.other(f"Codex says: {message['error'].get('message')}"))
        return message["result"]

    def _send(self, message: Json) -> None:
        assert self._process.stdin
        if not self._process.stdin.is_closing():
            line = as_sent(json.dumps(message, ensure_ascii=False)) + "\n"
            self._process.stdin.write(line.encode())

    async def _read_stdout(self) -> None:
        assert self._process.stdout
        try:
            async for line in self._process.stdout:
                try:
                    self._dispatch(json.loads(line))
                except Exception:
                    _log.exception("Passed over a message from Codex")
        finally:
            await self._shut_down()

    def _dispatch(self, message: Json) -> None:
        method = message.get("method")
        params = message.get("params") or {}
        if listener := self.listeners.get(params.get("threadId") or ""):
            listener.on_activity()
        if method is None:
            reply = self._pending_calls.get(message["id"])
            if reply and not reply.done():
                reply.set_result(message)
        elif "id" in message:
            self._on_request(message["id"], method, params)
        elif model := models.NOTIFICATIONS.get(method):
            self._on_notification(model.model_validate(params))
        else:
            _log.debug("Passed over a notification from Codex: %s", method)

    def _on_notification(self, notification: models.Notification) -> None:
        match notification:
            case models.ServerRequestResolvedNotification():
                if request := self._open_requests.get(notification.request_id):
                    request.task.cancel()
            case models.ItemCompletedNotification(item=UnknownVariant() as item):
                _log.debug("Passed over an item from Codex: %s", item.type)
            case models.AccountRateLimitsUpdatedNotification():
                for each in self.listeners.values():
                    each.on_notification(notification)
            case _:
                if listener := self.listeners.get(notification.thread_id or ""):
                    listener.on_notification(notification)

    def _on_request(self, request_id: int | str, method: str, params: Json) -> None:
        thread_id = params.get("threadId", "")
        answering = self._answer(request_id, thread_id, method, params)
        task = self._request_tasks.start(f"Answering Codex's {method}", answering)
        self._open_requests[request_id] = _OpenRequest(thread_id, task)
        task.add_done_callback(lambda _: self._open_requests.pop(request_id))

    async def _answer(
        self, request_id: int | str, thread_id: str, method: str, params: Json
    ) -> None:
        """An unknown or failed request gets an error, which Codex treats as a denial."""
        try:
            request = SERVER_REQUESTS[method].model_validate(params)
            response = await self.listeners[thread_id].on_request(request)
            self._send({"id": request_id, "result": response.to_wire()})
        except Exception as error:
            _log.warning("Refused a request from Codex, %s: %r", method, error)
            refusal = {"code": _INTERNAL_ERROR, "message": "Paddock refused it."}
            self._send({"id": request_id, "error": refusal})

    async def _shut_down(self) -> None:
        """Closing its stdin makes Codex exit and end its commands. Whatever is left is killed."""
        assert self._process.stdin
        self._process.stdin.close()
        exiting = asyncio.create_task(self._process.wait())
        await asyncio.wait([exiting, self._stderr_reader], timeout=_EXIT_SECONDS)
        code = self._process.returncode or 0
        cause = f"it was killed by signal {-code}." if code < 0 else f"it exited with code {code}."
        self.failure = failures.exited(" ".join([cause, *self._recent_errors]))
        for reply in self._pending_calls.values():
            if not reply.done():
                reply.set_exception(EngineError(self.failure))
        self._request_tasks.cancel_nowait()
        for listener in list(self.listeners.values()):
            listener.on_exit(self.failure)
        await asyncio.to_thread(processes.end_tagged, self._tag)
        await exiting

    async def _read_stderr(self) -> None:
        assert self._process.stderr
        async for line in self._process.stderr:
            text = line.decode(errors="replace").strip()
            _log.debug("Codex: %s", text[:2000])
            if text.startswith("Error"):
                self._recent_errors.append(text[:300])
