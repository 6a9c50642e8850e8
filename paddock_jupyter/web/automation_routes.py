"""The routes about routines, and about a project's notes."""

import asyncio
import json

from paddock_jupyter.automation import schedules
from paddock_jupyter.protocol.base import Model
from paddock_jupyter.protocol.notes import ChangeNotes
from paddock_jupyter.protocol.routines import (
    RoutineDefinition,
    RoutineList,
    RunList,
    SchedulePreview,
    WebhookKey,
)
from paddock_jupyter.web.backend import Backend
from paddock_jupyter.web.exchange import Request

_PREVIEWED_RUNS = 3


async def list_routines(backend: Backend, _request: Request) -> Model:
    routines = await backend.routines.all()
    return RoutineList(routines=routines, problems=await backend.routines.problems(routines))


async def create(backend: Backend, request: Request) -> Model:
    return await backend.routines.create(RoutineDefinition.parse(request.body))


async def change(backend: Backend, request: Request) -> Model:
    row = await backend.routines.row(request.ids["routine"])
    return await backend.routines.replace(row.id, row.definition.changed_by(request.body))


async def delete(backend: Backend, request: Request) -> Model:
    await backend.routines.delete(request.ids["routine"])
    return Model()


async def run(backend: Backend, request: Request) -> Model:
    row = await backend.routines.row(request.ids["routine"])
    return await backend.log.get(await backend.routines.run(row, "manual"))


async def runs(backend: Backend, request: Request) -> Model:
    return RunList(runs=await backend.routines.runs(request.ids["routine"]))


async def replace_key(backend: Backend, request: Request) -> Model:
    return WebhookKey(key=await backend.webhooks.replace_key(request.ids["routine"]))


async def remove_key(backend: Backend, request: Request) -> Model:
    await backend.webhooks.remove_key(request.ids["routine"])
    return Model()


async def deliver(backend: Backend, request: Request) -> str:
    key, delivery_id = request.query.get("key", ""), request.query.get("delivery")
    reply = await backend.webhooks.deliver(request.ids["routine"], key, delivery_id, request.body)
    return json.dumps(reply)


async def preview(backend: Backend, request: Request) -> Model:
    line, zone = request.query.get("schedule", ""), request.query.get("timezone", "UTC")
    now = backend.routines.clock()
    times = await asyncio.to_thread(schedules.next_runs, line, zone, now, _PREVIEWED_RUNS)
    return SchedulePreview(words=schedules.in_words(line), next_runs=times)


async def notes(backend: Backend, request: Request) -> Model:
    return await backend.notes.describe(request.ids["project"])


async def change_notes(backend: Backend, request: Request) -> Model:
    return await backend.notes.change(request.ids["project"], ChangeNotes.parse(request.body))
