"""What a turn needs of Paddock's own tools, which lie above it."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, Protocol

from paddock_jupyter.engines.seam import Action, ToolReply, ToolSpec
from paddock_jupyter.projects.catalog import Workplace
from paddock_jupyter.protocol.agents import ToolGroup


class Toolbox(Protocol):
    """One chat's. `folder` is where that chat works."""

    def offer(
        self, groups: Collection[ToolGroup], place: Workplace
    ) -> tuple[tuple[ToolSpec, ...], str]:
        """The tools for an agent that has these groups, and its instructions about them."""

    async def examine(self, action: Action, folder: Path) -> Action:
        """The call of one of these tools, filled in with what it would touch."""

    async def code_of(self, action: Action, folder: Path) -> list[str]:
        """What the call would run, for its approval. It then runs that code or none."""

    async def call(self, tool: str, arguments: Mapping[str, Any], folder: Path) -> ToolReply:
        """A failure is a reply too. Cancelling it interrupts what it runs."""

    def files_may_have_changed(self, folder: Path) -> None:
        """Called after each tool call of any kind."""
