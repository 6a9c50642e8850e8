"""Lists and compares a step's changes, and uncommitted changes. Everything here blocks."""

import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path

from paddock_jupyter.checkpoints.objects import Entry, Objects
from paddock_jupyter.checkpoints.planning import worth_listing
from paddock_jupyter.checkpoints.steps import Step
from paddock_jupyter.checkpoints.trees import Change, Trees
from paddock_jupyter.git import branches, uncommitted
from paddock_jupyter.projects.comparing import Version, changed_cell, file_diff
from paddock_jupyter.projects.comparing_notebooks import CellPair
from paddock_jupyter.protocol.base import as_sent
from paddock_jupyter.protocol.changes import ChangedFile, ChangeList, FileDiff, Review
from paddock_jupyter.protocol.errors import NotFoundError

_LISTED = 1000


def step_files(step: Step, objects: Objects) -> ChangeList:
    files = _files_of(worth_listing(step.changes(Trees(objects))))
    return ChangeList(files=files[:_LISTED], count=len(files))


def step_diff(step: Step, objects: Objects, path: str) -> FileDiff:
    changes = worth_listing(step.changes(Trees(objects)))
    file = _named(_files_of(changes), path)
    before, after = changes[file.old_path or file.path].before, changes[file.path].after
    if reason := next((e.ref for e in (after, before) if e and e.kind == "left out"), None):
        return FileDiff(note=f"The checkpoint leaves it out: it is {reason}.")
    versions = [_stored(entry, objects) for entry in (before, after)]
    diff = file_diff(file.path, *versions) if any(versions) else FileDiff()
    kinds = [f"a {entry.kind}" for entry in (before, after) if entry]
    if set(kinds) != {"a file"}:
        if len(set(kinds)) == 1:
            diff.note = f"It is {kinds[-1]}."
        else:
            diff.note = f"It was {', and is '.join(kinds)}."
    if before and after and before.kind == after.kind and before.mode != after.mode:
        diff.note += f" Its mode went from {before.mode:o} to {after.mode:o}."
    return diff


def step_cell(step: Step, objects: Objects, path: str, key: str) -> CellPair:
    changes = worth_listing(step.changes(Trees(objects)))
    file = _named(_files_of(changes), path)
    before, after = changes[file.old_path or file.path].before, changes[file.path].after
    return changed_cell(file.path, _stored(before, objects), _stored(after, objects), key)


def review(folder: Path) -> Review:
    if not uncommitted.is_repository(folder):
        return Review(files=[], count=0, is_repository=False)
    files, branch = uncommitted.changed_files(folder), branches.current(folder)
    return Review(files=files[:_LISTED], count=len(files), is_repository=True, branch=branch)


def uncommitted_file(folder: Path, path: str) -> ChangedFile:
    """Find the path among git's changed files, so that a client can name no other file."""
    return _named(uncommitted.changed_files(folder), path)


def uncommitted_diff(folder: Path, path: str) -> FileDiff:
    file = uncommitted_file(folder, path)
    if (folder / file.path).is_dir() and not (folder / file.path).is_symlink():
        return FileDiff(note="It is a folder, or a repository of its own.")
    return file_diff(file.path, *_uncommitted_versions(folder, file))


def uncommitted_cell(folder: Path, path: str, key: str) -> CellPair:
    file = uncommitted_file(folder, path)
    return changed_cell(file.path, *_uncommitted_versions(folder, file), key)


def _uncommitted_versions(folder: Path, file: ChangedFile) -> tuple[Version | None, Version | None]:
    on_disk, original = folder / file.path, file.old_path or file.path
    before = after = None
    if on_disk.is_symlink():
        after = _text(os.readlink(on_disk))  # noqa: PTH115 - Path would normalise it
    elif on_disk.is_file():
        after = Version(on_disk.stat().st_size, on_disk.read_bytes)
    if (size := uncommitted.committed_size(folder, original)) is not None:
        before = Version(size, partial(uncommitted.committed_content, folder, original))
    return before, after


def _files_of(changes: dict[str, Change]) -> list[ChangedFile]:
    """List the changes. A deleted file and a new one with the same content are one rename."""
    origins = {
        c.before.ref: p for p, c in changes.items() if c.before and not c.after and c.before.size
    }
    files = []
    for path, (before, after) in changes.items():
        file = ChangedFile(path=path, status="modified" if before and after else "deleted")
        if after and not before:
            file.old_path = origins.pop(after.ref, None) if after.kind == "file" else None
            file.status = "renamed" if file.old_path else "added"
        files.append(file)
    moved = {file.old_path for file in files}
    return [file for file in files if file.path not in moved]


def _named(files: Iterable[ChangedFile], path: str) -> ChangedFile:
    for file in files:
        if as_sent(file.path) == path:
            return file
    raise NotFoundError(f"“{path}” is not among the changed files.")


def _stored(entry: Entry | None, objects: Objects) -> Version | None:
    if entry and entry.kind == "file":
        return Version(entry.size, partial(objects.get, entry.ref))
    return _text(entry.ref) if entry and entry.kind == "link" else None


def _text(target: str) -> Version:
    return Version(len(target), lambda: os.fsencode(target))
