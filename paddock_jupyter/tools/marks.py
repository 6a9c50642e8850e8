"""What agents changed in each notebook, kept apart from the file and told to its tabs."""

import difflib
from pathlib import Path

from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.notebooks.tabs import Tabs
from paddock_jupyter.protocol.notebooks import AgentsWork, Mark
from paddock_jupyter.storage.notebook_tables import NotebookTables

# Finding the least difference takes quadratic time, so longer sources are shown as replaced.
_MAX_COMPARED_LINES = 2000
_DIFF_HEADER_LINES = 3


def source_diff(before: str, after: str) -> list[str]:
    """Lines that start with "+", "-", " " or, between hunks, "@"."""
    old, new = before.splitlines(), after.splitlines()
    if max(len(old), len(new)) > _MAX_COMPARED_LINES:
        return [*(f"-{line}" for line in old), *(f"+{line}" for line in new)]
    lines = list(difflib.unified_diff(old, new, lineterm=""))[_DIFF_HEADER_LINES:]
    return ["@ …" if line.startswith("@") else line for line in lines]


class Marks:
    def __init__(self, tables: NotebookTables, tabs: Tabs) -> None:
        self._tables = tables
        self._tabs = tabs

    async def saved(self, file: Path, changed_at: str) -> None:
        await self._tables.set_written(file, changed_at)
        await self.tell(file)

    async def renamed(self, old: Path, new: Path) -> None:
        await self._tables.rename(old, new)
        await self.tell(new)

    async def put(
        self, file: Path, cell_id: str, before: str | None, after: str, chat: ChatState
    ) -> None:
        """Changes that directly follow each other make one mark, which undoes them all."""
        for earlier in await self._tables.marks(file):
            if earlier.cell_id == cell_id and earlier.after == before:
                before = earlier.before
        mark = Mark(
            cell_id=cell_id,
            before=before,
            after=after,
            diff=source_diff(before or "", after),
            chat_id=chat.id,
            message_id=chat.last_message_id,
            seq=chat.last_message_seq,
        )
        await self._tables.put_mark(file, mark)
        await self.tell(file)

    async def drop(self, file: Path, cell_id: str) -> None:
        await self._tables.drop_mark(file, cell_id)
        await self.tell(file)

    async def tell(self, file: Path) -> None:
        if not self._tabs.holding(file):
            return
        written, marks = await self._tables.written(file), await self._tables.marks(file)
        for tab, path in self._tabs.holding(file):
            tab.send(AgentsWork(path=path, written=written, marks=marks))
