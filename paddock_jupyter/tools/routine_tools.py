"""The tools that manage routines."""

import json

from paddock_jupyter.automation.routines import Routines
from paddock_jupyter.protocol.errors import LimitError
from paddock_jupyter.protocol.routines import RoutineDefinition
from paddock_jupyter.tools import management_manual as manual
from paddock_jupyter.tools.callers import Caller


class RoutineTools:
    def __init__(self, routines: Routines) -> None:
        self._routines = routines

    async def list(self, call: manual.RoutinesList, caller: Caller) -> str:
        project_id = caller.project(call.project_id)
        routines = (one for one in await self._routines.all() if one.project_id == project_id)
        return "\n".join(routine.to_json() for routine in routines) or "None."

    async def save(self, call: manual.RoutineSave, caller: Caller) -> str:
        if call.routine_id:
            before = (await self._routines.row(call.routine_id)).definition.model_dump()
        else:
            chat = caller.chat
            before = chat.model_dump(include={"project_id", "engine", "access"}) if chat else {}
            before["agent_id"] = chat.agent.id if chat and chat.agent else None
        given = call.model_dump(exclude={"routine_id"}, exclude_unset=True)
        definition = RoutineDefinition.parse(json.dumps(before | given))
        caller.check_access(definition.access, definition.dont_ask)
        if call.routine_id:
            return (await self._routines.replace(call.routine_id, definition)).to_json()
        return (await self._routines.create(definition)).to_json()

    async def run(self, call: manual.RoutineRun, caller: Caller) -> str:
        row = await self._routines.row(call.routine_id)
        caller.check_access(row.definition.access, row.definition.dont_ask)
        if row.id in caller.causes:
            raise LimitError("This chat came of that routine, and cannot run it again.")
        return json.dumps({"id": await self._routines.run(row, "manual", causes=caller.causes)})

    async def delete(self, call: manual.RoutineDelete, _caller: Caller) -> str:
        await self._routines.delete(call.routine_id)
        return "Deleted."
