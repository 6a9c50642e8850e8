"""The Tornado handlers.

This module loads with Jupyter, so it imports little: the routes load at the first request.
"""

import asyncio
import hmac
import json
import re
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from jupyter_core.utils import ensure_async
from jupyter_server.auth.decorator import allow_unauthenticated
from jupyter_server.base.handlers import APIHandler, JupyterHandler
from tornado import web
from tornado.http1connection import HTTP1Connection
from tornado.iostream import StreamClosedError

from paddock_jupyter.kernel.server_file import KEY_HEADER
from paddock_jupyter.protocol.errors import PaddockError, TooLargeError
from paddock_jupyter.web.exchange import Download, EmptyReply, Stream

if TYPE_CHECKING:
    from paddock_jupyter.web.backend import Backend

BackendSource = Callable[[], Awaitable["Backend"]]

_PAYLOAD_BYTES = 65_536
_WEBHOOK_HEADERS = {
    KEY_HEADER: "key",
    "Idempotency-Key": "delivery",
    "X-GitHub-Delivery": "delivery",
}


async def authorise(handler: JupyterHandler) -> None:
    """Require `execute`, even to read, since a chat shows whatever its agent could read."""
    user = handler.current_user
    if not await ensure_async(
        handler.authorizer.is_authorized(handler, user, "execute", "paddock")
    ):
        raise web.HTTPError(403, "You need the permission “execute” on the resource “paddock”.")


def reader_of(handler: JupyterHandler) -> str:
    """Return the name under which the user's read marks are kept.

    Without a real identity, Jupyter makes up a name for each browser. All such users share the
    empty name.
    """
    name: str = handler.current_user.username
    return "" if re.fullmatch("[0-9a-f]{32}", name) else name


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
        await authorise(self)
        await self._serve(path, reader_of(self))

    post = put = patch = delete = get

    async def _serve(self, path: str, reader: str) -> None:
        try:
            await self._reply(await self._backend(), path, reader)
        except PaddockError as error:
            self._refuse(error)

    def on_connection_close(self) -> None:
        # Only a stream is cancelled. A command runs to its end even if its client has gone.
        if self._streaming:
            self._streaming.cancel()

    def _refuse(self, error: PaddockError) -> None:
        self.set_status(error.status)
        self.finish(json.dumps({"message": str(error)}))

    def _body(self) -> bytes:
        return self.request.body

    def _query(self) -> dict[str, str]:
        names = self.request.query_arguments
        return {name: self.get_query_argument(name, strip=False) for name in names}

    async def _reply(self, backend: "Backend", path: str, reader: str) -> None:
        from paddock_jupyter.web import routes

        reply = await routes.dispatch(
            backend, self.request.method or "", path, self._query(), self._body(), reader
        )
        self.set_header("Cache-Control", "no-store")
        if isinstance(reply, str):
            self.finish(reply)
        elif isinstance(reply, EmptyReply):
            self.set_status(reply.status)
            self.finish()
        elif isinstance(reply, Download):
            self._send_file(reply)
        else:
            await self._stream(reply)

    def _send_file(self, file: Download) -> None:
        name = quote(file.name, safe="")
        disposition = "inline" if file.is_page else "attachment"
        policy = "sandbox allow-scripts" if file.is_page else "sandbox; default-src 'none'"
        self.set_header("Content-Disposition", f"{disposition}; filename*=UTF-8''{name}")
        self.set_header("Content-Security-Policy", policy)
        self.set_header("X-Content-Type-Options", "nosniff")
        self.finish(file.content, set_content_type=file.media_type)

    async def _stream(self, reply: Stream) -> None:
        self._streaming = asyncio.current_task()
        self.set_header("Content-Type", "application/x-ndjson")
        self.set_header("X-Accel-Buffering", "no")
        # Otherwise the first line may wait 40 ms for the client to acknowledge the headers.
        if isinstance(self.request.connection, HTTP1Connection):
            self.request.connection.stream.set_nodelay(True)
        try:
            with suppress(StreamClosedError, asyncio.CancelledError):
                await self.flush()
                async for lines in reply:
                    self.write("".join(f"{line.json}\n" for line in lines))
                    await self.flush()
        finally:
            await reply.aclose()


class KernelHandler(RouteHandler):
    """Serves kernels. It accepts only the key from the server's runtime file, not a token."""

    def initialize(self, backend: BackendSource, key: str = "") -> None:
        super().initialize(backend)
        self._key = key

    def check_xsrf_cookie(self) -> None:
        """Skip the XSRF check, since a page of another site cannot know the key."""

    @allow_unauthenticated
    async def get(self, path: str) -> None:
        given = self.request.headers.get(KEY_HEADER, "")
        if not hmac.compare_digest(given.encode(), self._key.encode()):
            raise web.HTTPError(403, "This route is for this server's own kernels.")
        await self._serve(path, reader="")

    post = put = patch = delete = get


@web.stream_request_body
class _LimitedHandler(RouteHandler):
    """Refuses an unauthorised or oversized request before its body has arrived."""

    async def prepare(self) -> None:  # type: ignore[override]
        await super().prepare()
        self._received = bytearray()
        if self.request.method == "OPTIONS":
            return
        await self._admit()
        declared = self.request.headers.get("Content-Length", "")
        await self._refuse_past_limit(int(declared) if declared.isdecimal() else 0)

    async def data_received(self, chunk: bytes) -> None:
        if not self._finished:
            self._received += chunk
            await self._refuse_past_limit(len(self._received))

    def on_connection_close(self) -> None:
        # Tornado's implementation ends the wait for a body that will never be complete.
        web.RequestHandler.on_connection_close(self)

    async def _admit(self) -> None:
        pass

    async def _check_size(self, size: int) -> None:
        raise NotImplementedError

    async def _refuse_past_limit(self, size: int) -> None:
        try:
            await self._check_size(size)
        except PaddockError as error:
            # Tornado closes the connection, since the rest of the body is not read. Tell the client
            # not to reuse it.
            self.set_header("Connection", "close")
            self._refuse(error)

    def _body(self) -> bytes:
        return bytes(self._received)


class UploadHandler(_LimitedHandler):
    async def _admit(self) -> None:
        if self.current_user is None:
            raise web.HTTPError(403)
        await authorise(self)

    async def _check_size(self, size: int) -> None:
        (await self._backend()).attachments.check_size(size)


class WebhookHandler(_LimitedHandler):
    """Serves webhooks.

    It accepts only the routine's key, from any origin. The key may be in the URL, since Jupyter's
    log hides the value of `key=`.
    """

    def check_xsrf_cookie(self) -> None:
        """Skip the XSRF check, since a page of another site cannot know the key."""

    def check_origin(self, origin_to_satisfy_tornado: str = "") -> bool:
        return True

    @allow_unauthenticated
    async def get(self, path: str) -> None:
        await self._serve(path, reader="")

    post = put = patch = delete = get

    async def _check_size(self, size: int) -> None:
        if size > _PAYLOAD_BYTES:
            raise TooLargeError(f"A webhook's payload can be at most {_PAYLOAD_BYTES:,} bytes.")

    def _query(self) -> dict[str, str]:
        headers = self.request.headers
        given = {to: headers[name] for name, to in _WEBHOOK_HEADERS.items() if name in headers}
        return given | super()._query()
