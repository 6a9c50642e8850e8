"""The tool with which an agent in Guided puts its plan to the user."""

from paddock_jupyter.engines.seam import ToolReply, ToolSpec

SPEC = ToolSpec(
    name="propose_plan",
    kind="plan",
    title="Propose a plan",
    description=(
        "Put a plan to the user, and wait until they approve it, ask for a change or reject it. "
        "Use it only when the chat is in Guided, where nothing can change or run before a plan is "
        "approved. Read what you need first. Once it is approved, carry it out in the same turn."
    ),
    schema={
        "type": "object",
        "properties": {
            "plan": {
                "type": "string",
                "minLength": 1,
                "description": "In Markdown: the steps, what they change, and any risks.",
            }
        },
        "required": ["plan"],
    },
)

APPROVED = ToolReply("The user approved the plan. Carry it out now.")
