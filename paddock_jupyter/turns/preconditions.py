"""Checks that a chat's state allows a command, and the events that a change of settings needs."""

from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.protocol import commands, events
from paddock_jupyter.protocol.errors import (
    ConflictError,
    NotFoundError,
    TooLargeError,
)
from paddock_jupyter.protocol.resources import ServerOptions


def check_size(text: str, options: ServerOptions) -> None:
    size, limit = len(text.encode()), options.max_message_bytes
    if size > limit:
        raise TooLargeError(
            f"The message is {size:,} bytes, and the limit is {limit:,}. "
            "Put long text in a file, and name the file."
        )


def check_in_use(state: ChatState) -> None:
    if state.deleted:
        raise NotFoundError("This chat was deleted.")
    if state.retired:
        raise ConflictError("This chat was reset, and cannot go on. Fork it, or start a new one.")


def check_between_turns(state: ChatState) -> None:
    if state.status != "idle":
        raise ConflictError("This chat is answering. Stop it, or wait for the turn to end.")


def check_may_publish(state: ChatState) -> None:
    check_between_turns(state)
    if state.access == "plan":
        raise ConflictError("This chat is in Plan, which runs no commands. Switch it to Edit.")


def check_may_change(state: ChatState, changes: list[events.Event]) -> None:
    if state.open_turns and any(not isinstance(one, events.DontAskChanged) for one in changes):
        raise ConflictError("The engine, model, effort and access can change only between turns.")


def setting_changes(state: ChatState, wanted: commands.Settings) -> list[events.Event]:
    changes: list[events.Event] = []
    if wanted.engine is not None and wanted.engine != state.engine:
        changes.append(events.EngineChanged(engine=wanted.engine))
    if wanted.model is not None and (changes or wanted.model != state.model):
        changes.append(events.ModelChanged(model=wanted.model))
    if wanted.effort is not None and wanted.effort != state.effort:
        changes.append(events.EffortChanged(effort=wanted.effort))
    if wanted.access is not None and wanted.access != state.access:
        changes.append(events.AccessChanged(access=wanted.access))
    if wanted.dont_ask is not None and wanted.dont_ask != state.dont_ask:
        changes.append(events.DontAskChanged(dont_ask=wanted.dont_ask))
    return changes
