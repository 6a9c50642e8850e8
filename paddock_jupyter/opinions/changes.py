"""A turn's changes to files and cells as text, for a reviewer to read."""

from collections.abc import Iterator
from pathlib import PurePosixPath

from paddock_jupyter.access.paths import is_credential
from paddock_jupyter.checkpoints.objects import Objects
from paddock_jupyter.checkpoints.steps import Step
from paddock_jupyter.projects import reviewing
from paddock_jupyter.protocol.changes import Difference, FileDiff

_MAX_FILES = 30


def may_hold_credentials(path: str) -> bool:
    return any(map(is_credential, PurePosixPath(path).parts))


def describe_changes(step: Step, objects: Objects) -> list[str]:
    """One text for each file. This blocks."""
    changed = reviewing.step_files(step, objects)
    texts = []
    for file in changed.files[:_MAX_FILES]:
        heading = f"File {file.path} ({file.status})"
        if may_hold_credentials(file.path) or may_hold_credentials(file.old_path or ""):
            texts.append(f"{heading}\nIt may hold credentials, so its changes are not shown.")
        else:
            diff = reviewing.step_diff(step, objects, file.path)
            texts.append("\n".join([heading, *_file_lines(diff)]))
    if changed.count > _MAX_FILES:
        texts.append(f"{changed.count - _MAX_FILES:,} more files changed, and are not shown.")
    return texts


def _file_lines(diff: FileDiff) -> Iterator[str]:
    yield from _lines(diff)
    for cell in diff.cells:
        known_as = f"id {cell.cell_id}, " if cell.cell_id else ""
        yield f"Cell {cell.number} ({known_as}{cell.status})"
        yield from _lines(cell)
        if cell.after and cell.after.text:
            yield f"Its output after the turn:\n{cell.after.text}"


def _lines(difference: Difference) -> Iterator[str]:
    if difference.note:
        yield difference.note
    for line in difference.lines:
        yield "…" if line.mark == "@" else f"{line.mark} {line.number}: {line.text}"
