"""What a chat's log says that each of its steps changed. A step is a turn, a rewind or an Adopt."""

from dataclasses import dataclass, field
from typing import Self

from paddock_jupyter.chats.cuts import Log
from paddock_jupyter.protocol import events


@dataclass(frozen=True)
class StepKinds:
    """Sets of ids. They tell a step whose checkpoint has been deleted from one that had none."""

    with_files: set[str] = field(default_factory=set)
    with_variables: set[str] = field(default_factory=set)
    # The rewinds that undid something other than a rewind.
    plain_rewinds: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, log: Log) -> Self:
        kinds = cls()
        for event in log:
            match event:
                case events.FilesChanged():
                    kinds.with_files.add(event.turn_id)
                case events.VariablesChanged():
                    kinds.with_variables.add(event.turn_id)
                case events.Adopted():
                    kinds._add(event.id, files=event.cells, variables=len(event.variables))
                case events.Rewound():
                    kinds._add(event.id, files=event.count, variables=len(event.variables))
                    if not event.brings_back:
                        kinds.plain_rewinds.add(event.id)
        return kinds

    @property
    def with_variables_only(self) -> set[str]:
        return self.with_variables - self.with_files

    def _add(self, step_id: str, *, files: int, variables: int) -> None:
        if files:
            self.with_files.add(step_id)
        if variables:
            self.with_variables.add(step_id)
