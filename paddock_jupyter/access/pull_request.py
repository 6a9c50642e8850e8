"""The turn that opens a pull request: what it is told, and the commands that it may run unasked."""

import shlex

from paddock_jupyter.access.commands import Command
from paddock_jupyter.protocol.base import Publishing

_LOCAL_COMMANDS = ("git status", "git diff", "git log", "git add", "git commit")
_ADD_EVERYTHING = ("git", "add", "-A", "--", ":/", ":!*.ipynb_checkpoints/*")


def request(target: Publishing, *, is_new_branch: bool) -> str:
    steps = [shlex.join(["git", "switch", "-c", target.branch])] if is_new_branch else []
    steps += [
        "git add -A -- ':/' ':!*.ipynb_checkpoints/*'",
        "git commit -m '…'",
        shlex.join(["git", "push", "-u", target.remote, target.branch]),
        "gh pr create --draft --title '…' --body '…'",
    ]
    return (
        "Open a draft pull request for the work here, and give me its link. Read the changes with "
        "git status, git diff and git log, change no file, and write a title and a description. "
        "These run without asking, one to a call, with no pipe, redirection or substitution:\n\n"
        + "\n".join(steps)
    )


def covers(target: Publishing, command: Command) -> bool:
    """The caller must check the command's working directory and the files that it names."""
    if command.is_in_nested_repository:
        return False
    if command.words in _exact_commands(target):
        return True
    invocation = command.invocation
    if invocation is None:
        return False
    if invocation.name == "gh pr create":
        return invocation.has("--draft")
    return invocation.name in _LOCAL_COMMANDS


def _exact_commands(target: Publishing) -> list[tuple[str, ...]]:
    return [
        _ADD_EVERYTHING,
        ("git", "switch", "-c", target.branch),
        ("git", "push", target.remote, target.branch),
        ("git", "push", "-u", target.remote, target.branch),
    ]
