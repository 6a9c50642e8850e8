"""What the settings mean for the server's parts. Everything here may block."""

import glob
import os
from pathlib import Path

from jupyter_core.paths import jupyter_config_dir, jupyter_data_dir, jupyter_runtime_dir
from jupyter_server.serverapp import ServerApp

from paddock_jupyter.access.budgets import BudgetSettings
from paddock_jupyter.assist.service import AssistSettings
from paddock_jupyter.checkpoints.coverage import Exclusions
from paddock_jupyter.engines.claude.model_server import ModelServer
from paddock_jupyter.engines.interface import Engine
from paddock_jupyter.git import program
from paddock_jupyter.protocol.base import EngineName, TurnLimits
from paddock_jupyter.protocol.resources import ServerOptions
from paddock_jupyter.settings import PaddockSettings, data_folder
from paddock_jupyter.snapshots.live_kernel import SnapshotLimits

_LIVE_IN_HOME = (
    *(".ipython", ".claude", ".codex", ".cache"),
    *(".local/share/claude", ".local/state/claude", "Library/Caches"),
)
_LIVE_FOLDER_VARIABLES = (
    *("IPYTHONDIR", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CACHE_HOME"),
    *("JUPYTERLAB_SETTINGS_DIR", "JUPYTERLAB_WORKSPACES_DIR"),
)
# The database of real-time collaboration, and the language servers' copies of open notebooks.
_LIVE_BESIDE_NOTEBOOKS = (".jupyter_ystore.db*", ".virtual_documents")


def default_models(settings: PaddockSettings) -> dict[str, str]:
    defaults: dict[str, str] = dict(settings.default_models)
    for engine, allowed in settings.allowed_models.items():
        if defaults.get(engine) not in allowed:
            defaults[engine] = allowed[0]
    return defaults


def server_options(settings: PaddockSettings, root: str) -> ServerOptions:
    return ServerOptions.model_validate(
        {
            "has_git": program.is_installed(),
            "root": os.path.realpath(root),
            "demo": settings.demo,
            "engines": settings.allowed_engines,
            "access": settings.allowed_access,
            "models": settings.allowed_models,
            "default_models": default_models(settings),
            "allow_dont_ask": settings.allow_dont_ask,
            "unattended": budgets(settings).unattended,
            "lock_budgets": settings.lock_budgets,
            "sweep": settings.sweep,
            "self_management": settings.self_management,
            "max_message_bytes": settings.max_message_bytes,
        }
    )


def snapshot_limits(settings: PaddockSettings) -> SnapshotLimits | None:
    if not settings.kernel_snapshots:
        return None
    # The store must have room for the snapshots before and after a turn, and for some files.
    max_bytes = min(settings.max_snapshot_bytes, int(settings.checkpoint_store_bytes * 0.4))
    return SnapshotLimits(max_bytes, settings.snapshot_seconds)


def budgets(settings: PaddockSettings) -> BudgetSettings:
    return BudgetSettings(
        chat_input_tokens=settings.chat_input_tokens,
        daily_cost_usd=settings.daily_cost_usd,
        daily_tokens=settings.daily_tokens,
        attended=TurnLimits(seconds=settings.turn_seconds, output_bytes=settings.turn_output_bytes),
        unattended=TurnLimits(
            seconds=settings.unattended_seconds, output_bytes=settings.unattended_output_bytes
        ),
    )


def assist(settings: PaddockSettings) -> AssistSettings:
    return AssistSettings(
        edit_here=settings.edit_here,
        inline_completion=settings.inline_completion,
        silence_seconds=settings.cell_help_seconds,
        idle_seconds=settings.idle_engine_seconds,
    )


def make_engine(name: EngineName, settings: PaddockSettings, jupyter_token: str) -> Engine:
    memory = data_folder(settings).memory / name
    # Each engine is imported here, on its own thread, so that browsing chats does not wait for it.
    if name == "codex":
        from paddock_jupyter.engines.codex.engine import CodexEngine

        return CodexEngine(
            settings.codex_path, memory, jupyter_token, sandbox=settings.codex_sandbox
        )
    from paddock_jupyter.engines.claude.engine import ClaudeEngine

    return ClaudeEngine(settings.claude_path, memory, jupyter_token, _model_server(settings))


def _model_server(settings: PaddockSettings) -> ModelServer | None:
    if not settings.model_server_url:
        return None
    return ModelServer(
        url=settings.model_server_url,
        models=tuple(settings.model_server_models),
        small_model=settings.model_server_small_model,
        context_window=settings.model_server_context_window,
    )


def exclusions(settings: PaddockSettings, server: ServerApp) -> Exclusions:
    return Exclusions(private=_private_paths(settings), live=_live_paths(settings, server))


def _private_paths(settings: PaddockSettings) -> list[Path]:
    """Jupyter's runtime and config folders hold its token and the kernels' keys."""
    paths = [data_folder(settings).root, Path(jupyter_runtime_dir()), Path(jupyter_config_dir())]
    paths += [
        Path.home() / name for name in (".ssh", ".aws", ".codex", ".config/gcloud", ".config/gh")
    ]
    return [Path(os.path.realpath(path)) for path in paths]


def _live_paths(settings: PaddockSettings, server: ServerApp) -> list[Path]:
    """Where Paddock, Jupyter, IPython and the engines keep their state while they run."""
    home = Path.home()
    folders: list[Path | str] = [
        data_folder(settings).root,
        jupyter_data_dir(),
        jupyter_runtime_dir(),
    ]
    folders += [jupyter_config_dir(), *(home / name for name in _LIVE_IN_HOME)]
    folders += filter(None, map(os.environ.get, _LIVE_FOLDER_VARIABLES))
    paths = []
    for folder in folders:
        given = Path(folder).expanduser()
        # If it is a link, both the link and its target must stay as they are.
        paths += [given.resolve(), given.parent.resolve() / given.name]
    files = [home / ".claude.json"]
    # The notary itself is not asked, because it would open its database on this thread.
    if signatures := dict(server.config.get("NotebookNotary", {})).get("db_file"):
        files.append(Path(signatures))
    for file in files:
        # The pattern also matches SQLite's journal, and the backups of `.claude.json`.
        paths.append(file.parent.resolve() / f"{glob.escape(file.name)}*")
    for folder in (Path(server.root_dir), Path.cwd()):
        paths += [folder.resolve() / name for name in _LIVE_BESIDE_NOTEBOOKS]
    return paths
