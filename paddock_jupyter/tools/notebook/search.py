"""The tool that searches the sources and outputs of notebooks."""

import asyncio
import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import regex
from pydantic import Field

from paddock_jupyter.access.calls import PreparedCall
from paddock_jupyter.access.paths import is_credential, possible_paths
from paddock_jupyter.engines.interface import ToolReply
from paddock_jupyter.notebooks.documents.snapshot import Cell, Snapshot
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.outputs.markdown import without_picture_data
from paddock_jupyter.projects.files import list_files
from paddock_jupyter.protocol.errors import BadInputError
from paddock_jupyter.tools.base import Tool
from paddock_jupyter.tools.notebook.base import NotebookContext
from paddock_jupyter.tools.notebook.replies import ROOM_CHARACTERS, counted

_MATCH_SECONDS = 2
_LINE_CHARACTERS = 160
_MAX_OUTPUT_HITS_IN_A_CELL = 3
_MAX_SKIPPED_NAMED = 5
_TERMINAL_CODES = regex.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")


class NotebookSearch(Tool[NotebookContext, PreparedCall]):
    """Find text in the sources and outputs of a notebook, or of all notebooks in a folder.

    Each hit gives the cell's number and id, and the line.
    """

    tool_name = "notebook_search"
    tool_kind = "search"
    tool_title = "Search the cells of"

    path: str = Field(".", description="An .ipynb file, or a folder.")
    pattern: str = Field(
        min_length=1,
        max_length=1000,
        description="Literal text or a regular expression. Without capitals, it ignores case.",
    )

    async def prepare(self, call: PreparedCall, context: NotebookContext) -> PreparedCall:
        if "\0" in self.path:
            raise BadInputError("`path` has a null byte.")
        documents, chat = context.notebooks.documents, context.chat
        file = (await documents.follow_renames(context.folder / self.path, chat.updated_at)).file
        files = [file]
        if file.suffix.lower() == ".ipynb":
            location = await asyncio.to_thread(documents.locator.locate, file)
            files += await documents.at(location).paired_files()
        paths = await asyncio.to_thread(possible_paths, files, context.folder)
        return replace(call, target=str(file), paths=paths)

    async def run(self, call: PreparedCall, context: NotebookContext) -> ToolReply:
        target, notebooks = Path(call.target), context.notebooks
        is_folder = await asyncio.to_thread(target.is_dir)
        if not is_folder and target.suffix.lower() != ".ipynb":
            raise NotebookError(f"“{self.path}” is neither a folder nor an .ipynb file.")
        files = await asyncio.to_thread(_notebooks_in, target) if is_folder else [target]
        hits, skipped = _Hits(_compile(self.pattern)), []
        for file in files:
            document = notebooks.documents.at(
                await asyncio.to_thread(notebooks.locator.locate, file)
            )
            name = await asyncio.to_thread(os.path.relpath, file, context.folder)
            try:
                paired_files = await document.paired_files()
                await asyncio.to_thread(_check_paired_files, paired_files, call, context.folder)
                notebook = await document.read(whole=True)
            except NotebookError:
                if not is_folder:
                    raise
                skipped.append(name)
                continue
            shown = await asyncio.to_thread(hits.search, notebook, name if is_folder else "")
            if shown:
                seen = await context.seen_cells(document)
                for cell in shown:
                    if cell.id in hits.shown_whole:
                        seen.record_whole(cell.id, cell.source)
                seen.record_excerpts(shown)
                await seen.save()
        lines = [hits.summary(len(files) - len(skipped) if is_folder else None), *hits.lines]
        if skipped:
            names = ", ".join(skipped[:_MAX_SKIPPED_NAMED])
            lines.append(f"{counted(len(skipped), 'notebook')} could not be read: {names}")
        return ToolReply("\n".join(lines))


class _Hits:
    """Collects the matching lines of several notebooks, for as long as they fit in a reply."""

    def __init__(self, pattern: regex.Pattern[str]) -> None:
        self.lines: list[str] = []
        # The ids of the cells in the last notebook whose every line was listed in full.
        self.shown_whole: set[str] = set()
        self._pattern = pattern
        self._room = ROOM_CHARACTERS - 500
        self._cell_count = 0
        self._unlisted_cells = 0

    def search(self, notebook: Snapshot, heading: str) -> list[Cell]:
        """Returns the cells from whose source a line was listed. Blocks."""
        shown = []
        self.shown_whole = set()
        for cell in notebook.cells:
            source = without_picture_data(cell).text
            in_source = list(self._matching_lines(source))
            in_outputs = list(self._matching_lines(_output_text(cell)))
            if not (in_source or in_outputs):
                continue
            self._cell_count += 1
            lines = [f"{heading}:"] if heading else []
            lines.append(cell.label)
            lines += [f"  line {number}: {text}" for number, text in in_source]
            for number, text in in_outputs[:_MAX_OUTPUT_HITS_IN_A_CELL]:
                lines.append(f"  output line {number}: {text}")
            if (more := len(in_outputs) - _MAX_OUTPUT_HITS_IN_A_CELL) > 0:
                lines.append(f"  and {counted(more, 'more output line')}")
            if not self._add(lines):
                continue
            heading = ""
            if in_source:
                shown.append(cell)
            if [text for _, text in in_source] == cell.source.splitlines():
                self.shown_whole.add(cell.id)
        return shown

    def summary(self, notebook_count: int | None) -> str:
        where = "" if notebook_count is None else f" of {counted(notebook_count, 'notebook')}"
        if not self._cell_count:
            return f"There is no match in any cell{where}."
        text = f"Found in {counted(self._cell_count, 'cell')}{where}."
        if self._unlisted_cells:
            text += f" The list is cut, and misses hits in {self._unlisted_cells:,} of them."
        return text

    def _add(self, lines: list[str]) -> bool:
        """Returns False if none of the lines fit."""
        before = len(self.lines)
        for line in lines:
            self._room -= len(line) + 1
            if self._room < 0:
                self._unlisted_cells += 1
                break
            self.lines.append(line)
        return len(self.lines) > before

    def _matching_lines(self, text: str) -> Iterator[tuple[int, str]]:
        for number, line in enumerate(text.splitlines(), start=1):
            try:
                found = self._pattern.search(line, timeout=_MATCH_SECONDS, concurrent=True)
            except TimeoutError:
                raise BadInputError("This pattern takes too long to match. Simplify it.") from None
            if found:
                yield number, _around(line, found.start())


def _compile(pattern: str) -> regex.Pattern[str]:
    """Code is full of brackets and dots, so a pattern always matches its literal text too."""
    has_capitals = any(letter.isupper() for letter in pattern)
    flags = 0 if has_capitals else regex.IGNORECASE
    literal = regex.escape(pattern)
    try:
        if not regex.compile(pattern).search("", timeout=_MATCH_SECONDS):
            return regex.compile(f"{pattern}|{literal}", flags)
    except regex.error:
        pass
    # It is no regular expression, or one that would match every line.
    return regex.compile(literal, flags)


def _around(line: str, position: int) -> str:
    if len(line) <= _LINE_CHARACTERS:
        return line
    start = max(0, position - _LINE_CHARACTERS // 3)
    end = start + _LINE_CHARACTERS
    return f"{'…' if start else ''}{line[start:end]}{'…' if end < len(line) else ''}"


def _output_text(cell: Cell) -> str:
    parts: list[object] = []
    for output in cell.outputs:
        data = output.get("data") or {}
        if output.get("output_type") == "error":
            parts.append(f"{output.get('ename')}: {output.get('evalue')}")
        else:
            parts.append(output.get("text") or data.get("text/markdown") or data.get("text/plain"))
    text = "\n".join(part.removesuffix("\n") for part in parts if isinstance(part, str))
    return _TERMINAL_CODES.sub("", text)


def _check_paired_files(files: list[Path], call: PreparedCall, folder: Path) -> None:
    """A notebook's cells may come from a paired file, which the policy may not have judged."""
    for path in set(possible_paths(files, folder)) - set(call.paths):
        if folder not in path.parents or any(map(is_credential, path.relative_to(folder).parts)):
            raise NotebookError(f"Jupytext pairs it with {path}. Call this again for it alone.")


def _notebooks_in(folder: Path) -> list[Path]:
    """Those that git does not ignore, apart from any that lead outside or may hold credentials."""
    files = []
    for name in sorted(list_files(folder).paths.splitlines()):
        if name.lower().endswith(".ipynb"):
            file = (folder / name).resolve()
            if folder in file.parents and not any(
                map(is_credential, file.relative_to(folder).parts)
            ):
                files.append(file)
    return list(dict.fromkeys(files))
