"""After a crash or an early Stop, takes out of a thread what Paddock cannot be sure of.

What is taken out is recapped from the log with the next message, so the model gets it once.
"""

from collections.abc import Callable

from paddock_jupyter.engines.codex import extra_models, models
from paddock_jupyter.engines.codex.app_server import AppServer, RefusedError
from paddock_jupyter.engines.codex.memory import StoredThread


async def drop_uncertain_turn(
    server: AppServer, thread: StoredThread, save: Callable[[StoredThread], None]
) -> None:
    if turn_id := thread.turn_in_doubt or await _unrecorded_turn(server, thread):
        revert = models.ThreadRevertParams(thread_id=thread.thread_id, before_turn_id=turn_id)
        await server.call(revert)
        thread.turns, thread.turn_in_doubt = thread.certain_turns(), None
        save(thread)


async def _unrecorded_turn(server: AppServer, thread: StoredThread) -> str | None:
    """Codex stores a turn's message before it says so, and a crash or Stop can come between."""
    # The list begins with the newest turn.
    newest = models.ThreadTurnsListParams(thread_id=thread.thread_id, limit=1)
    try:
        turns = (await server.fetch(newest, models.ThreadTurnsListResponse)).data
    except RefusedError:  # An older Codex cannot list turns, which is no reason to lose the thread.
        return None
    return next((turn.id for turn in turns if turn.id not in thread.turns.values()), None)


async def steering_in_newest_turn(server: AppServer, thread_id: str) -> set[str]:
    """The ids of the steering messages that Codex has stored, whether or not it reported them."""
    newest = models.ThreadTurnsListParams(thread_id=thread_id, limit=1, items_view="full")
    try:
        turns = (await server.fetch(newest, extra_models.StoredTurnsResponse)).data
    except RefusedError:
        return set()
    return {item.client_id for turn in turns for item in turn.items if item.client_id}
