"""One `codex app-server` process, spoken to in lines of JSON-RPC.

The SDK's own client cannot wait for a person without holding up every other chat.
"""

import asyncio
import itertools
import json
import logging
from collections import deque
from pathlib import Path
from typing import Any, Protocol, Self
from uuid import uuid4

from paddock_jupyter.engines import processes
from paddock_jupyter.engines.codex import failures
from paddock_jupyter.engines.seam import EngineError
from paddock_jupyter.protocol.base import Failure, as_sent

Json = dict[str, Any]

_LINE_BYTES = 256 << 20
_CALL_SECONDS = 120
_EXIT_SECONDS = 1
# So that a chat which is let go can be taken up at once, here or by another server.
_ARGUMENTS = ("app-server", "-c", "thread_unload_delay_secs=0")

_log = logging.getLogger(__name__)


class ThreadListener(Protocol):
    def notice(self, method: str, params: Json) -> None: ...

    async def answer(self, method: str, params: Json) -> Json:
        """Cancelled if Codex withdraws the request."""

    def exited(self, failure: Failure) -> None: ...


class RefusedError(EngineError):
    """Codex answered a call with an error."""


class AppServer:
    @classmethod
    async def start(cls, program: Path, env: dict[str, str], folder: Path) -> Self:
        tag, pipe = str(uuid4()), asyncio.subprocess.PIPE
        try:
            process = await asyncio.create_subprocess_exec(
                program,
                *_ARGUMENTS,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                env=env | {processes.TAG_VARIABLE: tag},
                cwd=folder,
                limit=_LINE_BYTES,
            )
        except OSError as error:
            raise EngineError(failures.other(f"Codex did not start: {error}.")) from None
        server = cls(process, tag)
        try:
            client = {"name": "paddock_jupyter", "version": "1"}
            await server.call(
                "initialize", clientInfo=client, capabilities={"experimentalApi": True}
            )
        except BaseException:
            server._reading.cancel()
            raise
        server._send({"method": "initialized"})
        return server

    def __init__(self, process: asyncio.subprocess.Process, tag: str) -> None:
        self.threads: dict[str, ThreadListener] = {}
        self.failure: Failure | None = None
        self._process = process
        self._tag = tag
        self._ids = itertools.count(1)
        self._calls: dict[int, asyncio.Future[Json]] = {}
        self._answers: dict[object, tuple[str, asyncio.Task[None]]] = {}
        self._last_words: deque[str] = deque(maxlen=3)
        self._logging = asyncio.create_task(self._log_errors())
        self._reading = asyncio.create_task(self._read())

    async def call(self, method: str, **params: object) -> Json:
        if self.failure:
            raise EngineError(self.failure)
        number = next(self._ids)
        reply = self._calls[number] = asyncio.get_running_loop().create_future()
        self._send({"id": number, "method": method, "params": params})
        try:
            message = await asyncio.wait_for(reply, _CALL_SECONDS)
        except TimeoutError:
            raise EngineError(failures.other(f"Codex did not answer ({method}).")) from None
        finally:
            del self._calls[number]
        if "error" in message:
            raise RefusedError(failures.other(f"Codex says: {message['error'].get('message')}"))
        return dict(message["result"])

    def withdraw_requests(self, thread_id: str) -> None:
        for asker, task in self._answers.values():
            if asker == thread_id:
                task.cancel()

    async def end(self) -> None:
        self._reading.cancel()
        await asyncio.wait([self._reading])

    def _send(self, message: Json) -> None:
        assert self._process.stdin
        if not self._process.stdin.is_closing():
            self._process.stdin.write(
                as_sent(json.dumps(message, ensure_ascii=False)).encode() + b"\n"
            )

    async def _read(self) -> None:
        assert self._process.stdout
        try:
            async for line in self._process.stdout:
                try:
                    self._dispatch(json.loads(line))
                except Exception:
                    _log.exception("Passed over a message from Codex")
        finally:
            await self._wind_up()

    def _dispatch(self, message: Json) -> None:
        method, params = message.get("method"), message.get("params") or {}
        thread_id = params.get("threadId", "")
        if method is None:
            if (reply := self._calls.get(message["id"])) and not reply.done():
                reply.set_result(message)
        elif "id" in message:
            task = asyncio.create_task(self._answer(message["id"], method, params))
            self._answers[message["id"]] = (thread_id, task)
            task.add_done_callback(lambda _: self._answers.pop(message["id"]))
        elif method == "serverRequest/resolved" and params["requestId"] in self._answers:
            self._answers[params["requestId"]][1].cancel()
        elif listener := self.threads.get(thread_id):
            listener.notice(method, params)

    async def _answer(self, number: object, method: str, params: Json) -> None:
        """Codex takes an error for a denial."""
        try:
            result = await self.threads[params["threadId"]].answer(method, params)
            self._send({"id": number, "result": result})
        except Exception as error:
            _log.warning("Refused a request from Codex, %s: %r", method, error)
            self._send({"id": number, "error": {"code": -32603, "message": "Paddock refused it."}})

    async def _wind_up(self) -> None:
        """Without its input it leaves, and takes its commands along."""
        assert self._process.stdin
        self._process.stdin.close()
        leaving = asyncio.create_task(self._process.wait())
        await asyncio.wait([leaving, self._logging], timeout=_EXIT_SECONDS)
        code = self._process.returncode or 0
        cause = f"it was killed by signal {-code}." if code < 0 else f"it exited with code {code}."
        self.failure = failures.exited(" ".join([cause, *self._last_words]))
        for reply in self._calls.values():
            if not reply.done():
                reply.set_exception(EngineError(self.failure))
        for _, task in self._answers.values():
            task.cancel()
        for listener in list(self.threads.values()):
            listener.exited(self.failure)
        await asyncio.to_thread(processes.end_tagged, self._tag)
        await leaving

    async def _log_errors(self) -> None:
        assert self._process.stderr
        async for line in self._process.stderr:
            text = line.decode(errors="replace").strip()
            _log.debug("Codex: %s", text[:2000])
            if text.startswith("Error"):
                self._last_words.append(text[:300])
