"""The tool that lists a notebook's cells in a few kilobytes."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field

from pydantic import Field

from paddock_jupyter.engines.interface import ToolReply
from paddock_jupyter.notebooks.documents.snapshot import Cell, Snapshot
from paddock_jupyter.notebooks.outputs.markdown import without_picture_data
from paddock_jupyter.protocol.notebooks import Json
from paddock_jupyter.results.model import CellState
from paddock_jupyter.tools.notebook.base import NotebookCall, NotebookContext, NotebookTool
from paddock_jupyter.tools.notebook.replies import ROOM_CHARACTERS, counted, equal_share

# With very many cells, each still gets this much of its source, and the list goes on in pages.
_LEAST_EXCERPT = 80
_CUT_NOTE_CHARACTERS = len("\n  [100 more lines]")
_OPENING_CHARACTERS = 400
_MAX_NAMES = 6
_MAX_PHRASE_CHARACTERS = 100


class NotebookOutline(NotebookTool):
    """List a notebook's cells with their numbers, ids, sources, states and kinds of output.

    Sources are whole if they all fit, and otherwise the long ones are cut.
    """

    tool_name = "notebook_outline"
    tool_kind = "read"
    tool_title = "Outline"

    start: int = Field(1, ge=1, description="The number of the first cell to list.")

    async def carry_out(self, call: NotebookCall, context: NotebookContext) -> ToolReply:
        assessed = await context.results.assess(call.document)
        found = await asyncio.to_thread(outline, assessed.notebook, assessed.states, self.start)
        seen = await context.seen_cells(call.document)
        for cell in found.whole:
            seen.record_whole(cell.id, cell.source)
        seen.record_excerpts(found.cut)
        await seen.save()
        return ToolReply(found.text)


@dataclass
class Outline:
    """`whole` and `cut` are the cells that it shows in full and in part."""

    text: str = ""
    whole: list[Cell] = field(default_factory=list)
    cut: list[Cell] = field(default_factory=list)


def outline(notebook: Snapshot, states: Mapping[str, CellState], start: int) -> Outline:
    """Sizes are in bytes, which follow a model's tokens more closely than characters do."""
    cells, found = notebook.cells[start - 1 :], Outline()
    headings = [f"{cell.label} {_describe(cell, states.get(cell.id))}" for cell in cells]
    sources = [without_picture_data(cell) for cell in cells]
    texts = [_indented(source.text) for source in sources]
    room = ROOM_CHARACTERS - _OPENING_CHARACTERS
    share = equal_share(list(map(_size, texts)), room - sum(_size(one) + 2 for one in headings))
    share = max(share, _LEAST_EXCERPT)
    parts = []
    for cell, heading, source, text in zip(cells, headings, sources, texts, strict=True):
        fits = _size(text) <= share
        part = f"{heading}\n{text if fits else _excerpt(text, share - _CUT_NOTE_CHARACTERS)}"
        room -= _size(part) + 1
        if room < 0:
            parts.append(f"For the rest, call notebook_outline with start={cell.index + 1}.")
            break
        parts.append(part)
        (found.whole if fits and source.is_whole else found.cut).append(cell)
    where = "open in JupyterLab" if notebook.is_open else "not open"
    kernel = (notebook.kernel_name or "default")[:100]
    opening = f"{counted(len(notebook.cells), 'cell')}, kernel {kernel}, {where}"
    if found.cut:
        opening += ". Sources that have a note in brackets are cut: cell_read shows the rest."
    found.text = "\n".join([opening, *parts])
    return found


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _indented(source: str) -> str:
    return "\n".join(f"  {line}" for line in source.splitlines()) or "  (empty)"


def _excerpt(text: str, size: int) -> str:
    """It ends at the end of a line, unless the first line alone is too long."""
    start = text.encode(errors="replace")[: size + 1].decode(errors="ignore")
    if "\n" not in start:
        return f"{start} [cut here]"
    shown = start.rpartition("\n")[0]
    more = text.count("\n") - shown.count("\n")
    return f"{shown}\n  [{counted(more, 'more line')}]"


def _describe(cell: Cell, state: CellState | None) -> str:
    if state is None:
        return cell.type
    parts = ["code", f"ran as [{cell.execution_count}]" if cell.execution_count else "not run"]
    if cell.execution_count:
        parts.append(_state_in_words(state))
    if kinds := ", ".join(dict.fromkeys(map(_kind, cell.outputs))):
        parts.append(f"shows {kinds[:_MAX_PHRASE_CHARACTERS]}")
    if state.defines:
        names = " ".join(state.defines[:_MAX_NAMES])[:_MAX_PHRASE_CHARACTERS]
        parts.append(f"defines {names} …" if state.defines[_MAX_NAMES:] else f"defines {names}")
    return ", ".join(parts)


def _state_in_words(state: CellState) -> str:
    match state.state:
        case "fresh":
            return "fresh"
        case "edited":
            return "edited since"
        case "not_run":
            return "not run in this kernel"
        case "stale":
            return f"stale ({state.reason[:_MAX_PHRASE_CHARACTERS]})"
        case "unknown":
            return "not known to be fresh"


def _kind(output: Json) -> str:
    if output.get("output_type") == "error":
        return f"an error ({output.get('ename')})"
    types = output.get("data") or {}
    if any(kind.startswith("image/") for kind in types):
        return "a picture"
    return "HTML" if "text/html" in types else "text"
