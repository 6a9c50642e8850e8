"""The turn that opens a pull request: what it is told, and the commands that it may run unasked."""

import re
import shlex

from paddock_jupyter.protocol.base import Publishing

# Words and quotes in which a shell does nothing but split.
_INERT = re.compile(r"""(?:[\w./:=@%+, -]|'[^']*'|"[^"$`\\!]*")*""")
_LOOKING = {"--short", "--stat", "--oneline", "--cached", "--staged", "--name-only", "--", "-s"}
# By command: its switches, and its options that take a value.
_COMMANDS: dict[tuple[str, ...], tuple[set[str], set[str]]] = {
    ("git", "status"): (_LOOKING, set()),
    ("git", "diff"): (_LOOKING, set()),
    ("git", "log"): (_LOOKING, {"-n"}),
    ("git", "add"): ({"-A", "--all", "--"}, set()),
    ("git", "commit"): ({"-a"}, {"-m"}),
    ("gh", "pr", "create", "--draft"): ({"--fill"}, {"--title", "--body", "--base"}),
}


def request(target: Publishing, *, is_new_branch: bool) -> str:
    steps = [
        *[shlex.join(["git", "switch", "-c", target.branch])] * is_new_branch,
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


def covers(target: Publishing, command: str) -> bool:
    if not _INERT.fullmatch(command.strip()):
        return False
    words = shlex.split(command)
    push = [target.remote, target.branch]
    exact = (["git", "push", *push], ["git", "push", "-u", *push], ["git", "switch", "-c", push[1]])
    for start, (switches, options) in _COMMANDS.items():
        if tuple(words[: len(start)]) == start:
            return _are_plain(words[len(start) :], switches, options)
    return words in exact


def _are_plain(arguments: list[str], switches: set[str], options: set[str]) -> bool:
    words = iter(arguments)
    for word in words:
        if word in options:
            next(words, None)
        elif word not in switches and (word.startswith(("-", "/")) or ".." in word.split("/")):
            return False
    return True
