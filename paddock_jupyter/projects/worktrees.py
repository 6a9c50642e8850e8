"""The worktrees of chats. They lie in one folder at the Jupyter root. Everything here blocks."""

import itertools
import re
from pathlib import Path

from paddock_jupyter.git import branches, uncommitted
from paddock_jupyter.protocol.base import Worktree
from paddock_jupyter.protocol.changes import WorktreeState
from paddock_jupyter.protocol.errors import ConflictError

_FOLDER = "paddock-worktrees"
_NAME_CHARACTERS = 60


def create(root: Path, project: Path, branch: str) -> Worktree:
    if not uncommitted.is_repository(project):
        raise ConflictError("A worktree needs git, and a project that is in a git repository.")
    branches.check_name(project, branch)
    if not uncommitted.has_commit(project):
        raise ConflictError("A worktree begins at a commit, and this repository has none yet.")
    if branches.exists(project, branch):
        raise ConflictError(f"There is a branch “{branch}” already. Pick another name.")
    home = root / _FOLDER
    home.mkdir(exist_ok=True)
    # The root may itself be in a repository, or a project with checkpoints.
    (home / ".gitignore").write_text("*\n", encoding="utf-8")
    name = re.sub(r"[^\w-]+", "-", f"{project.name}-{branch}").strip("-")[:_NAME_CHARACTERS]
    names = itertools.chain([name], (f"{name}-{number}" for number in itertools.count(2)))
    top = next(home / free for free in names if not (home / free).exists())
    folder = branches.add_worktree(project, branch, top)
    return Worktree(branch=branch, top=str(top), folder=str(folder))


def state(worktree: Worktree) -> WorktreeState:
    top = Path(worktree.top)
    if not top.is_dir():
        return WorktreeState()
    commits = branches.unmerged_commits(top, worktree.branch)
    return WorktreeState(files=branches.unsaved_files(top), commits=commits)


def remove(worktree: Worktree) -> None:
    """If its folder is gone, its branch may hold anything, and stays."""
    if Path(worktree.top).is_dir():
        branches.remove_worktree(Path(worktree.top), worktree.branch)
