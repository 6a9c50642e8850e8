"""What the tools that change cells share."""

from collections.abc import Mapping
from dataclasses import replace

from paddock_jupyter.engines.interface import ToolReply
from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.documents.snapshot import Cell
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.marks import Author
from paddock_jupyter.tools.notebook.base import NotebookCall, NotebookContext


def check_unlocked(cell: Cell, *permissions: str) -> None:
    if any(cell.metadata.get(permission) is False for permission in permissions):
        raise NotebookError(f"{cell.label} is locked by its metadata. Only the user can unlock it.")


def also_running(call: NotebookCall, code: list[str]) -> NotebookCall:
    """The call of an edit that then runs this code. One approval covers both."""
    return replace(call, kind="run", also_edits=True, code=tuple(code))


async def mark_change(
    context: NotebookContext, document: Document, cell_id: str, before: str | None, after: str
) -> None:
    """Show the user that the agent changed this cell. `before` is None for a new one."""
    if before != after:
        chat = context.chat
        author = Author(chat.id, chat.last_message_id, chat.last_message_seq)
        context.notebooks.work.report(chat.id, "change", document, cell_id)
        await context.marks.put(document.location.file, cell_id, before, after, author)
        await context.news(document).wrote(cell_id, after)


async def with_doubts(
    reply: ToolReply, context: NotebookContext, document: Document, markdown: Mapping[str, str]
) -> ToolReply:
    """Add the doubtful figures in what was just written into these Markdown cells, by their ids."""
    written = {one: text for one, text in markdown.items() if any(map(str.isdigit, text))}
    if written and (
        note := await context.evidence.doubts_in_markdown(context.chat, document, written)
    ):
        return replace(reply, text=f"{reply.text}\n\n{note}")
    return reply


def with_line_ends_of(source: str, text: str) -> str:
    """A model writes "\\n", also about a cell that was saved with Windows line ends."""
    return text.replace("\r\n", "\n").replace("\n", "\r\n") if "\r\n" in source else text
