"""What a turn needs from Paddock's own tools.

Tools lie in a higher layer, because some of them start turns. So turns know only this interface.
"""

from collections.abc import Collection
from pathlib import Path
from typing import Protocol

from paddock_jupyter.access.calls import PreparedCall
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.engines.interface import OwnCall, ToolReply, ToolSpec
from paddock_jupyter.protocol.agents import ToolGroup


class Toolbox(Protocol):
    def offer(
        self, groups: Collection[ToolGroup], *, is_scratch: bool
    ) -> tuple[tuple[ToolSpec, ...], str]:
        """The tools for an agent that has these groups, and the instructions that go with them."""

    def offer_to_reviewer(self) -> tuple[tuple[ToolSpec, ...], str]:
        """The tools and instructions for a chat that gives a second opinion."""

    async def prepare(self, request: OwnCall, chat: ChatState, folder: Path) -> PreparedCall:
        """Work out what the call would touch and run. Changes nothing, and never raises."""

    async def run(self, call: PreparedCall, chat: ChatState, folder: Path) -> ToolReply:
        """A failure is returned as a reply. Cancelling this interrupts the code that it runs."""
