"""A point in a chat, and how a notebook stood at that point, from the checkpoints."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from paddock_jupyter.chats import cuts
from paddock_jupyter.checkpoints.steps import Step
from paddock_jupyter.checkpoints.store import Store
from paddock_jupyter.checkpoints.trees import Trees, file_ref
from paddock_jupyter.history.step_kinds import StepKinds
from paddock_jupyter.notebooks.documents.cell_ids import CellIds
from paddock_jupyter.notebooks.documents.snapshot import Snapshot
from paddock_jupyter.notebooks.documents.stored import StoredNotebook
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.protocol import events


@dataclass(frozen=True)
class Point:
    """A moment between two steps of a chat. A step is a turn, a rewind or an adoption.

    Nothing is stored from the middle of a turn. So a turn that calls tools after the cut counts as
    later, and the point is then the start of that turn.
    """

    chat_id: str
    earlier_step_ids: list[str]
    later_step_ids: list[str]
    # The paths that each later step is known to have changed, from the chat's folder.
    later_changes: dict[str, list[str]]
    # The steps that may have changed a kernel's variables.
    variable_step_ids: set[str]
    # When the last earlier turn began, in seconds since 1970.
    told_at: float

    @classmethod
    def at(cls, chat_id: str, log: cuts.Log, cut: cuts.Cut) -> "Point":
        first_later_seq = _start_of_unfinished_turn(log, cut) or cut.after + 1
        earlier: list[str] = []
        later: list[str] = []
        changes, told_at = {}, log[0].at
        for event in log:
            is_later = event.seq >= first_later_seq
            steps = later if is_later else earlier
            match event:
                case events.TurnStarted():
                    steps.append(event.turn_id)
                    told_at = told_at if is_later else event.at
                case events.FilesChanged():
                    changes[event.turn_id] = event.paths
                case events.Rewound():
                    steps.append(event.id)
                    changes[event.id] = event.paths
                case events.Adopted():
                    steps.append(event.id)
                    changes[event.id] = [event.notebook]
        later_changes = {step_id: changes[step_id] for step_id in later if step_id in changes}
        unsaved = {e.turn_id for e in log if isinstance(e, events.VariablesNotSaved)}
        variable_steps = StepKinds.of(log).with_variables | unsaved
        return cls(chat_id, earlier, later, later_changes, variable_steps, told_at / 1000)


def _start_of_unfinished_turn(log: cuts.Log, cut: cuts.Cut) -> int | None:
    """The number of the event that began the turn at the cut, if it has work left to do there."""
    started = [e for e in log if isinstance(e, events.TurnStarted) and e.seq <= cut.after]
    if not started:
        return None
    turn = started[-1]
    for event in log:
        if isinstance(event, events.ToolCall) and event.seq > cut.after:
            break
        if isinstance(event, events.TurnEnded) and event.turn_id == turn.turn_id:
            return None
    return turn.seq


def notebook_at(
    point: Point, store: Store, folder: Path, file: Path, now: Snapshot
) -> StoredNotebook | None:
    """Returns None if no later step has changed the notebook. This blocks."""
    trees, path = Trees(store.objects), file.relative_to(folder).as_posix()
    for step in _later_steps(point, store, path):
        changed = trees.changes(step.before, step.after or step.latest or step.before)
        if not step.ran_code:
            changed = {name: change for name, change in changed.items() if name in step.written}
        for name, change in changed.items():
            is_same = name == path
            if not is_same and name.endswith(".ipynb") and not (folder / name).exists():
                is_same = _is_earlier_name(store, file_ref(change.after), now)
            if not is_same:
                continue
            if change.is_left_out:
                raise _not_stored(file.name)
            if not file_ref(change.before):
                raise NotebookError(
                    f"“{file.name}” did not exist yet at that message. Choose a later one."
                )
            return _read(store, file_ref(change.before), file.name)
    return None


def snapshot_of(stored: StoredNotebook, name: str) -> Snapshot:
    notebook = stored.notebook
    return Snapshot.of(name, notebook, CellIds().of(notebook["cells"]), is_open=False)


def _later_steps(point: Point, store: Store, path: str) -> Iterator[Step]:
    for step_id in point.later_step_ids:
        if step := store.steps.find(point.chat_id, step_id):
            yield step
        elif path in point.later_changes.get(step_id, []):
            raise _not_stored(path)
    if point.later_step_ids and (running := store.steps.find(point.chat_id)):
        yield running


def _is_earlier_name(store: Store, ref: str, now: Snapshot) -> bool:
    """A notebook that is gone was renamed to this one if most of its cells are in this one."""
    if not ref:
        return False
    try:
        cells = snapshot_of(_read(store, ref, now.name), now.name).cells
    except NotebookError:
        return False
    ids = {cell.id for cell in now.cells}
    return 2 * sum(cell.id in ids for cell in cells) > len(cells)


def _read(store: Store, ref: str, name: str) -> StoredNotebook:
    return StoredNotebook(store.objects.get(ref).decode(errors="replace"), name)


def _not_stored(name: str) -> NotebookError:
    return NotebookError(
        f"No checkpoint has “{name}” as it was at that message. Choose a later one."
    )
