"""What differs between a folder and its last commit. Paths are relative to that folder."""

import os
from pathlib import Path

from paddock_jupyter.git import program
from paddock_jupyter.git.ignoring import is_in_repository
from paddock_jupyter.git.program import GitError
from paddock_jupyter.protocol.changes import ChangedFile

_STATUS = ("status", "--porcelain", "-z", "--untracked-files=all", "--ignore-submodules=dirty")
_JUPYTERS_COPIES = ":(exclude,glob)**/.ipynb_checkpoints/**"
_MAX_MOVE_CANDIDATES = 500
_MAX_MOVED_BYTES = 20 << 20


def is_repository(folder: Path) -> bool:
    return program.is_installed() and folder.is_dir() and is_in_repository(folder)


def has_commit(folder: Path) -> bool:
    return program.try_output(folder, "rev-parse", "-q", "--verify", "HEAD") is not None


def changed_files(folder: Path, *, with_copies: bool = False) -> list[ChangedFile]:
    """List the changed files, whether staged, unstaged or untracked.

    `with_copies` includes Jupyter's copies in `.ipynb_checkpoints`.
    """
    prefix = program.try_output(folder, "rev-parse", "--show-prefix") or ""
    paths = ["."] if with_copies else [".", _JUPYTERS_COPIES]
    listing = program.output(folder, *_STATUS, "--", *paths, reads_files=True)
    records, files = iter(program.names(listing)), dict[str, ChangedFile]()
    for record in records:
        codes, path = record[:2], record[3:].removeprefix(prefix).removesuffix("/")
        file = ChangedFile(path=path, status="modified")
        if "R" in codes or "C" in codes:
            origin = next(records).removeprefix(prefix)
            if "R" in codes:
                file.status, file.old_path = "renamed", origin
            else:
                file.status = "added"
        elif codes[0] in "?A" or codes[1] == "A":
            # A file that was only taken out of the index is listed twice.
            file.status = "modified" if path in files else "added"
        elif "D" in codes and "U" not in codes:
            file.status = "deleted"
        if codes != "AD":
            files[path] = file
    return sorted(_with_moves(folder, list(files.values())), key=lambda file: file.path)


def committed_size(folder: Path, path: str) -> int | None:
    size = program.try_output(folder, "cat-file", "-s", f"HEAD:./{path}")
    return None if size is None else int(size)


def committed_content(folder: Path, path: str) -> bytes:
    return program.output(folder, "cat-file", "blob", f"HEAD:./{path}")


def discard(folder: Path, file: ChangedFile) -> None:
    """Restore the file, and its entry in the index, from the last commit."""
    path = folder / file.path
    if path.is_dir() and not path.is_symlink():
        raise GitError(f"“{file.path}” is a folder or a repository, and is not discarded here.")
    if file.old_path and os.path.lexists(folder / file.old_path):
        raise GitError(f"It would go back to “{file.old_path}”, which is another file now.")
    if file.status != "added":
        original = file.old_path or file.path
        _check_unfiltered(folder, original)
        restore = ("restore", "--source=HEAD", "--staged", "--worktree", "--", original)
        program.output(folder, "--literal-pathspecs", *restore, reads_files=True)
    if file.status in ("added", "renamed"):
        program.output(folder, "update-index", "--force-remove", "--", file.path, reads_files=True)
        path.unlink(missing_ok=True)


def _check_unfiltered(folder: Path, path: str) -> None:
    """Refuse a file that needs a filter. A Git LFS file would be restored as a pointer."""
    name = program.names(program.output(folder, "check-attr", "-z", "filter", "--", path))[2]
    steps = (
        program.try_output(folder, "config", f"filter.{name}.{s}") for s in ("smudge", "process")
    )
    if any(step not in (None, "", "cat") for step in steps):
        raise GitError(
            f"“{path}” is restored by git's filter “{name}”, which Paddock does not run. "
            "Use git restore in a terminal."
        )


def _with_moves(folder: Path, files: list[ChangedFile]) -> list[ChangedFile]:
    """Report a deleted file and a new one with the same content as a rename.

    Git detects a rename only once it is staged, and renaming a file in Lab does not stage it.
    """
    gone = [file.path for file in files if file.status == "deleted"]
    new = [file for file in files if file.status == "added"]
    if not (gone and new) or len(gone) + len(new) > _MAX_MOVE_CANDIDATES:
        return files
    new = [file for file in new if _is_small_file(folder / file.path)]
    tree = program.run(folder, "--literal-pathspecs", "ls-tree", "-z", "HEAD", "--", *gone).stdout
    origins = {entry.split()[2]: entry.partition("\t")[2] for entry in program.names(tree)}
    hashes = program.run(folder, "hash-object", "--no-filters", "--", *(f.path for f in new)).stdout
    for file, blob in zip(new, os.fsdecode(hashes).split(), strict=False):
        if origin := origins.pop(blob, None):
            file.status, file.old_path = "renamed", origin
    moved = {file.old_path for file in new}
    return [file for file in files if file.path not in moved]


def _is_small_file(path: Path) -> bool:
    return path.is_file() and 0 < path.stat().st_size <= _MAX_MOVED_BYTES
