"""What one snapshot holds. It is stored as JSON, so a new field needs a default."""

from collections.abc import Mapping
from functools import cached_property

from pydantic import BaseModel, Field

from paddock_jupyter.notebooks.in_kernel.snapshots.chunks import Chunk


class Variable(BaseModel):
    # Equal for equal values of one name. For a value that cannot be pickled, it is its identity.
    fingerprint: str
    # Why it is not in the snapshot, or "".
    reason: str
    # The other variables with which it directly shares an object or an array's memory.
    shares_with: list[str]
    # The library of its type.
    library: str
    # For a module's own object, which is saved by name: the fingerprint of what it held.
    module_content: str


class Pickled(BaseModel):
    fingerprint: str
    stream: list[Chunk]
    buffers: list[list[Chunk]]


class Part(Pickled):
    """Variables that load together. `needs` are the classes and functions that load before."""

    names: list[str]
    needs: list[str]


class SavedKernel(BaseModel):
    variables: dict[str, Variable]
    # Each comes after those that it needs.
    parts: list[Part]
    # Null for a setting that could not be saved.
    settings: dict[str, Pickled | None]
    imports: list[str]
    life_id: str
    # In seconds since 1970.
    at: float
    # The runs that led to these values, as the record of runs stores them.
    history: list[Chunk]
    # If only some variables were asked for: those. Whatever is tied to them is saved too.
    asked_for: list[str] | None = None
    # The variables that this kernel lacks because an earlier restore could not load them.
    lost: list[str] = Field(default_factory=list)
    # The name of the stored manifest. It is not itself stored.
    name: str = Field("", exclude=True)

    @cached_property
    def part_of(self) -> dict[str, Part]:
        return {name: part for part in self.parts for name in part.names}

    @property
    def left_out(self) -> dict[str, str]:
        return {name: one.reason for name, one in self.variables.items() if one.reason}

    def replace_fingerprints(self, same_as: Mapping[str, str]) -> None:
        for variable in self.variables.values():
            variable.fingerprint = same_as.get(variable.fingerprint, variable.fingerprint)
        for pickled in (*self.parts, *filter(None, self.settings.values())):
            pickled.fingerprint = same_as.get(pickled.fingerprint, pickled.fingerprint)

    def covers(self, name: str) -> bool:
        """Whether it can tell what the variable was, or that there was none."""
        return self.asked_for is None or name in self.variables or name in self.asked_for

    def fingerprint(self, name: str) -> str | None:
        variable = self.variables.get(name)
        return variable.fingerprint if variable else None

    def setting_fingerprint(self, name: str) -> str | None:
        setting = self.settings.get(name)
        return setting.fingerprint if setting else None
