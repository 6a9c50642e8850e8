"""The server extension: its settings, its start and its stop."""

import asyncio
import logging
import os
import secrets
from datetime import UTC, datetime
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from jupyter_core.paths import jupyter_data_dir
from jupyter_server.extension.application import ExtensionApp
from traitlets import Bool, Float, Int, Unicode, default

from paddock_jupyter.kernel import server_file
from paddock_jupyter.protocol.errors import PaddockError
from paddock_jupyter.storage.layout import DataFolder
from paddock_jupyter.web.handlers import (
    KernelHandler,
    NotebooksHandler,
    RouteHandler,
    SocketHandler,
    UploadHandler,
)

if TYPE_CHECKING:
    from paddock_jupyter.web.backend import Backend
    from paddock_jupyter.wiring import Paddock, Settings


class PaddockApp(ExtensionApp):
    """Hosts coding-agent chats. Until a chat is needed, it loads next to nothing."""

    name = "paddock_jupyter"

    storage_dir = Unicode(
        config=True,
        help="The folder that holds the chats. By default, `paddock` in Jupyter's data folder.",
    )
    claude_path = Unicode(
        "",
        config=True,
        help="The Claude Code program. By default, the one that comes with claude-agent-sdk.",
    )
    codex_path = Unicode(
        "", config=True, help="The Codex program. By default, the one in the extra `codex`."
    )
    codex_sandbox = Bool(
        True, config=True, help="Whether Codex needs its sandbox. Without it, commands still ask."
    )
    connection_seconds = Float(
        30, min=0, config=True, help="How long an agent's MCP server may take to list its tools."
    )
    speech_model = Unicode(
        "base",
        config=True,
        help="For dictation: a size of Whisper, a repository on Hugging Face, or a folder.",
    )
    allow_dont_ask = Bool(
        True, config=True, help="Whether a chat may be set to run commands without asking."
    )
    generate_titles = Bool(
        True, config=True, help="Whether the cheapest model names each chat after its first turn."
    )
    max_message_bytes = Int(
        1_000_000, min=1, config=True, help="The size of the largest message, in bytes of UTF-8."
    )
    max_idle_engines = Int(
        3, min=0, config=True, help="How many idle engine processes are kept warm."
    )
    idle_engine_seconds = Float(
        600, min=0, config=True, help="How long an idle engine process is kept warm."
    )
    max_checkpoint_files = Int(
        120_000, min=1, config=True, help="A folder with more files than this gets no checkpoints."
    )
    max_checkpoint_bytes = Int(
        2_000_000_000, min=1, config=True, help="Nor does one whose files are larger in all."
    )
    checkpoint_days = Float(30, min=0, config=True, help="How long a turn can be rewound.")
    open_on_load = Bool(
        False, config=True, help="Whether the sidebar's panel opens each time that Lab loads."
    )
    demo = Bool(
        False,
        config=True,
        help="Makes the panel say that the replies are scripted. Set by `jupyter paddock demo`.",
    )

    _opening: "asyncio.Task[Paddock] | None" = None
    _paddock: "Paddock | None" = None

    @default("storage_dir")
    def _default_storage_dir(self) -> str:
        return str(Path(jupyter_data_dir(), "paddock"))

    @default("static_paths")
    def _default_static_paths(self) -> list[str]:
        return [str(Path(__file__).parent / "static")]

    def initialize_settings(self) -> None:
        logging.getLogger(self.name).parent = self.log
        assert self.serverapp is not None
        page_config = self.serverapp.web_app.settings.setdefault("page_config_data", {})
        page_config["paddockOpenOnLoad"] = self.open_on_load
        self._server_file = server_file.announce()
        self._kernel_key = secrets.token_urlsafe(32)

    def initialize_handlers(self) -> None:
        arguments = {"backend": self._backend}
        self.handlers += [
            (r"/paddock/api/panel/socket", SocketHandler, arguments),
            (r"/paddock/api/panel/notebooks", NotebooksHandler, arguments),
            (r"/paddock/api/(kernel/.*)", KernelHandler, {**arguments, "key": self._kernel_key}),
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
        await asyncio.to_thread(server_file.write, self._server_file, server)
        # If a crash may have left something running, end it without waiting for a visitor.
        if await asyncio.to_thread(lambda: self._data_folder().leased_chats()):
            try:
                await self._backend()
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
        paddock: Paddock = await wiring.Paddock.open(await asyncio.to_thread(self._settings))
        self._paddock = paddock
        return paddock

    def _data_folder(self) -> DataFolder:
        return DataFolder(Path(os.path.realpath(Path(self.storage_dir).expanduser())))

    def _settings(self) -> "Settings":
        from paddock_jupyter.git import program
        from paddock_jupyter.projects.checkpoints.scanner import Limits
        from paddock_jupyter.protocol.resources import ServerOptions
        from paddock_jupyter.turns.pool import PoolSettings
        from paddock_jupyter.wiring import Settings

        server = self.serverapp
        assert server is not None

        def report_activity() -> None:
            # Jupyter, and through it a Hub's idle culler, reads every "…_last_activity".
            server.web_app.settings["paddock_last_activity"] = datetime.now(UTC)

        return Settings(
            server=server,
            root=Path(os.path.realpath(server.root_dir)),
            data=self._data_folder(),
            claude_path=self.claude_path,
            codex_path=self.codex_path,
            codex_sandbox=self.codex_sandbox,
            connection_seconds=self.connection_seconds,
            speech_model=self.speech_model,
            generate_titles=self.generate_titles,
            jupyter_token=server.identity_provider.token,
            pool=PoolSettings(
                server_url=server.connection_url,
                max_idle_engines=self.max_idle_engines,
                idle_engine_seconds=self.idle_engine_seconds,
                report_activity=report_activity,
            ),
            checkpoint_limits=Limits(self.max_checkpoint_files, self.max_checkpoint_bytes),
            checkpoint_days=self.checkpoint_days,
            options=ServerOptions(
                has_git=program.is_installed(),
                root=os.path.realpath(server.root_dir),
                demo=self.demo,
                allow_dont_ask=self.allow_dont_ask,
                max_message_bytes=self.max_message_bytes,
            ),
        )
