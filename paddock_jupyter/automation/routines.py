"""Stores routines and starts their runs."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from pathlib import Path
from uuid import uuid4

from paddock_jupyter.access import allowed_settings
from paddock_jupyter.agents.catalog import Agents
from paddock_jupyter.automation import schedules
from paddock_jupyter.projects.catalog import Projects
from paddock_jupyter.protocol import commands
from paddock_jupyter.protocol.base import Origin, Trigger, TurnLimits
from paddock_jupyter.protocol.errors import (
    ConflictError,
    ForbiddenError,
    NotFoundError,
    PaddockError,
)
from paddock_jupyter.protocol.resources import ServerOptions
from paddock_jupyter.protocol.routines import Routine, RoutineDefinition, Run
from paddock_jupyter.storage.routine_tables import NewRun, RoutineRow, RoutineTables
from paddock_jupyter.turns import preconditions
from paddock_jupyter.turns.new_chats import AutomatedSender

Send = Callable[[str, commands.SendMessage, AutomatedSender], Awaitable[object]]

_SENDERS: dict[Trigger, str] = {
    "schedule": "Schedule",
    "webhook": "Webhook",
    "event": "Event",
    "manual": "Run now",
}
_MESSAGE_FIELDS = {*commands.Settings.model_fields, "project_id", "agent_id"}


class Routines:
    """The routines that this server can run.

    `clock` returns milliseconds since 1970. The event `changed` is set whenever a routine is saved.
    """

    def __init__(
        self,
        tables: RoutineTables,
        *,
        projects: Projects,
        agents: Agents,
        send: Send,
        clock: Callable[[], int],
        flag_file: Path,
        options: ServerOptions,
    ) -> None:
        self.tables = tables
        self.clock = clock
        self.changed = asyncio.Event()
        self._projects = projects
        self._agents = agents
        self._send = send
        self._flag_file = flag_file
        self._options = options

    async def all(self) -> list[Routine]:
        rows = await self.under_root(await self.tables.rows())
        return sorted(map(_public, rows), key=lambda routine: routine.name.casefold())

    async def problems(self, routines: list[Routine]) -> dict[str, str]:
        """Why each routine cannot run, for those whose folder, agent or settings are now gone."""
        found = {}
        for routine in routines:
            try:
                await self._check_may_run(routine)
            except PaddockError as error:
                found[routine.id] = str(error)
        return found

    async def under_root(self, rows: list[RoutineRow]) -> list[RoutineRow]:
        """Keep the routines whose project is under this server's root, or that have none."""
        return [
            row for row in rows if await self._projects.is_under_root(row.definition.project_id)
        ]

    async def row(self, routine_id: str) -> RoutineRow:
        for row in await self.under_root(await self.tables.rows(routine_id)):
            return row
        raise NotFoundError(f"There is no routine {routine_id}.")

    async def get(self, routine_id: str) -> Routine:
        return _public(await self.row(routine_id))

    async def create(self, definition: RoutineDefinition) -> Routine:
        await self._check(definition)
        return await self._put(str(uuid4()), definition)

    async def replace(self, routine_id: str, definition: RoutineDefinition) -> Routine:
        """Save a new definition.

        A change that only disables the routine is not validated, so that a routine that can no
        longer run can still be switched off.
        """
        before = (await self.row(routine_id)).definition
        if definition != before.model_copy(update={"enabled": False}):
            await self._check(definition)
        return await self._put(routine_id, definition)

    async def delete(self, routine_id: str) -> None:
        await self.tables.delete((await self.row(routine_id)).id)

    async def runs(self, routine_id: str) -> list[Run]:
        return await self.tables.runs((await self.row(routine_id)).id)

    def next_run(self, definition: RoutineDefinition) -> int | None:
        if not definition.schedule.strip():
            return None
        return schedules.next_runs(definition.schedule, definition.timezone, self.clock(), 1)[0]

    async def run(
        self,
        row: RoutineRow,
        trigger: Trigger,
        *,
        trigger_data: str = "",
        causes: Sequence[str] = (),
        delivery_id: str | None = None,
    ) -> str:
        """Start a run and return the id of its chat.

        If the run cannot start, the error is recorded in the routine's history and raised.
        """
        routine = row.definition
        run = NewRun(row.id, self.clock(), trigger, delivery_id, str(uuid4()))
        try:
            if trigger == "webhook" and not routine.enabled:
                raise ConflictError("This routine is switched off.")
            chat_id = await self.tables.claim(run)
            if chat_id is None:
                raise ConflictError("The routine's last run is still going on.")
            if chat_id == run.chat_id:
                origin = Origin(
                    kind=trigger,
                    routine_id=row.id,
                    routine_name=routine.name,
                    causes=[*causes, row.id],
                    limits=self._limits(routine),
                )
                text = f"{routine.prompt}\n\n{trigger_data}".strip()
                fields = routine.model_dump(include=_MESSAGE_FIELDS)
                message = commands.SendMessage(id=str(uuid4()), text=text, **fields)
                sender = f"{_SENDERS[trigger]} · {routine.name}"
                await self._send(chat_id, message, AutomatedSender(sender, origin, routine.name))
        except (PaddockError, OSError) as error:
            await self.tables.note_problem(run, str(error))
            raise
        return chat_id

    async def _put(self, routine_id: str, definition: RoutineDefinition) -> Routine:
        if definition.enabled:
            await asyncio.to_thread(self._flag_file.touch)
        due = self.next_run(definition) if definition.enabled else None
        await self.tables.put(routine_id, definition, due)
        self.changed.set()
        return await self.get(routine_id)

    async def _check(self, routine: RoutineDefinition) -> None:
        preconditions.check_size(routine.prompt, self._options)
        schedules.zone(routine.timezone)
        await asyncio.to_thread(self.next_run, routine)
        await self._check_may_run(routine)

    async def _check_may_run(self, routine: RoutineDefinition) -> None:
        self._limits(routine)
        if routine.project_id:
            await self._projects.folder_of(routine.project_id)
        try:
            pinned = await self._agents.pin(routine.agent_id) if routine.agent_id else None
        except NotFoundError:
            raise NotFoundError("The routine's agent does not exist. Choose another.") from None
        allowed_settings.check(
            routine, self._options, (await self._agents.version(pinned)).definition.engine
        )

    def _limits(self, routine: RoutineDefinition) -> TurnLimits:
        requested = {"seconds": routine.limit_seconds, "output_bytes": routine.limit_output_bytes}
        limits = self._options.unattended.model_dump()
        for name, server_limit in limits.items():
            if (wanted := requested[name]) is None:
                continue
            if self._options.lock_budgets and server_limit and not 0 < wanted <= server_limit:
                raise ForbiddenError(
                    f"limit_{name}: this server allows 1 to {server_limit:,} (lock_budgets)."
                )
            limits[name] = wanted
        return TurnLimits(**limits)


def _public(row: RoutineRow) -> Routine:
    schedule = row.definition.schedule.strip()
    return Routine(
        id=row.id,
        schedule_words=schedules.in_words(schedule) if schedule else "",
        next_run_at=row.next_run_at,
        has_webhook=row.key_digest is not None,
        **row.definition.model_dump(),
    )
