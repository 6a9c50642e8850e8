"""The tools that change the text of cells."""

import ast
import asyncio
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Literal, Self

from pydantic import Field, model_validator

from paddock_jupyter.access.calls import PreparedCall
from paddock_jupyter.engines.interface import ToolReply
from paddock_jupyter.notebooks.documents.snapshot import Cell, Snapshot
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.marks import source_diff
from paddock_jupyter.notebooks.outputs.markdown import INLINE_PICTURE
from paddock_jupyter.protocol import notebooks as wire
from paddock_jupyter.results.analysis import syntax
from paddock_jupyter.tools.notebook.base import NotebookCall, NotebookContext, NotebookTool
from paddock_jupyter.tools.notebook.changing import (
    also_running,
    check_unlocked,
    mark_change,
    with_doubts,
    with_line_ends_of,
)
from paddock_jupyter.tools.notebook.replies import counted
from paddock_jupyter.tools.notebook.running import check_as_approved, run_cells, running_cells
from paddock_jupyter.tools.notebook.seen import SeenCells

_MAX_CELLS_NAMED = 200


class CellEdit(NotebookTool):
    """Change a cell: replace the text old, which must occur exactly once, with new.

    Or give the whole new source, if you have seen all of the cell. With run: true it also runs the
    cell and returns its output. It is refused if the user changed the cell since you read it.
    """

    tool_name = "cell_edit"
    tool_kind = "edit"
    tool_title = "Edit a cell of"

    cell_id: str
    old: str | None = Field(None, min_length=1)
    new: str | None = None
    source: str | None = None
    then_run: bool = Field(False, alias="run")

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        given = (self.source is not None, self.old is not None, self.new is not None)
        if given not in ((True, False, False), (False, True, True)):
            raise ValueError("give either old and new, or source")
        return self

    async def prepare(self, call: PreparedCall, context: NotebookContext) -> NotebookCall:
        prepared = await super().prepare(call, context)
        if not self.then_run:
            return prepared
        # If this fails, the call stays a plain edit. It then reports the error without an approval.
        with suppress(NotebookError):
            notebook = await prepared.document.read()
            cell = notebook.cell(self.cell_id)
            source = self._checked_source(cell, await context.seen_cells(prepared.document))
            edited = replace(cell, source=source)
            if edited.has_code:
                return running_cells(also_running(prepared, [source]), notebook, [edited])
        return prepared

    async def carry_out(self, call: NotebookCall, context: NotebookContext) -> ToolReply:
        # A Stop may interrupt the run, but it must not leave the edit half recorded.
        reply = await asyncio.shield(self._edit(call, context))
        if call.kind != "run":
            return replace(reply, text=f"{reply.text} It was not run.") if self.then_run else reply
        notebook = await call.document.save()
        cell = notebook.cell(self.cell_id)
        check_as_approved(call, [cell.source])
        return replace(
            await run_cells(notebook, [cell], call, context, reply.text), diff=reply.diff
        )

    async def _edit(self, call: NotebookCall, context: NotebookContext) -> ToolReply:
        seen = await context.seen_cells(call.document)
        change: wire.EditCell | None = None

        def plan(notebook: Snapshot) -> wire.EditCell | None:
            nonlocal change
            cell = notebook.cell(self.cell_id)
            # On a second attempt: a tab may have saved the edit and closed before it answered.
            if change and cell.source == change.source:
                return None
            source = self._checked_source(cell, seen)
            if call.kind == "run":
                check_as_approved(call, [source])
            change = wire.EditCell(index=cell.index, expected=cell.source, source=source)
            return change if source != cell.source else None

        cell = (await call.document.change(plan)).cell(self.cell_id)
        assert change is not None
        if self.source is None:
            seen.record_replacement(replace(cell, source=change.expected), change.source)
        else:
            seen.record_whole(cell.id, change.source)
        await seen.save()
        await mark_change(context, call.document, cell.id, change.expected, change.source)
        diff = source_diff(change.expected, change.source)
        markdown = {cell.id: self.source or self.new or ""} if cell.type == "markdown" else {}
        reply = ToolReply(f"{cell.label} is edited.", diff=diff)
        return await with_doubts(reply, context, call.document, markdown)

    def _checked_source(self, cell: Cell, seen: SeenCells) -> str:
        """The cell's new source. Raises if the edit must be refused."""
        if self.source == cell.source:
            return cell.source
        check_unlocked(cell, "editable")
        seen.check_unchanged(cell)
        if self.source is not None:
            seen.check_seen_whole(cell)
            return self.source
        old, new = (with_line_ends_of(cell.source, text or "") for text in (self.old, self.new))
        count = cell.source.count(old)
        if count == 0:
            raise NotebookError(
                f"`old` is not in {cell.label}. Read the cell, and copy the text exactly."
            )
        if count > 1:
            raise NotebookError(
                f"`old` occurs {count} times in {cell.label}. Include more of the text around the "
                "one that you mean, or use notebook_replace to change them all."
            )
        return cell.source.replace(old, new)


class NotebookReplace(NotebookTool):
    """Replace a literal text in all cells. It runs nothing.

    To rename a variable, set whole_word, which leaves longer names alone.
    """

    tool_name = "notebook_replace"
    tool_kind = "edit"
    tool_title = "Replace text in"

    old: str = Field(min_length=1)
    new: str
    whole_word: bool = False
    cell_type: Literal["code", "markdown"] | None = Field(
        None, description="Only cells of this type."
    )

    async def carry_out(self, call: NotebookCall, context: NotebookContext) -> ToolReply:
        document, seen = call.document, await context.seen_cells(call.document)
        cells = [cell for cell in (await document.read()).cells if self._replaced(cell)[1]]
        if not cells:
            what = "as a whole word " if self.whole_word else ""
            raise NotebookError(f"`old` does not occur {what}in the notebook. Nothing was changed.")
        for cell in cells:
            check_unlocked(cell, "editable")
        changed: list[Cell] = []
        problem = ""
        async with document.batch():
            for cell in cells:
                try:
                    await document.change(partial(self._edit_of, cell))
                except NotebookError as error:
                    problem = f" The rest were not changed. {error}"
                    break
                changed.append(cell)
        total, diff = 0, list[str]()
        for cell in changed:
            source, count = self._replaced(cell)
            total += count
            diff += [f"@ cell {cell.index + 1}", *source_diff(cell.source, source)]
            seen.record_replacement(cell, source)
            await mark_change(context, document, cell.id, cell.source, source)
        await seen.save()
        labels = [f"{cell.index + 1} (id {cell.id})" for cell in changed[-_MAX_CELLS_NAMED:]]
        if len(labels) < len(changed):
            labels.insert(0, "…")
        text = f"Replaced {counted(total, 'occurrence')} in {counted(len(changed), 'cell')}"
        text += f": {', '.join(labels)}.{problem}{self._note_on_strings(changed)}"
        reply = ToolReply(text, failed=bool(problem), diff=diff)
        markdown = {cell.id: self.new for cell in changed if cell.type == "markdown"}
        return await with_doubts(reply, context, document, markdown)

    def _note_on_strings(self, changed: list[Cell]) -> str:
        """Renaming `late` also changes `df["late"]` and "are late", which the model cannot see."""
        if not (self.whole_word and self.old.isidentifier()):
            return ""
        word = re.compile(rf"\b{self.old}\b")
        numbers = [
            str(cell.index + 1)
            for cell in changed[-_MAX_CELLS_NAMED:]
            if cell.has_code and any(map(word.search, _strings_in(cell.source)))
        ]
        if not numbers:
            return ""
        cells = f"{'cell' if len(numbers) == 1 else 'cells'} {', '.join(numbers)}"
        return f" Text inside quotes changed too, in {cells}. Check that you meant that."

    def _edit_of(self, planned: Cell, notebook: Snapshot) -> wire.EditCell | None:
        cell, source = notebook.cell(planned.id), self._replaced(planned)[0]
        if cell.source == source:
            return None
        if cell.source != planned.source:
            raise NotebookError(f"The user is editing {cell.label}. Call this again for the rest.")
        return wire.EditCell(index=cell.index, expected=cell.source, source=source)

    def _replaced(self, cell: Cell) -> tuple[str, int]:
        """The cell's new source, and the number of replacements in it."""
        if self.cell_type not in (None, cell.type):
            return cell.source, 0
        old, new = (with_line_ends_of(cell.source, text) for text in (self.old, self.new))
        wanted = re.escape(old)
        if self.whole_word and re.match(r"\w", old):
            wanted = rf"(?<!\w){wanted}"
        if self.whole_word and re.search(r"\w\Z", old):
            wanted = rf"{wanted}(?!\w)"
        count = 0

        def substitute(found: re.Match[str]) -> str:
            nonlocal count
            if found["picture"]:
                return found[0]
            count += 1
            return new

        # A pasted picture is matched as a whole and kept, since its base64 holds any short text.
        pattern = f"(?P<picture>{INLINE_PICTURE.pattern})|{wanted}"
        return re.sub(pattern, substitute, cell.source), count


def _strings_in(source: str) -> Iterator[str]:
    """The text of a Python cell's string literals, without the code in an f-string's braces."""
    for statement in syntax.parse(source):
        for node in ast.walk(statement):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                yield node.value
