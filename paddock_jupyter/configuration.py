"""What the settings mean for the server's parts. Everything here may block."""

import os
from pathlib import Path

from jupyter_core.paths import jupyter_config_dir, jupyter_runtime_dir

from paddock_jupyter.engines.codex.engine import CodexEngine
from paddock_jupyter.engines.seam import Engine
from paddock_jupyter.git import program
from paddock_jupyter.protocol.base import EngineName, TurnLimits
from paddock_jupyter.protocol.resources import ServerOptions
from paddock_jupyter.settings import PaddockSettings, data_folder
from paddock_jupyter.turns.budgets import BudgetSettings


def server_options(settings: PaddockSettings, root: str) -> ServerOptions:
    defaults = dict(settings.default_models)
    for engine, allowed in settings.allowed_models.items():
        if defaults.get(engine) not in allowed:
            defaults[engine] = allowed[0]
    return ServerOptions.model_validate(
        {
            "has_git": program.is_installed(),
            "root": os.path.realpath(root),
            "demo": settings.demo,
            "engines": settings.allowed_engines,
            "access": settings.allowed_access,
            "models": settings.allowed_models,
            "default_models": defaults,
            "allow_dont_ask": settings.allow_dont_ask,
            "unattended": budgets(settings).unattended,
            "lock_budgets": settings.lock_budgets,
            "sweep": settings.sweep,
            "self_management": settings.self_management,
            "max_message_bytes": settings.max_message_bytes,
        }
    )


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


def make_engine(name: EngineName, settings: PaddockSettings, jupyter_token: str) -> Engine:
    memory = data_folder(settings).memory / name
    if name == "codex":
        return CodexEngine(
            settings.codex_path, memory, jupyter_token, sandbox=settings.codex_sandbox
        )
    # The SDK takes most of a second to import, which browsing chats should not pay.
    from paddock_jupyter.engines.claude.engine import ClaudeEngine

    return ClaudeEngine(settings.claude_path, memory, jupyter_token)


def private_places(settings: PaddockSettings) -> list[Path]:
    """Jupyter's runtime and config folders hold its token and the kernels' keys."""
    places = [data_folder(settings).root, Path(jupyter_runtime_dir()), Path(jupyter_config_dir())]
    places += [
        Path.home() / name for name in (".ssh", ".aws", ".codex", ".config/gcloud", ".config/gh")
    ]
    return [Path(os.path.realpath(place)) for place in places]
