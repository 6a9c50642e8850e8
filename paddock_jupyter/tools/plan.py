"""The tool with which an agent in Guided puts its plan to the user."""

from pydantic import ConfigDict, Field

from paddock_jupyter.access.calls import PreparedCall
from paddock_jupyter.engines.interface import ToolReply
from paddock_jupyter.tools.base import Tool


class ProposePlan(Tool[None, PreparedCall]):
    """Put a plan to the user, and wait until they approve it, ask for a change or reject it.

    Use it only when the chat is in Guided, where nothing can change or run before a plan is
    approved. Read what you need first. Once it is approved, carry it out in the same turn.
    """

    model_config = ConfigDict(extra="ignore")

    tool_name = "propose_plan"
    tool_kind = "plan"
    tool_title = "Propose a plan"

    plan: str = Field(
        min_length=1, description="In Markdown: the steps, what they change, and any risks."
    )

    async def prepare(self, call: PreparedCall, context: None) -> PreparedCall:
        return call

    async def run(self, call: PreparedCall, context: None) -> ToolReply:
        """The policy always asks about a plan, so this runs only after the user approved it."""
        return ToolReply("The user approved the plan. Carry it out now.")
