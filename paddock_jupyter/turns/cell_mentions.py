"""Records which cells a reply mentions, as soon as the reply is whole."""

import asyncio
from contextlib import suppress
from pathlib import Path

from paddock_jupyter.engines import interface
from paddock_jupyter.notebooks.documents.locations import NotebookLocation
from paddock_jupyter.protocol import events
from paddock_jupyter.protocol.errors import PaddockError
from paddock_jupyter.results.mentions.numbering import Numbering
from paddock_jupyter.results.mentions.phrases import phrases_in
from paddock_jupyter.results.mentions.resolving import KnownNotebook, resolve
from paddock_jupyter.turns.dependencies import Dependencies

_MAX_NOTEBOOKS = 8
_MAX_MENTIONS = 500
# The turn waits for this, so a notebook that takes longer to read gets no links.
_SECONDS = 3


class CellMentions:
    """Serves one chat. It reads the log and notebooks only after a reply that may name a cell."""

    def __init__(self, chat_id: str, dependencies: Dependencies) -> None:
        self._chat_id = chat_id
        self._log = dependencies.log
        self._notebooks = dependencies.notebooks
        self._pieces: dict[str, list[str]] = {}
        self._numbering = Numbering()
        self._read_through = 0

    def hear(self, piece: events.Piece) -> None:
        if isinstance(piece, events.Text):
            self._pieces.setdefault(piece.message_id, []).append(piece.text)

    async def before(self, signal: interface.Signal, folder: Path) -> list[events.Event]:
        """The events to store before this signal, for the replies that it shows to be whole."""
        if isinstance(signal, events.Withdrawn):
            self._pieces.pop(signal.message_id, None)
        is_own_call = isinstance(signal, events.ToolCall) and not signal.parent_call_id
        if not (is_own_call or isinstance(signal, interface.TurnFinished | interface.Exited)):
            return []
        replies, self._pieces = self._pieces, {}
        found: list[events.Event] = []
        for message_id, pieces in replies.items():
            if mentions := await self._mentions_in("".join(pieces), folder):
                found.append(events.CellsMentioned(message_id=message_id, mentions=mentions))
        return found

    async def _mentions_in(self, text: str, folder: Path) -> list[events.CellMention]:
        phrases = (await asyncio.to_thread(phrases_in, text))[:_MAX_MENTIONS]
        if not phrases:
            return []
        await self._catch_up()
        locations = await asyncio.to_thread(self._locations, folder)
        if len(locations) > _MAX_NOTEBOOKS:
            return []
        notebooks = await asyncio.gather(*(self._read(*one) for one in locations))
        return await asyncio.to_thread(resolve, text, phrases, notebooks, self._numbering)

    async def _catch_up(self) -> None:
        async for lines in self._log.pages(self._chat_id, self._read_through):
            parsed = map(events.parse_event, [line.json for line in lines])
            await asyncio.to_thread(self._numbering.take, parsed)
            self._read_through = lines[-1].seq

    def _locations(self, folder: Path) -> list[tuple[NotebookLocation, bool]]:
        """Each notebook that the reply may be about, and whether it is in hand. This blocks."""
        numbering = self._numbering
        used: list[Path | str] = [folder / path for path in numbering.used_in_turn]
        others: list[Path | str] = [*numbering.in_view]
        if numbering.last_used:
            others.append(folder / numbering.last_used)
        found: dict[Path, tuple[NotebookLocation, bool]] = {}
        for path in [*used, *others]:
            if str(path).lower().endswith(".ipynb") and "\0" not in str(path):
                location = self._notebooks.locator.locate(path)
                found.setdefault(location.file, (location, path in used or not used))
        return list(found.values())

    async def _read(self, location: NotebookLocation, is_in_hand: bool) -> KnownNotebook:
        cell_ids = []
        if location.path is not None:
            document = self._notebooks.documents.at(location)
            with suppress(PaddockError, TimeoutError):
                notebook = await asyncio.wait_for(document.read(as_shown=True), _SECONDS)
                cell_ids = [cell.id for cell in notebook.cells]
        return KnownNotebook(location.path or location.name, cell_ids, is_in_hand)
