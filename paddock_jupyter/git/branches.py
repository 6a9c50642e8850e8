"""Branches, and the worktrees that chats have them in."""

from pathlib import Path

from paddock_jupyter.git import program
from paddock_jupyter.protocol.errors import BadInputError

_CACHES = ("__pycache__/", ".ipynb_checkpoints/")


def current(folder: Path) -> str | None:
    return program.try_output(folder, "symbolic-ref", "-q", "--short", "HEAD")


def check_name(folder: Path, name: str) -> None:
    is_plain = "\0" not in name and not name.startswith("-") and name not in ("@", "HEAD")
    if not is_plain or program.try_output(folder, "check-ref-format", f"refs/heads/{name}") is None:
        raise BadInputError(
            f"git does not take “{name}” as a branch's name. Leave out spaces, “..” and ~^:?*[\\, "
            "and begin with a letter."
        )


def exists(folder: Path, name: str) -> bool:
    return program.try_output(folder, "show-ref", "--verify", f"refs/heads/{name}") is not None


def add_worktree(folder: Path, name: str, top: Path) -> Path:
    """Add a worktree at `top`, on a new branch from the folder's last commit.

    Returns the path that corresponds to `folder` inside the worktree.
    """
    program.output(folder, "worktree", "add", "-q", "-b", name, "--", str(top), reads_files=True)
    return counterpart(folder, top)


def counterpart(folder: Path, top: Path) -> Path:
    """The path that corresponds to `folder` inside the worktree. It is made if needed."""
    path = top / (program.try_output(folder, "rev-parse", "--show-prefix") or "")
    path.mkdir(parents=True, exist_ok=True)
    return path


def is_checked_out(top: Path) -> bool:
    """Whether git finished making the worktree. It writes the index after the files."""
    if not (top / ".git").is_file():
        return False
    index = program.try_output(top, "rev-parse", "--git-path", "index")
    return index is not None and (top / index).exists()


def unsaved_files(top: Path) -> int:
    """Count the uncommitted files, and the ignored ones, which removal would also delete."""
    listing = program.output(top, "status", "--porcelain", "-z", "--ignored", reads_files=True)
    return sum(not record.endswith(_CACHES) for record in program.names(listing))


def unmerged_commits(top: Path, name: str) -> int:
    """Count the commits of the branch or the worktree's HEAD that no other local branch has."""
    own = ["HEAD"]
    if exists(top, name):
        own.append(f"refs/heads/{name}")
    others = ("--not", f"--exclude={name}", "--branches")
    return int(program.output(top, "rev-list", "--count", *own, *others, "--"))


def remove_worktree(top: Path, name: str) -> None:
    """Remove the worktree and its branch, even if they hold work that exists nowhere else."""
    repository = top / (program.try_output(top, "rev-parse", "--git-common-dir") or "")
    program.output(repository, "worktree", "remove", "--force", "--", str(top))
    program.run(repository, "branch", "-D", "--", name)
