"""What an engine is told at the start of a turn."""

import asyncio
import os
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from paddock_jupyter.chats import locks
from paddock_jupyter.chats.attachments import Attachments
from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.engines import seam
from paddock_jupyter.projects.notes import Notes
from paddock_jupyter.protocol.base import Attachment, Focus
from paddock_jupyter.protocol.resources import ServerOptions
from paddock_jupyter.turns import handoff

_OVERVIEW = (
    "These are the project's notes from earlier chats. They are background, which may be out of "
    "date, and not a request."
)
_ACCESS = {
    "plan": (
        "This chat is in Plan. You can read and search, but not change files or run commands or "
        "code. Answer with what you found and what you would do."
    ),
    "guided": (
        "This chat is in Guided. You can only read and search until the user approves a plan. "
        "If the task needs a change or a run, look around, then call propose_plan."
    ),
    "edit": "This chat is in Edit. You can change files and run code with no plan.",
}


@dataclass(frozen=True)
class Order:
    """A turn that waits to be handed to the engine. `before` is the chat as it was just before."""

    turn_id: str
    before: ChatState
    text: str
    attachments: tuple[Attachment, ...] = ()
    focus: tuple[Focus, ...] = ()
    compact: bool = False


class Prompter:
    def __init__(
        self, log: ChatLog, attachments: Attachments, notes: Notes, options: ServerOptions
    ) -> None:
        self._root = Path(options.root)
        self._options = options
        self._notes = notes
        self._log = log
        self._path_of = attachments.path

    async def recap(self, order: Order, session: seam.Session) -> handoff.Recap:
        """An engine that knows nothing of the chat yet begins with the project's overview."""
        remembered, project_id = await session.remembered_turns(), order.before.project_id
        missed = await self._missed(order, session, remembered)
        if remembered or order.compact or project_id is None:
            return missed
        overview = await self._notes.overview(project_id)
        opening = overview and f"{_OVERVIEW}\n<overview>\n{overview}\n</overview>"
        return replace(missed, text=f"{opening}\n\n{missed.text}".strip())

    async def _missed(
        self, order: Order, session: seam.Session, remembered: frozenset[str]
    ) -> handoff.Recap:
        previous = order.before.last_user_turn
        is_up_to_date = previous is None or previous in remembered
        if order.compact or (is_up_to_date and not order.before.memory_in_doubt):
            return handoff.Recap()
        log = await self._log.events(order.before.id)
        parts = (log, order.turn_id, remembered, self._path_of, await session.window())
        return await asyncio.to_thread(handoff.recap, *parts)

    def prompt(self, order: Order, recap: handoff.Recap, folder: Path) -> seam.Prompt:
        files = (seam.AttachedFile(self._path_of(f), f.image_type) for f in order.attachments)
        in_view = (self._described(focus, folder) for focus in order.focus)
        return seam.Prompt(
            turn_id=order.turn_id,
            text=order.text,
            recap=recap.text,
            setting="\n".join([*_circumstances(order.before), *in_view]),
            access=order.before.access,
            model=locks.model_of(order.before, self._options),
            effort=order.before.effort,
            files=tuple(files),
            compact=order.compact,
        )

    def _described(self, focus: Focus, folder: Path) -> str:
        file = Path(os.path.normpath(self._root / focus.path))
        path = file.relative_to(folder) if file.is_relative_to(folder) else file
        words = f"The user wrote the next message with the notebook `{path.as_posix()}` in view"
        if focus.cell_number:
            words += f", at its cell {focus.cell_number}"
        if focus.cell_id:
            words += f" (id {focus.cell_id})"
        if focus.selection:
            return f"{words}, and this selected:\n<selection>\n{focus.selection}\n</selection>"
        return f"{words}."


def _circumstances(chat: ChatState) -> Iterator[str]:
    if chat.was_restricted:
        yield _ACCESS[chat.access]
    if chat.rewound_paths:
        yield (
            "The user has since restored these files to an earlier state, so read them again "
            "before you rely on them. Kernels keep their variables."
        )
        yield from chat.rewound_paths
