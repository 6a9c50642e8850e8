"""What the operator allows a chat to be set to."""

from paddock_jupyter.protocol.agents import AgentDefinition
from paddock_jupyter.protocol.base import EngineName
from paddock_jupyter.protocol.commands import Settings
from paddock_jupyter.protocol.errors import ForbiddenError
from paddock_jupyter.protocol.resources import Chat, ServerOptions

_DEFAULT = (None, "default")


def check(
    wanted: Settings | AgentDefinition | Chat, options: ServerOptions, engine: EngineName | None
) -> None:
    """Raise ForbiddenError for a setting that the operator does not allow.

    If `wanted` names no engine, its model is checked against `engine`, or else the default engine.
    """
    if isinstance(wanted, Settings) and wanted.dont_ask and not options.allow_dont_ask:
        raise ForbiddenError("“Don't ask” is turned off on this server (allow_dont_ask).")
    _check_one("engine", wanted.engine, list(options.engines), "allowed_engines")
    _check_one("access", wanted.access, list(options.access), "allowed_access")
    models = options.models.get(wanted.engine or engine or options.engines[0])
    if models and wanted.model not in _DEFAULT:
        _check_one("model", wanted.model, models, "allowed_models")


def model_of(chat: Chat, options: ServerOptions) -> str | None:
    if chat.model in _DEFAULT:
        return options.default_models.get(chat.engine, chat.model)
    return chat.model


def _check_one(what: str, value: str | None, allowed: list[str], setting: str) -> None:
    if value is not None and value not in allowed:
        raise ForbiddenError(
            f"This server does not allow the {what} “{value}” ({setting}). "
            f"Pick {' or '.join(allowed)}."
        )
