"""Writes the TypeScript types of the protocol from the Python ones."""

import json
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from paddock_jupyter.protocol import (
    agents,
    assist,
    cells,
    changes,
    commands,
    events,
    evidence,
    frames,
    notebooks,
    notes,
    opinions,
    resources,
    results,
    routines,
    variants,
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
    | assist.AnswerEnd
    | assist.AnswerText
    | assist.AssistReady
    | resources.SpeechModel
    | evidence.ClaimList
    | evidence.KeptCell
    | evidence.SourceOutput
    | notes.ProjectNotes
    | opinions.ReviewerList
    | opinions.SecondOpinionList
    | results.NotebookStatus
    | results.SavedReport
    | results.StaleRun
    | routines.RoutineList
    | routines.RunList
    | routines.SchedulePreview
    | routines.WebhookKey
    | cells.CellPlace
    | cells.NotebookChoices
    | changes.CellRevertPlan
    | changes.ChangeList
    | changes.FileDiff
    | changes.PullRequestPlan
    | changes.RestoredVariables
    | changes.RestoreStatus
    | changes.Review
    | changes.RewindPlan
    | changes.RewindableSteps
    | changes.WorktreeState
    | resources.FileList
    | resources.Folder
    | resources.LocatedFiles
    | resources.PlainText
    | resources.SearchHits
    | resources.SlashCommands
    | resources.Tail
    | frames.Page
    | variants.AdoptionPlan
    | variants.Comparison
    | variants.NotebookPaths
    | variants.StartedVariant
    | variants.VariantList
)
_COMMANDS = (
    commands.SendMessage
    | assist.CellRequest
    | assist.EditRequest
    | assist.WarmAssist
    | commands.ChangeChat
    | commands.EditQueued
    | commands.AnswerRequest
    | commands.WarmChat
    | commands.OpenProject
    | commands.LocateFiles
    | commands.ForkChat
    | variants.Adopt
    | variants.StartVariant
    | variants.StartVariantWithoutChat
    | commands.RevertChat
    | commands.RestoreTail
    | commands.CompactChat
    | commands.PromoteChat
    | commands.MoveProject
    | commands.Enhance
    | commands.Discard
    | commands.RevertCell
    | commands.Publish
    | commands.MarkRead
    | notebooks.FromTab
    | commands.Watch
    | notes.ChangeNotes
    | opinions.AskOpinion
    | opinions.SendFinding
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
