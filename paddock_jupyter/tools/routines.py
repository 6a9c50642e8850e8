"""The tools that list, save, run and delete routines."""

import json
from typing import Annotated, Any

from pydantic import Field

from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.protocol.base import Access
from paddock_jupyter.protocol.commands import Id
from paddock_jupyter.protocol.errors import LimitError
from paddock_jupyter.protocol.routines import RoutineDefinition, RoutineEvent
from paddock_jupyter.tools.management import (
    ManagementContext,
    ManagementTool,
    ProjectId,
    warning_for_project,
)

RoutineId = Annotated[Id, Field(description="From routines_list.")]


class RoutinesList(ManagementTool):
    """List a project's routines: prompts that run in fresh chats, by the clock or on events."""

    tool_name = "routines_list"
    tool_kind = "read"
    tool_title = "List routines"

    project_id: ProjectId = None

    async def why_ask(self, chat: ChatState, context: ManagementContext) -> str:
        return warning_for_project(self.project_id, chat)

    async def carry_out(self, context: ManagementContext) -> str:
        project_id = context.caller.project(self.project_id)
        routines = (one for one in await context.routines.all() if one.project_id == project_id)
        return "\n".join(routine.to_json() for routine in routines) or "None."


class _RoutineChange(ManagementTool):
    tool_kind = "other"

    async def why_ask(self, chat: ChatState, context: ManagementContext) -> str:
        return "A routine runs with nobody watching."


class RoutineSave(_RoutineChange):
    """Make a routine or, with routine_id, change the fields that you give.

    A new one needs a name and a prompt, and runs by itself only once it is enabled.
    """

    tool_name = "routine_save"
    tool_title = "Save routine"

    routine_id: Id | None = None
    name: str | None = None
    prompt: str | None = Field(None, description="The whole job. Nobody is there to be asked.")
    project_id: ProjectId = None
    schedule: str | None = Field(None, description="A cron line of five fields, or empty.")
    timezone: str | None = Field(None, description="Such as Europe/Berlin. By default, UTC.")
    event: RoutineEvent | None = None
    access: Access | None = None
    dont_ask: bool | None = Field(None, description="Run commands and cells without approval.")
    enabled: bool | None = None

    async def carry_out(self, context: ManagementContext) -> str:
        routines = context.routines
        if self.routine_id:
            defaults = (await routines.row(self.routine_id)).definition.model_dump()
        else:
            defaults = _inherited_from(context.caller.chat)
        given = self.model_dump(exclude={"routine_id"}, exclude_unset=True)
        definition = RoutineDefinition.parse(json.dumps(defaults | given))
        context.caller.check_access(definition.access, definition.dont_ask)
        if self.routine_id:
            return (await routines.replace(self.routine_id, definition)).to_json()
        return (await routines.create(definition)).to_json()


class RoutineRun(_RoutineChange):
    """Run a routine now, and return its chat's id at once."""

    tool_name = "routine_run"
    tool_title = "Run a routine"

    routine_id: RoutineId

    async def carry_out(self, context: ManagementContext) -> str:
        caller, row = context.caller, await context.routines.row(self.routine_id)
        caller.check_access(row.definition.access, row.definition.dont_ask)
        if row.id in caller.causes:
            raise LimitError("That routine started this chat, so this chat cannot run it again.")
        return json.dumps({"id": await context.routines.run(row, "manual", causes=caller.causes)})


class RoutineDelete(_RoutineChange):
    """Delete a routine. The chats of its runs stay."""

    tool_name = "routine_delete"
    tool_title = "Delete a routine"

    routine_id: RoutineId

    async def carry_out(self, context: ManagementContext) -> str:
        await context.routines.delete(self.routine_id)
        return "Deleted."


def _inherited_from(chat: ChatState | None) -> dict[str, Any]:
    if chat is None:
        return {}
    settings = chat.model_dump(include={"project_id", "engine", "access"})
    return settings | {"agent_id": chat.agent.id if chat.agent else None}
