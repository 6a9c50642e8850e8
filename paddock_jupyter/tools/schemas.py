"""Shortens a tool's JSON schema, since the model is sent every tool with every request."""

from typing import Any

Schema = dict[str, Any]


def compact(schema: Schema, definitions: Schema | None = None) -> Schema:
    """The same schema without titles and null defaults, and with its references filled in."""
    definitions = schema.get("$defs", {}) if definitions is None else definitions
    result = {key: value for key, value in schema.items() if key not in ("title", "$defs")}
    if reference := result.pop("$ref", None):
        result = compact(definitions[reference.rpartition("/")[2]], definitions) | result
    if result.get("default", "") is None:
        del result["default"]
    if "properties" in schema:
        properties = schema["properties"].items()
        result["properties"] = {name: compact(part, definitions) for name, part in properties}
    if "items" in schema:
        result["items"] = compact(schema["items"], definitions)
    match result.get("anyOf"):
        case [member, {"type": "null"}]:
            del result["anyOf"]
            result = _or_null(compact(member, definitions)) | result
    return result


def _or_null(schema: Schema) -> Schema:
    nullable = schema | {"type": [schema["type"], "null"]}
    if "enum" in schema:
        nullable["enum"] = [*schema["enum"], None]
    return nullable
