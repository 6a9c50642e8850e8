"""The public routes and the events."""

import ast
import inspect
import json
from typing import get_args

from paddock_jupyter.protocol import (
    agents,
    changes,
    events,
    evidence,
    notes,
    resources,
    results,
    routines,
    variants,
)
from paddock_jupyter.web.routes import ROUTES
from protocol.surface import schemas

# The keys are names for the record, so a class can be renamed without changing it.
_REPLY_MODELS = {
    "Agent": agents.Agent,
    "AgentFile": agents.AgentFile,
    "AgentList": agents.AgentList,
    "Attachment": resources.Attachment,
    "Chat": resources.Chat,
    "ClaimList": evidence.ClaimList,
    "ChatList": resources.ChatList,
    "NotebookStatus": results.NotebookStatus,
    "Notes": notes.ProjectNotes,
    "Project": resources.Project,
    "ProjectList": resources.ProjectList,
    "RewindPlan": changes.RewindPlan,
    "Routine": routines.Routine,
    "RoutineList": routines.RoutineList,
    "RunList": routines.RunList,
    "SavedReport": results.SavedReport,
    "SearchHits": resources.SearchHits,
    "StaleRun": results.StaleRun,
    "StartedVariant": variants.StartedVariant,
    "WebhookKey": routines.WebhookKey,
}

# A route's signature does not say what it replies with. A name in lower case has no model.
_REPLIES = {
    "GET projects": "ProjectList",
    "POST projects": "Project",
    "GET projects/{project}/notes": "Notes",
    "PATCH projects/{project}/notes": "Notes",
    "GET chats": "ChatList",
    "GET chats/{chat}": "Chat",
    "PATCH chats/{chat}": "Chat",
    "DELETE chats/{chat}": "empty",
    "POST chats/{chat}/messages": "Chat",
    "GET chats/{chat}/events": "events",
    "POST chats/{chat}/stop": "Chat",
    "POST chats/{chat}/requests/{request}": "Chat",
    "POST chats/{chat}/queue/send": "Chat",
    "POST chats/{chat}/queue/{message}/send": "Chat",
    "PATCH chats/{chat}/queue/{message}": "Chat",
    "DELETE chats/{chat}/queue/{message}": "Chat",
    "POST chats/{chat}/fork": "Chat",
    "POST chats/{chat}/variants": "StartedVariant",
    "POST chats/{chat}/revert": "Chat",
    "POST chats/{chat}/clear": "Chat",
    "POST chats/{chat}/compact": "Chat",
    "POST chats/{chat}/reset": "Chat",
    "POST chats/{chat}/promote": "Chat",
    "GET chats/{chat}/export": "file",
    "GET chats/{chat}/evidence": "ClaimList",
    "GET chats/{chat}/turns/{turn}/rewind": "RewindPlan",
    "POST chats/{chat}/turns/{turn}/rewind": "Chat",
    "GET notebooks/status": "NotebookStatus",
    "POST notebooks/run-stale": "StaleRun",
    "POST notebooks/restore": "RestoredVariables",
    "GET notebooks/report": "file",
    "POST notebooks/report": "SavedReport",
    "GET search": "SearchHits",
    "POST attachments": "Attachment",
    "GET attachments/{attachment}": "file",
    "GET agents": "AgentList",
    "PUT agents/{agent}": "Agent",
    "DELETE agents/{agent}": "empty",
    "POST agents/{agent}/publish": "Agent",
    "GET agents/{agent}/export": "AgentFile",
    "POST agents/import": "Agent",
    "GET routines": "RoutineList",
    "POST routines": "Routine",
    "PATCH routines/{routine}": "Routine",
    "DELETE routines/{routine}": "empty",
    "POST routines/{routine}/run": "Chat",
    "GET routines/{routine}/runs": "RunList",
    "POST routines/{routine}/webhook": "WebhookKey",
    "DELETE routines/{routine}/webhook": "empty",
    "POST hooks/{routine}": "chat_id",
    "POST mcp": "mcp",
    "GET mcp": "empty",
}


def route_surface():
    surface = {}
    for (method, path), function in ROUTES.items():
        if path.startswith(("panel/", "kernel/")):
            continue
        route = f"{method} {path}"
        assert route in _REPLIES, f"Add the reply of {route} to _REPLIES in {__file__}."
        surface[f"route {route}"] = set()
        surface[f"route {route} > reply"] = {_REPLIES[route]}
        # It is there for every route, so that a first required field counts as a new demand.
        surface[f"route {route} > body"] = set()
        surface |= _inputs(f"route {route}", function)
    for name, model in _REPLY_MODELS.items():
        surface |= _output(f"reply {name}", model)
    return surface


def event_surface():
    surface = {}
    for event in get_args(get_args(events.Event)[0]):
        surface |= _output(f"event {event.model_fields['type'].default}", event)
    return surface


def _output(name, model):
    return schemas.describe(name, model.model_json_schema(mode="serialization"), is_input=False)


def _inputs(name, function):
    """The body and the query parameters, from the calls with which the route reads them."""

    def value_of(expression):
        return eval(expression, function.__globals__)

    surface = {}
    for call in ast.walk(ast.parse(inspect.getsource(function))):
        if not isinstance(call, ast.Call):
            continue
        called = ast.unparse(call.func)
        arguments = ", ".join(ast.unparse(argument) for argument in call.args)
        if called.endswith(".parse") and arguments.startswith("request.body"):
            schema = value_of(called.removesuffix(".parse")).model_json_schema()
            surface |= schemas.describe(f"{name} > body", schema, is_input=True)
        elif called.endswith(".definition.changed_by"):
            schema = routines.RoutineDefinition.model_json_schema() | {"required": []}
            surface |= schemas.describe(f"{name} > body", schema, is_input=True)
        elif called == "request.choice":
            parameter, *choices = value_of(f"[{arguments}]")
            surface[f"{name} > query {parameter}"] = {"optional", *map(json.dumps, choices)}
        elif called == "request.number":
            surface[f"{name} > query {call.args[0].value}"] = {"optional", "integer"}
        elif called == "request.query.get":
            surface[f"{name} > query {call.args[0].value}"] = {"optional", "string"}
    return surface
