"""Branches, and the worktrees that chats have them in."""

from pathlib import Path

from paddock_jupyter.git import program
from paddock_jupyter.protocol.errors import BadInputError

_CACHES = ("__pycache__/", ".ipynb_checkpoints/")


def current(folder: Path) -> str | None:
    return program.answer(folder, "symbolic-ref", "-q", "--short", "HEAD")


def check_name(folder: Path, name: str) -> None:
    is_plain = "\0" not in name and not name.startswith("-") and name not in ("@", "HEAD")
    if not is_plain or program.answer(folder, "check-ref-format", f"refs/heads/{name}") is None:
        raise BadInputError(
            f"git does not take “{name}” as a branch's name. Leave out spaces, “..” and ~^:?*[\\, "
            "and begin with a letter."
        )


def exists(folder: Path, name: str) -> bool:
    return program.answer(folder, "show-ref", "--verify", f"refs/heads/{name}") is not None


def add_worktree(folder: Path, name: str, top: Path) -> Path:
    """On a new branch from the folder's last commit. Returns the folder's twin in it."""
    program.output(folder, "worktree", "add", "-q", "-b", name, "--", str(top), reads_files=True)
    twin = top / (program.answer(folder, "rev-parse", "--show-prefix") or "")
    twin.mkdir(parents=True, exist_ok=True)
    return twin


def unsaved_files(top: Path) -> int:
    """Ignored ones count too: removing the worktree would delete them."""
    listing = program.output(top, "status", "--porcelain", "-z", "--ignored", reads_files=True)
    return sum(not record.endswith(_CACHES) for record in program.names(listing))


def unmerged_commits(top: Path, name: str) -> int:
    """Those of the branch, or checked out there, that no other local branch has."""
    own = ["HEAD", *[f"refs/heads/{name}"] * exists(top, name)]
    others = ("--not", f"--exclude={name}", "--branches")
    return int(program.output(top, "rev-list", "--count", *own, *others, "--"))


def remove_worktree(top: Path, name: str) -> None:
    """With its branch, whatever they hold."""
    repository = top / (program.answer(top, "rev-parse", "--git-common-dir") or "")
    program.output(repository, "worktree", "remove", "--force", "--", str(top))
    program.run(repository, "branch", "-D", "--", name)
