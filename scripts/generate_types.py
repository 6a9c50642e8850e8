"""Writes the TypeScript types of the protocol from the Python ones."""

import json
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from paddock_jupyter.protocol import (
    agents,
    changes,
    commands,
    events,
    frames,
    notebooks,
    notes,
    resources,
    routines,
)

TARGET = Path(__file__).parents[1] / "js/src/protocol/generated.ts"

_HEADER = "// Generated from paddock_jupyter/protocol by scripts/generate_types.py. Do not edit.\n"
_UNIONS: dict[str, Any] = {
    "ChatEvent": events.Event,
    "Frame": frames.Frame,
    "TabFrame": notebooks.TabFrame,
}
_REPLIES = (
    resources.EngineStatus
    | agents.AgentList
    | resources.SpeechModel
    | notes.ProjectNotes
    | routines.RoutineList
    | routines.RunList
    | routines.SchedulePreview
    | routines.WebhookKey
    | changes.ChangeList
    | changes.FileDiff
    | changes.PullRequestPlan
    | changes.Review
    | changes.RewindPlan
    | changes.WorktreeState
    | resources.FileList
    | resources.Folder
    | resources.LocatedFiles
    | resources.PlainText
    | resources.SearchHits
    | resources.SlashCommands
    | resources.Tail
    | frames.Page
)
_COMMANDS = (
    commands.SendMessage
    | commands.ChangeChat
    | commands.EditQueued
    | commands.AnswerRequest
    | commands.WarmChat
    | commands.OpenProject
    | commands.LocateFiles
    | commands.ForkChat
    | commands.RevertChat
    | commands.RestoreTail
    | commands.CompactChat
    | commands.PromoteChat
    | commands.Enhance
    | commands.Discard
    | commands.Publish
    | commands.MarkRead
    | notebooks.FromTab
    | commands.Watch
    | notes.ChangeNotes
    | routines.RoutineDefinition
)
_PRIMITIVES = {"integer": "number", "object": "Record<string, unknown>"}

Schema = dict[str, Any]


def typescript() -> str:
    unions = {
        name: TypeAdapter(union).json_schema(mode="serialization")
        for name, union in _UNIONS.items()
    }
    replies = TypeAdapter(_REPLIES).json_schema(mode="serialization")
    models: dict[str, Schema] = {}
    for schema in [*unions.values(), replies, TypeAdapter(_COMMANDS).json_schema()]:
        models |= schema["$defs"]
    parts = [_interface(name, model) for name, model in sorted(models.items())]
    for name, union in unions.items():
        members = "".join(f"\n  | {_type(member)}" for member in union["oneOf"])
        parts.append(f"export type {name} ={members};\n")
    return "\n".join([_HEADER, *parts])


def _interface(name: str, model: Schema) -> str:
    fields = [
        f"  {field}{'' if field in model.get('required', []) else '?'}: {_type(schema)};\n"
        for field, schema in model["properties"].items()
    ]
    return f"export interface {name} {{\n{''.join(fields)}}}\n"


def _type(schema: Schema) -> str:
    match schema:
        case {"$ref": str(reference)}:
            return reference.rpartition("/")[2]
        case {"discriminator": _} if "user_message" in schema["discriminator"]["mapping"]:
            return "ChatEvent"
        case {"anyOf": list(members)}:
            return " | ".join(map(_type, members))
        case {"const": value}:
            return json.dumps(value)
        case {"enum": list(values)}:
            return " | ".join(map(json.dumps, values))
        case {"type": "array", "items": dict(items)}:
            return f"Array<{_type(items)}>"
        case {"additionalProperties": dict(values)} if values:
            return f"Record<string, {_type(values)}>"
        case {"patternProperties": dict(patterns)}:
            return f"Record<string, {_type(*patterns.values())}>"
        case _:
            return _PRIMITIVES.get(schema["type"], str(schema["type"]))


if __name__ == "__main__":
    TARGET.write_text(typescript(), encoding="utf-8")
