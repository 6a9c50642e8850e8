"""A tool as a model of its arguments, whose docstring is its whole description."""

import inspect
from collections.abc import Mapping
from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from paddock_jupyter.engines.seam import ToolSpec
from paddock_jupyter.protocol.errors import BadInputError
from paddock_jupyter.protocol.events import ToolKind


class ToolArguments(BaseModel):
    model_config = ConfigDict(extra="forbid")

    # Its name, its kind and its title.
    tool: ClassVar[tuple[str, ToolKind, str]]

    @classmethod
    def spec(cls) -> ToolSpec:
        schema = cls.model_json_schema()
        description = inspect.cleandoc(schema.pop("description"))
        for part in (schema, *schema["properties"].values()):
            del part["title"]
        return ToolSpec(*cls.tool, description, schema)

    @classmethod
    def parse(cls, arguments: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(arguments)
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
            raise BadInputError(f"The arguments are wrong. {'; '.join(faults)}.") from None
