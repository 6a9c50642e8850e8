"""What has happened since the chat's last turn, as the start of the next one tells the agent."""

import asyncio
import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.notebooks.documents.locations import NotebookLocation
from paddock_jupyter.protocol.errors import PaddockError
from paddock_jupyter.results.news import NotebookNews
from paddock_jupyter.results.untold import Untold
from paddock_jupyter.turns.dependencies import Dependencies

_MAX_NOTEBOOKS = 5
# A notebook that takes longer to read and assess is left for the next turn.
_SECONDS = 10


class TurnOpening:
    def __init__(self, dependencies: Dependencies) -> None:
        self._notebooks = dependencies.notebooks
        self._results = dependencies.results
        self._evidence = dependencies.evidence

    async def news(self, chat: ChatState, folder: Path, in_view: Sequence[Path]) -> list[Untold]:
        """No part has text if nothing has changed. `in_view` are the notebooks on the screen."""
        used = await self._results.views.files(chat.id, _MAX_NOTEBOOKS)
        notebooks = await asyncio.to_thread(self._notebooks_in, folder, [*in_view, *used])
        news = [self._about_notebook(*one, chat) for one in notebooks]
        return await asyncio.gather(*news, self._about_figures(chat))

    async def _about_figures(self, chat: ChatState) -> Untold:
        with suppress(PaddockError, TimeoutError):
            return await asyncio.wait_for(self._evidence.new_doubts(chat), _SECONDS)
        return Untold()

    def _notebooks_in(
        self, folder: Path, files: Sequence[Path]
    ) -> list[tuple[NotebookLocation, Path]]:
        """Those in the chat's folder, with their paths from it. Reading any other needs approval.

        This blocks.
        """
        locate, found = self._notebooks.locator.locate, {}
        top = locate(folder).file
        for file in files:
            if file.suffix.lower() == ".ipynb" and "\0" not in str(file):
                location = locate(file)
                # Unlike `Path.is_file`, this does not raise for a name that is too long.
                is_file = os.path.isfile(location.file)  # noqa: PTH113
                if is_file and location.file.is_relative_to(top):
                    found[location.file] = (location, location.file.relative_to(top))
        return list(found.values())[:_MAX_NOTEBOOKS]

    async def _about_notebook(
        self, location: NotebookLocation, path: Path, chat: ChatState
    ) -> Untold:
        news = NotebookNews(self._results, chat, self._notebooks.documents.at(location))
        name = f"`{path.as_posix()}`"
        try:
            untold = await asyncio.wait_for(news.since_last_turn(), _SECONDS)
        except (PaddockError, TimeoutError):
            # To the agent, silence means that nothing has changed.
            return Untold(
                f"Paddock could not find out whether the notebook {name} or its kernel has "
                "changed. Call notebook_outline before you rely on it."
            )
        heading = (
            f"News of the notebook {name}. Any edits and runs were made since your last turn "
            "began, by the user or another chat:"
        )
        return replace(untold, text=f"{heading}\n{untold.text}") if untold.text else untold
