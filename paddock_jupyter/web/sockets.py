"""The handlers of the two WebSockets. This module loads with Jupyter, so it imports little."""

import asyncio
import json
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from jupyter_server.auth.decorator import ws_authenticated
from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.base.websocket import WebSocketMixin
from tornado.websocket import WebSocketClosedError, WebSocketHandler

from paddock_jupyter.protocol.errors import PaddockError
from paddock_jupyter.web.handlers import BackendSource, authorise, reader_of

if TYPE_CHECKING:
    from paddock_jupyter.web.backend import Backend

_NOTEBOOK_BYTES = 256 << 20


class SocketHandler(WebSocketMixin, WebSocketHandler, JupyterHandler):
    def initialize(self, backend: BackendSource) -> None:
        self._backend = backend
        self._received: asyncio.Queue[str | bytes] = asyncio.Queue()
        self._serving: asyncio.Task[None] | None = None

    @ws_authenticated
    async def get(self, *args: Any, **kwargs: Any) -> None:
        await authorise(self)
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
                try:
                    await self._run_protocol(await self._backend())
                except PaddockError as error:
                    await self.write_message(json.dumps({"type": "refused", "message": str(error)}))
        finally:
            self.close()

    async def _run_protocol(self, backend: "Backend") -> None:
        from paddock_jupyter.web.subscriber import Subscriber

        await Subscriber(backend, reader_of(self), self.write_message).serve(self._received)


class NotebooksHandler(SocketHandler):
    @property
    def max_message_size(self) -> int:
        return _NOTEBOOK_BYTES

    async def _run_protocol(self, backend: "Backend") -> None:
        from paddock_jupyter.web.tab_link import TabLink

        await TabLink(backend, self.write_message).serve(self._received)
