"""Turns a JSON schema into items of a surface."""

import json
from collections import defaultdict

_LIMITS = ("minimum", "maximum", "minLength", "maxLength", "minItems", "maxItems")


def describe(name, schema, *, is_input):
    """The item `name` and all that it holds. Only an input has limits and required fields."""
    surface = defaultdict(set)
    definitions = schema.get("$defs", {})

    def visit(name, part):
        surface[name] |= _allowed(part)
        if is_input:
            surface[name] |= {f"{limit}={part[limit]}" for limit in _LIMITS if limit in part}
        if "$ref" in part:
            visit(name, definitions[part["$ref"].rpartition("/")[2]])
        for member in part.get("anyOf", []) + part.get("oneOf", []):
            visit(name, member)
        for field, field_schema in part.get("properties", {}).items():
            visit(f"{name} > {field}", field_schema)
            if is_input:
                is_required = field in part.get("required", [])
                surface[f"{name} > {field}"].add("required" if is_required else "optional")
        for member in _members(part):
            visit(f"{name} > each", member)

    visit(name, schema)
    return dict(surface)


def _allowed(schema):
    if "const" in schema:
        return {json.dumps(schema["const"])}
    if "enum" in schema:
        return {json.dumps(value) for value in schema["enum"]}
    types = schema.get("type", [])
    return {types} if isinstance(types, str) else set(types)


def _members(schema):
    """The schemas of a list's items, or of a dictionary's values."""
    members = [schema.get("items"), schema.get("additionalProperties")]
    members += schema.get("patternProperties", {}).values()
    return [member for member in members if isinstance(member, dict)]
