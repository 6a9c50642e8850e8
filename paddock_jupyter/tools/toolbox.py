"""All of Paddock's own tools for one chat."""

import logging
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.engines.seam import Action, ToolReply, ToolSpec
from paddock_jupyter.projects.catalog import Workplace
from paddock_jupyter.protocol.agents import ToolGroup
from paddock_jupyter.protocol.errors import PaddockError
from paddock_jupyter.tools import management_manual, manual, planning
from paddock_jupyter.tools.management import Management
from paddock_jupyter.tools.notebook_tools import NotebookTools

_log = logging.getLogger(__name__)


class ChatToolbox:
    """`management` is None until the operator enables it."""

    def __init__(
        self, chat: Callable[[], ChatState], notebooks: NotebookTools, management: Management | None
    ) -> None:
        self._chat = chat
        self._notebooks = notebooks
        self._management = management

    def offer(
        self, groups: Collection[ToolGroup], place: Workplace
    ) -> tuple[tuple[ToolSpec, ...], str]:
        manuals: list[tuple[tuple[ToolSpec, ...], str]] = [((planning.SPEC,), "")]
        if "notebooks" in groups:
            manuals.append((manual.SPECS, manual.INSTRUCTIONS))
        if self._management and "chats" in groups and not place.is_scratch:
            manuals.append((management_manual.SPECS, management_manual.INSTRUCTIONS))
        tools = tuple(spec for specs, _ in manuals for spec in specs)
        return tools, "\n\n".join(words for _, words in manuals).strip()

    async def examine(self, action: Action, folder: Path) -> Action:
        if action.tool in manual.TOOLS:
            return await self._notebooks.examine(action, folder)
        if self._management and action.tool in management_manual.TOOLS:
            return await self._management.examine(action, self._chat())
        return action

    async def code_of(self, action: Action, folder: Path) -> list[str]:
        return await self._notebooks.code_of(action, folder)

    async def call(self, tool: str, arguments: Mapping[str, Any], folder: Path) -> ToolReply:
        try:
            if tool in manual.TOOLS:
                return await self._notebooks.call(tool, arguments, folder)
            if self._management and tool in management_manual.TOOLS:
                text = await self._management.call(tool, arguments, self._chat())
                # Its first line is JSON, which is no summary.
                return ToolReply(text, summary="")
            return planning.APPROVED
        except (PaddockError, OSError) as error:
            return ToolReply(str(error), failed=True)
        except Exception as error:
            _log.exception("The tool %s failed", tool)
            return ToolReply(f"Paddock could not do this: {error!r}", failed=True)

    def files_may_have_changed(self, folder: Path) -> None:
        self._notebooks.files_may_have_changed(folder)
