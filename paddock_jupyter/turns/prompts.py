"""What an engine is told at the start of a turn, and with a steering message."""

import asyncio
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from paddock_jupyter.access import allowed_settings
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.engines import interface
from paddock_jupyter.protocol.base import Attachment, Focus
from paddock_jupyter.protocol.errors import PaddockError
from paddock_jupyter.protocol.resources import QueuedMessage
from paddock_jupyter.results.untold import Untold
from paddock_jupyter.turns import handoff
from paddock_jupyter.turns.branch_notices import branch_notices
from paddock_jupyter.turns.dependencies import Dependencies
from paddock_jupyter.turns.opening import TurnOpening

_OVERVIEW = (
    "These are the project's notes from earlier chats. They are background, which may be out of "
    "date, and not a request."
)
_COPY_IN_WORKTREE = (
    "That path is your worktree's copy, which is the one to work on. The user was looking at the "
    "main checkout's, which may differ."
)
_NOT_IN_WORKTREE = (
    "That notebook is in the main checkout, and your worktree has no copy of it. To change it, "
    "copy it into the worktree first."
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
class PendingTurn:
    """A turn that waits to be handed to the engine. `before` is the chat as it was just before."""

    turn_id: str
    before: ChatState
    text: str
    attachments: tuple[Attachment, ...] = ()
    focus: tuple[Focus, ...] = ()
    compact: bool = False


class PromptBuilder:
    def __init__(self, dependencies: Dependencies) -> None:
        self._root = Path(dependencies.options.root)
        self._options = dependencies.options
        self._notes = dependencies.notes
        self._projects = dependencies.projects
        self._log = dependencies.log
        self._path_of = dependencies.attachments.path
        self._variant_files = dependencies.variant_files
        self._opening = TurnOpening(dependencies)

    async def recap(self, turn: PendingTurn, session: interface.Session) -> handoff.Recap:
        """What the engine has missed. At its first turn, that includes the project's overview."""
        remembered, project_id = await session.remembered_turns(), turn.before.project_id
        missed = await self._missed(turn, session, remembered)
        # The overview is made from the project's chats, so it would sway a reviewer.
        if remembered or turn.compact or project_id is None or turn.before.is_reviewer:
            return missed
        overview = await self._notes.overview(project_id)
        opening = overview and f"{_OVERVIEW}\n<overview>\n{overview}\n</overview>"
        return replace(missed, text=f"{opening}\n\n{missed.text}".strip())

    async def _missed(
        self, turn: PendingTurn, session: interface.Session, remembered: frozenset[str]
    ) -> handoff.Recap:
        previous = turn.before.last_user_turn
        is_up_to_date = previous is None or previous in remembered
        if turn.compact or (is_up_to_date and not turn.before.memory_in_doubt):
            return handoff.Recap()
        log = await self._log.events(turn.before.id)
        parts = (log, turn.turn_id, remembered, self._path_of, await session.window())
        return await asyncio.to_thread(handoff.recap, *parts)

    async def build(
        self, turn: PendingTurn, recap: handoff.Recap, folder: Path
    ) -> tuple[interface.Prompt, list[Untold]]:
        """The prompt, and the news in it, which is to be marked as told when it is delivered."""
        shown, in_view = await self._in_view(turn.focus, turn.before, folder)
        news = []
        if not turn.compact:
            news = await self._opening.news(turn.before, folder, shown)
        branch = await asyncio.to_thread(branch_notices, turn.before, folder, self._variant_files)
        paragraphs = [part.text for part in news if part.text]
        prompt = interface.Prompt(
            turn_id=turn.turn_id,
            text=turn.text,
            recap=recap.text,
            setting="\n".join([*_notices(turn.before), *paragraphs, *in_view, *branch]),
            access=turn.before.access,
            model=allowed_settings.model_of(turn.before, self._options),
            effort=turn.before.effort,
            files=self._attached(turn.attachments),
            compact=turn.compact,
        )
        return prompt, news

    async def steering(
        self, message: QueuedMessage, chat: ChatState, folder: Path
    ) -> interface.Prompt:
        _, in_view = await self._in_view(message.focus, chat, folder)
        return interface.Prompt(
            turn_id=chat.open_turns[0],
            text=message.text,
            setting="\n".join(in_view),
            files=self._attached(message.attachments),
        )

    def _attached(self, files: Sequence[Attachment]) -> tuple[interface.AttachedFile, ...]:
        return tuple(interface.AttachedFile(self._path_of(f), f.image_type) for f in files)

    async def _in_view(
        self, places: Sequence[Focus], chat: ChatState, folder: Path
    ) -> tuple[list[Path], list[str]]:
        """The files that the user was looking at, and what the agent is told about each."""
        files, descriptions = [], []
        for focus in places:
            file, remark = await self._file_in_view(focus, chat)
            files.append(file)
            descriptions.append(_describe_focus(focus, file, remark, folder))
        return files, descriptions

    async def _file_in_view(self, focus: Focus, chat: ChatState) -> tuple[Path, str]:
        """The file that the agent is to work on, and any remark about that choice."""
        file = self._file_of(focus)
        copy = await self._copy_in_worktree(file, chat)
        if copy is None:
            return file, ""
        if await asyncio.to_thread(copy.exists):
            return copy, _COPY_IN_WORKTREE
        return file, _NOT_IN_WORKTREE

    def _file_of(self, focus: Focus) -> Path:
        return Path(os.path.normpath(self._root / focus.path))

    async def _copy_in_worktree(self, file: Path, chat: ChatState) -> Path | None:
        """Where the chat's worktree would have this file, if it is one of the main checkout's."""
        if chat.worktree is None or chat.project_id is None:
            return None
        top = Path(chat.worktree.top)
        try:
            checkout = await self._projects.folder_of(chat.project_id)
        except PaddockError:
            return None
        # The project may be a folder inside its repository.
        for _ in Path(chat.worktree.folder).relative_to(top).parts:
            checkout = checkout.parent
        file = await asyncio.to_thread(file.resolve)
        # The folder of all worktrees may itself lie inside the main checkout.
        if file.is_relative_to(top.parent) or not file.is_relative_to(checkout):
            return None
        return top / file.relative_to(checkout)


def _describe_focus(focus: Focus, file: Path, remark: str, folder: Path) -> str:
    path = file.relative_to(folder) if file.is_relative_to(folder) else file
    words = f"The user wrote the next message with the notebook `{path.as_posix()}` in view"
    if focus.cell_number:
        words += f", at its cell {focus.cell_number}"
    if focus.cell_id:
        words += f" (id {focus.cell_id})"
    if focus.selection:
        words += f", and this selected:\n<selection>\n{focus.selection}\n</selection>"
    else:
        words += "."
    return f"{words}\n{remark}" if remark else words


def _notices(chat: ChatState) -> Iterator[str]:
    if chat.was_restricted and not chat.is_reviewer:
        yield _ACCESS[chat.access]
    if chat.rewound_paths:
        yield (
            "The user has since restored these files to an earlier state, so read them again "
            "before you rely on them. Kernels keep their variables, unless you are told otherwise."
        )
        yield from chat.rewound_paths
