"""The two Tornado handlers.

This module loads with Jupyter, so it imports little: the routes load at the first request.
"""

import asyncio
import json
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from jupyter_core.utils import ensure_async
from jupyter_server.auth.decorator import ws_authenticated
from jupyter_server.base.handlers import APIHandler, JupyterHandler
from jupyter_server.base.websocket import WebSocketMixin
from tornado import web
from tornado.iostream import StreamClosedError
from tornado.websocket import WebSocketClosedError, WebSocketHandler

from paddock_jupyter.protocol.errors import PaddockError

if TYPE_CHECKING:
    from paddock_jupyter.web.backend import Backend

BackendSource = Callable[[], Awaitable["Backend"]]


async def _authorise(handler: JupyterHandler) -> None:
    """Reading needs `execute` too: a chat shows whatever its agent could read."""
    user = handler.current_user
    if not await ensure_async(
        handler.authorizer.is_authorized(handler, user, "execute", "paddock")
    ):
        raise web.HTTPError(403, "You need the permission “execute” on the resource “paddock”.")


class RouteHandler(APIHandler):
    def initialize(self, backend: BackendSource) -> None:
        self._backend = backend
        self._streaming: asyncio.Task[Any] | None = None

    def check_origin(self, origin_to_satisfy_tornado: str = "") -> bool:
        # Jupyter's own answer is a bare 404, which would leave an operator guessing.
        if not super().check_origin(origin_to_satisfy_tornado):
            raise web.HTTPError(403, "This server takes no requests from that page's origin.")
        return True

    @web.authenticated
    async def get(self, path: str) -> None:
        await _authorise(self)
        try:
            backend = await self._backend()
            await self._reply(backend, path)
        except PaddockError as error:
            self.set_status(error.status)
            self.finish(json.dumps({"message": str(error)}))

    post = put = patch = delete = get

    def on_connection_close(self) -> None:
        # Only a stream is given up. A command runs to its end though nobody waits for it.
        if self._streaming:
            self._streaming.cancel()

    async def _reply(self, backend: "Backend", path: str) -> None:
        from paddock_jupyter.web import routes

        query = {
            name: self.get_query_argument(name, strip=False)
            for name in self.request.query_arguments
        }
        reply = await routes.dispatch(
            backend, self.request.method or "", path, query, self.request.body
        )
        self.set_header("Cache-Control", "no-store")
        if isinstance(reply, str):
            self.finish(reply)
            return
        self._streaming = asyncio.current_task()
        self.set_header("Content-Type", "application/x-ndjson")
        self.set_header("X-Accel-Buffering", "no")
        try:
            with suppress(StreamClosedError, asyncio.CancelledError):
                await self.flush()
                async for lines in reply:
                    self.write("".join(f"{line.json}\n" for line in lines))
                    await self.flush()
        finally:
            await reply.aclose()


class SocketHandler(WebSocketMixin, WebSocketHandler, JupyterHandler):
    def initialize(self, backend: BackendSource) -> None:
        self._backend = backend
        self._received: asyncio.Queue[str | bytes] = asyncio.Queue()
        self._serving: asyncio.Task[None] | None = None

    @ws_authenticated
    async def get(self, *args: Any, **kwargs: Any) -> None:
        await _authorise(self)
        await super().get(*args, **kwargs)

    def open(self, *args: str, **kwargs: str) -> None:
        super().open(*args, **kwargs)
        self.set_nodelay(True)
        self._serving = asyncio.create_task(self._serve())

    def on_message(self, message: str | bytes) -> None:
        self._received.put_nowait(message)

    def on_close(self) -> None:
        if self._serving:
            self._serving.cancel()

    async def _serve(self) -> None:
        try:
            with suppress(WebSocketClosedError):
                await self._subscribe()
        finally:
            self.close()

    async def _subscribe(self) -> None:
        try:
            backend = await self._backend()
            from paddock_jupyter.web.subscriber import Subscriber

            await Subscriber(backend, self.write_message).serve(self._received)
        except PaddockError as error:
            await self.write_message(json.dumps({"type": "refused", "message": str(error)}))
