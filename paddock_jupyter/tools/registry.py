"""Finds the tools, offers them to chats, and prepares and runs their calls."""

import asyncio
import inspect
import logging
import pkgutil
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from paddock_jupyter.access.calls import PreparedCall
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.engines.interface import OwnCall, ToolReply, ToolSpec
from paddock_jupyter.notebooks.outputs.rendering import cut
from paddock_jupyter.protocol.agents import ToolGroup
from paddock_jupyter.protocol.errors import NotFoundError, PaddockError
from paddock_jupyter.tools.base import MAX_REPLY_CHARACTERS, Tool

ToolClass = type[Tool[Any, Any]]

_CUT_NOTE_CHARACTERS = 100

_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class ToolFamily:
    """Tools that use the same services, and that an agent either has or lacks together."""

    tools: Sequence[ToolClass]
    # Builds the tools' context from the calling chat and its folder.
    context: Callable[[ChatState, Path], object]
    # With None, every agent has these tools.
    group: ToolGroup | None = None
    instructions: str = ""
    for_scratch_chats: bool = True
    # Only the chats that give second opinions have these tools.
    for_reviewers: bool = False


@cache
def spec_of(tool: ToolClass) -> ToolSpec:
    return tool.spec()


def find_tools(*modules: ModuleType) -> list[ToolClass]:
    """The tools that these modules define. For a package, those in all of its modules. Blocks."""
    tools: list[ToolClass] = []
    for module in modules:
        for value in list(vars(module).values()):
            is_defined_here = inspect.isclass(value) and value.__module__ == module.__name__
            if is_defined_here and issubclass(value, Tool) and hasattr(value, "tool_name"):
                # Building the schema now finds a faulty definition at once.
                spec_of(value)
                tools.append(value)
        for inner in pkgutil.iter_modules(getattr(module, "__path__", [])):
            tools += find_tools(import_module(f"{module.__name__}.{inner.name}"))
    return tools


class ToolRegistry:
    """The Toolbox that turns use. It starts empty, so turns can be built before any tool."""

    def __init__(self) -> None:
        self._families: list[ToolFamily] = []
        self._tools: dict[str, tuple[ToolClass, ToolFamily]] = {}

    def register(self, family: ToolFamily) -> None:
        self._families.append(family)
        for tool in family.tools:
            if tool.tool_name in self._tools:
                raise ValueError(f"Two tools are named {tool.tool_name}.")
            self._tools[tool.tool_name] = (tool, family)

    def offer(
        self, groups: Collection[ToolGroup], *, is_scratch: bool
    ) -> tuple[tuple[ToolSpec, ...], str]:
        specs: list[ToolSpec] = []
        instructions: list[str] = []
        for family in self._families:
            if family.for_reviewers:
                continue
            is_wanted = family.group is None or family.group in groups
            if is_wanted and (family.for_scratch_chats or not is_scratch):
                specs += [replace(spec_of(tool), group=family.group or "") for tool in family.tools]
                instructions.append(family.instructions)
        return tuple(specs), "\n\n".join(instructions).strip()

    def offer_to_reviewer(self) -> tuple[tuple[ToolSpec, ...], str]:
        """A reviewer has its own tools, and those notebook tools that only read."""
        specs = [
            replace(spec_of(tool), group=family.group or "")
            for tool, family in self._tools.values()
            if family.for_reviewers
            or (family.group == "notebooks" and tool.tool_kind in ("read", "search"))
        ]
        own_families = (family for family in self._families if family.for_reviewers)
        return tuple(specs), "\n\n".join(family.instructions for family in own_families)

    async def prepare(self, request: OwnCall, chat: ChatState, folder: Path) -> PreparedCall:
        try:
            if request.tool not in self._tools:
                raise NotFoundError(f"There is no tool {request.tool}.")
            tool_class, family = self._tools[request.tool]
            tool = tool_class.parse(request.arguments)
            call = tool.new_call(request.call_id, chat.open_turn)
            prepared: PreparedCall = await tool.prepare(call, family.context(chat, folder))
        except Exception as error:
            # The call can only fail, so the model is told why and the user is not asked.
            return PreparedCall(
                id=request.call_id,
                turn_id=chat.open_turn,
                tool=request.tool,
                title=request.tool,
                kind="other",
                harmless=True,
                error=_explain(request.tool, error),
            )
        return prepared

    async def run(self, call: PreparedCall, chat: ChatState, folder: Path) -> ToolReply:
        if not isinstance(call.arguments, Tool):
            return ToolReply(call.error, failed=True)
        _, family = self._tools[call.tool]
        try:
            return await run_tool(call.arguments, call, family.context(chat, folder))
        except Exception as error:
            return ToolReply(_explain(call.tool, error), failed=True)


async def run_tool(tool: Tool[Any, Any], call: PreparedCall, context: object) -> ToolReply:
    work = tool.run(call, context)
    reply = await (asyncio.shield(work) if tool.finishes_despite_stop(call) else work)
    if len(reply.text) > MAX_REPLY_CHARACTERS:
        return replace(reply, text=cut(reply.text, MAX_REPLY_CHARACTERS - _CUT_NOTE_CHARACTERS))
    return reply


def _explain(tool_name: str, error: Exception) -> str:
    if isinstance(error, PaddockError | OSError):
        return str(error)
    _log.error("The tool %s failed", tool_name, exc_info=error)
    return f"Paddock could not do this: {error!r}"
