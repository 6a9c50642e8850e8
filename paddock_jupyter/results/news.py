"""Tells a chat's agent what has changed in a notebook since it was last told."""

import asyncio
import time

from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.results import news_text
from paddock_jupyter.results.assessing import NotebookStates
from paddock_jupyter.results.kernel_lives import KernelLife
from paddock_jupyter.results.service import Results
from paddock_jupyter.results.untold import Untold
from paddock_jupyter.results.views import NotebookView, digests_of

_RESTARTED = "The kernel was restarted or shut down, so the variables that it had are gone."
_RESTARTED_IN_TURN = (
    "Before this call, the kernel was restarted or shut down, and lost the variables that it had."
)
_RESTARTED_AND_RESTORED = "The kernel was restarted, and variables were restored from a snapshot."
_MAY_HAVE_MISSED = (
    "This chat was reverted or forked, so you may not know of edits, runs or a restart of the "
    "kernel. Call notebook_outline before you rely on a cell or a variable."
)
_HOW_TO_RERUN = "cell_run with stale: true brings them up to date."


class NotebookNews:
    def __init__(self, results: Results, chat: ChatState, document: Document) -> None:
        self._results = results
        self._views = results.views
        self._chat = chat
        self._document = document

    async def since_last_turn(self) -> Untold:
        """A list of what others did, and of the stale cells. It is empty if nothing has changed."""
        now = time.time()
        found = await self._results.assess(self._document)
        digests = await asyncio.to_thread(digests_of, found.notebook)
        view = await self._views.get(self._chat.id, self._document)
        stale, lines = _stale_ids(found), []
        if view:
            # The view counts as told the news of turns that a revert or a fork has dropped.
            if view.reader != self._chat.memory.id and self._chat.last_user_turn:
                lines.append(_MAY_HAVE_MISSED)
            if _has_restarted(view, found.life) and not _was_restored(found.life):
                lines.append(_RESTARTED)
            lines += news_text.edit_lines(view, found.notebook, digests)
            entries = found.life.record.entries if found.life else []
            by_others = [
                entry
                for entry in entries
                if view.at < entry.run.at <= now and entry.chat_id != self._chat.id
                if not entry.run.is_imported
            ]
            lines += news_text.restore_lines(by_others)
            lines += news_text.run_lines(by_others, self._document, found.notebook)
        if lines or stale - self._told_stale(view):
            lines += news_text.state_lines(found, stale)
        told = NotebookView(
            reader=self._chat.memory.id,
            at=now,
            used_at=view.used_at if view else now,
            life_id=found.life.id if found.life else None,
            digests=digests,
            stale=sorted(stale),
        )

        async def mark_told() -> None:
            self._put(told)

        return Untold("\n".join(f"- {line}" for line in lines), mark_told)

    async def before_call(self) -> str:
        """Start to follow the notebook and its kernel. Returns a note for the result, or ""."""
        life = await self._results.listen(self._document)
        view = await self._view()
        note = ""
        if _has_restarted(view, life):
            note = _RESTARTED_AND_RESTORED if _was_restored(life) else _RESTARTED_IN_TURN
        view.life_id, view.used_at = life.id if life else None, time.time()
        self._put(view)
        return note

    async def after_change(self) -> str:
        """Returns a note that names the cells which have become stale, or ""."""
        life = await self._results.listen(self._document)
        found = await self._results.assess_in(life, self._document) if life else None
        view = await self._view()
        stale = _stale_ids(found) if found else set()
        new = stale - self._told_stale(view)
        view.reader, view.stale = self._chat.memory.id, sorted(stale)
        view.life_id = life.id if life else None
        self._put(view)
        if not (found and new):
            return ""
        return f"Now stale: {news_text.describe_stale(found, new)}. {_HOW_TO_RERUN}"

    async def wrote(self, cell_id: str, source: str) -> None:
        view = await self._view()
        view.agent_wrote(cell_id, source)
        self._put(view)

    async def moved(self, cell_id: str) -> None:
        view = await self._view()
        view.agent_moved(cell_id)
        self._put(view)

    async def deleted(self, cell_id: str) -> None:
        view = await self._view()
        view.agent_deleted(cell_id)
        self._put(view)

    async def follow(self) -> None:
        """From now on the agent is told of changes, even if it has never used the notebook."""
        view = await self._view()
        view.used_at = time.time()
        self._put(view)

    async def reverted_by_user(self, cell_id: str) -> None:
        view = await self._view()
        view.reverted.append(cell_id)
        self._put(view)

    async def created(self) -> None:
        """Forget any earlier notebook that had the same path."""
        self._put(await self._first_view())

    async def _view(self) -> NotebookView:
        if view := await self._views.get(self._chat.id, self._document):
            return view
        first = await self._first_view()
        # A parallel call may have made one meanwhile.
        return await self._views.get(self._chat.id, self._document) or first

    async def _first_view(self) -> NotebookView:
        digests = await asyncio.to_thread(digests_of, await self._document.read())
        return NotebookView(reader=self._chat.memory.id, digests=digests)

    def _put(self, view: NotebookView) -> None:
        self._views.put(self._chat.id, self._document, view)

    def _told_stale(self, view: NotebookView | None) -> set[str]:
        return set(view.stale) if view and view.reader == self._chat.memory.id else set()


def _has_restarted(view: NotebookView, life: KernelLife | None) -> bool:
    return view.life_id not in (None, life.id if life else None)


def _was_restored(life: KernelLife | None) -> bool:
    """Whether this kernel has loaded all of a snapshot."""
    runs = [entry.run for entry in life.record.entries] if life else []
    return any(run.restore and run.restore.is_whole and not run.is_imported for run in runs)


def _stale_ids(found: NotebookStates) -> set[str]:
    """A cell that shows an error has no result that could be taken for true."""
    return {
        cell.id
        for cell in found.notebook.cells
        if cell.type == "code" and found.states[cell.id].state == "stale" and not cell.shows_error
    }
