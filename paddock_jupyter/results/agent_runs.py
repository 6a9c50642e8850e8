"""What agents ran and what it gave, kept for as long as any chat has the turn."""

import asyncio
import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.outputs.rendering import cut, render
from paddock_jupyter.protocol.notebooks import Json
from paddock_jupyter.results.write_behind import WriteBehind
from paddock_jupyter.storage.result_tables import ResultTables, RunRow

_MAX_CODE_CHARACTERS = 200_000
_MAX_TEXT_CHARACTERS = 32_000
_MAX_OUTPUT_CHARACTERS = 2 << 20
_TOO_LARGE = "[Some outputs were too large to keep.]"


@dataclass(frozen=True, kw_only=True)
class AgentRun:
    """`outputs` are in nbformat's form, and `text` is how the model was shown them.

    `cell_id` and `count` are None for throw-away code. `at` is in seconds since 1970.
    """

    id: str
    file: Path
    cell_id: str | None
    code: str
    count: int | None
    turn_id: str
    call_id: str
    at: float
    has_failed: bool
    outputs: list[Json]
    text: str = ""


class AgentRuns:
    def __init__(self, tables: ResultTables) -> None:
        self._tables = tables
        # The documents are kept, since a notebook may be renamed before its runs are written.
        self._unwritten: list[tuple[Document, AgentRun]] = []
        self._writer = WriteBehind("Saving an agent's runs", self._write)

    def add(self, document: Document, run: AgentRun) -> None:
        """If the run has no `text`, that is made from its outputs."""
        self._unwritten.append((document, run))
        self._writer.schedule()

    async def of_turns(self, turn_ids: Collection[str]) -> list[AgentRun]:
        await self._writer.flush()
        rows = await self._tables.runs(turn_ids)
        return await asyncio.to_thread(list, map(_from_row, rows))

    async def close(self) -> None:
        await self._writer.close()

    async def _write(self) -> None:
        runs = [replace(run, file=document.location.file) for document, run in self._unwritten]
        self._unwritten = []
        if runs:
            await self._tables.add_runs(await asyncio.to_thread(list, map(_to_row, runs)))


def _to_row(run: AgentRun) -> RunRow:
    fields = vars(run) | {
        "code": cut(run.code, _MAX_CODE_CHARACTERS),
        "outputs": _bounded(run.outputs),
        "text": cut(run.text or render(run.outputs).text, _MAX_TEXT_CHARACTERS),
    }
    del fields["file"], fields["turn_id"]
    return RunRow(run.turn_id, run.file, json.dumps(fields))


def _from_row(row: RunRow) -> AgentRun:
    return AgentRun(file=row.file, turn_id=row.turn_id, **json.loads(row.body))


def _bounded(outputs: Sequence[Json]) -> list[Json]:
    """The outputs that fit, with a note if any did not."""
    kept, room = [], _MAX_OUTPUT_CHARACTERS
    for output in outputs:
        if output.get("output_type") == "stream":
            output = output | {"text": cut(output["text"], _MAX_TEXT_CHARACTERS)}
        size = len(json.dumps(output))
        if size <= room:
            kept.append(output)
            room -= size
    if len(kept) < len(outputs):
        kept.append({"output_type": "stream", "name": "stderr", "text": _TOO_LARGE})
    return kept
