"""The server extension: its routes, its start and its stop."""

import asyncio
import logging
import secrets
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jupyter_server.extension.application import ExtensionApp
from traitlets import default

from paddock_jupyter.kernel import server_file
from paddock_jupyter.protocol.errors import PaddockError
from paddock_jupyter.settings import PaddockSettings, data_folder
from paddock_jupyter.web.handlers import (
    KernelHandler,
    RouteHandler,
    UploadHandler,
    WebhookHandler,
)
from paddock_jupyter.web.sockets import NotebooksHandler, SocketHandler

if TYPE_CHECKING:
    from paddock_jupyter.web.backend import Backend
    from paddock_jupyter.wiring import Paddock


class PaddockApp(ExtensionApp, PaddockSettings):
    """Hosts coding-agent chats. Until a chat is needed, it loads next to nothing."""

    name = "paddock_jupyter"

    _opening: "asyncio.Task[Paddock] | None" = None
    _paddock: "Paddock | None" = None

    @default("static_paths")
    def _default_static_paths(self) -> list[str]:
        return [str(Path(__file__).parent / "static")]

    def initialize_settings(self) -> None:
        logging.getLogger(self.name).parent = self.log
        assert self.serverapp is not None
        page_config = self.serverapp.web_app.settings.setdefault("page_config_data", {})
        page_config["paddockOpenOnLoad"] = self.open_on_load
        page_config["paddockEditHere"] = self.edit_here
        page_config["paddockInlineCompletion"] = self.inline_completion
        self._server_file = server_file.announce()
        self._kernel_key = secrets.token_urlsafe(32)

    def initialize_handlers(self) -> None:
        arguments = {"backend": self._backend}
        self.handlers += [
            (r"/paddock/api/panel/socket", SocketHandler, arguments),
            (r"/paddock/api/panel/notebooks", NotebooksHandler, arguments),
            (r"/paddock/api/(kernel/.*)", KernelHandler, {**arguments, "key": self._kernel_key}),
            (r"/paddock/api/(hooks/.*)", WebhookHandler, arguments),
            (r"/paddock/api/(attachments)", UploadHandler, arguments),
            (r"/paddock/api/(.*)", RouteHandler, arguments),
        ]

    def current_activity(self) -> bool:
        return self._paddock is not None and self._paddock.pool.is_working

    async def stop_extension(self) -> None:
        self._server_file.unlink(missing_ok=True)
        if self._opening:
            await asyncio.wait([self._opening])
        if self._paddock:
            await self._paddock.close()

    async def _start_jupyter_server_extension(self, serverapp: Any) -> None:
        socket = str(Path.cwd() / serverapp.sock) if serverapp.sock else ""
        url = f"http://localhost{serverapp.base_url}" if socket else serverapp.connection_url
        server = server_file.Server(url, socket, self._kernel_key)
        try:
            await asyncio.to_thread(server_file.write, self._server_file, server)
        except OSError as error:
            self.log.error("Kernels will not reach Paddock: %s", error)
        schema_id = serverapp.contents_manager.event_schema_id
        serverapp.event_logger.add_listener(schema_id=schema_id, listener=self._open_for_rename)
        if await asyncio.to_thread(lambda: data_folder(self).has_startup_work()):
            try:
                await self._backend()
            except PaddockError as error:
                self.log.error("%s", error)

    async def _open_for_rename(self, logger: Any, schema_id: str, data: dict[str, str]) -> None:
        """A renamed folder may be a project's. Once Paddock is open, it hears of renames itself."""
        if data["action"] != "rename" or self._opening is not None:
            return
        assert self.serverapp is not None
        old, new = data["source_path"].strip("/"), data["path"].strip("/")
        folder, database = Path(self.serverapp.root_dir, new), data_folder(self).database
        if await asyncio.to_thread(lambda: folder.is_dir() and database.exists()):
            try:
                await (await self._backend()).notebooks.follow_rename(old, new)
            except PaddockError as error:
                self.log.error("%s", error)

    async def _backend(self) -> "Backend":
        if self._paddock is None:
            # After a failure the next request tries again, since the cause may have been mended.
            if self._opening is None or self._opening.done():
                self._opening = asyncio.create_task(self._open())
            return (await asyncio.shield(self._opening)).backend
        return self._paddock.backend

    async def _open(self) -> "Paddock":
        wiring = await asyncio.to_thread(import_module, "paddock_jupyter.wiring")
        paddock: Paddock = await wiring.Paddock.open(self, self.serverapp)
        self._paddock = paddock
        return paddock
