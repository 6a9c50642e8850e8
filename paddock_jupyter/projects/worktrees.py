"""The worktrees of chats. They lie in one folder at the Jupyter root. Everything here blocks."""

import itertools
import os
import re
from contextlib import suppress
from pathlib import Path

from paddock_jupyter.git import branches, uncommitted
from paddock_jupyter.protocol.base import Worktree
from paddock_jupyter.protocol.changes import WorktreeState
from paddock_jupyter.protocol.errors import ConflictError

_FOLDER = "paddock-worktrees"
_NAME_CHARACTERS = 60


def create(root: Path, project: Path, branch: str, chat_id: str) -> Worktree:
    """If a crash kept the chat from being stored, its next attempt gets the same worktree."""
    if not uncommitted.is_repository(project):
        raise ConflictError("A worktree needs git, and a project that is in a git repository.")
    branches.check_name(project, branch)
    if not uncommitted.has_commit(project):
        raise ConflictError("A worktree begins at a commit, and this repository has none yet.")
    home = root / _FOLDER
    if branches.exists(project, branch):
        if top := _find_made_for(home, _owner(chat_id, project, branch)):
            folder = branches.counterpart(project, top)
            return Worktree(branch=branch, top=str(top), folder=str(folder))
        raise ConflictError(f"There is a branch “{branch}” already. Pick another name.")
    home.mkdir(exist_ok=True)
    # Keep the worktrees out of any repository or checkpoint that covers the Jupyter root.
    (home / ".gitignore").write_text("*\n", encoding="utf-8")
    name = re.sub(r"[^\w-]+", "-", f"{project.name}-{branch}").strip("-")[:_NAME_CHARACTERS]
    names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
    top = next(home / free for free in names if not (home / free).exists())
    _owner_file(top).write_bytes(_owner(chat_id, project, branch))
    folder = branches.add_worktree(project, branch, top)
    return Worktree(branch=branch, top=str(top), folder=str(folder))


def state(worktree: Worktree) -> WorktreeState:
    top = Path(worktree.top)
    if not top.is_dir():
        return WorktreeState()
    commits = branches.unmerged_commits(top, worktree.branch)
    return WorktreeState(files=branches.unsaved_files(top), commits=commits)


def remove(worktree: Worktree) -> None:
    """Remove the worktree and its branch.

    If the folder is already gone, the branch is kept, since it was not checked for unmerged
    commits.
    """
    if Path(worktree.top).is_dir():
        branches.remove_worktree(Path(worktree.top), worktree.branch)
    with suppress(OSError):
        _owner_file(Path(worktree.top)).unlink()


def _find_made_for(home: Path, owner: bytes) -> Path | None:
    for top in home.glob("*"):
        with suppress(OSError):
            if _owner_file(top).read_bytes() == owner and branches.is_checked_out(top):
                return top
    return None


def _owner(chat_id: str, project: Path, branch: str) -> bytes:
    return os.fsencode(f"{chat_id}\n{branch}\n{project}")


def _owner_file(top: Path) -> Path:
    """A hidden file beside the worktree, which says what it was made for."""
    return top.with_name(f".{top.name}.owner")
