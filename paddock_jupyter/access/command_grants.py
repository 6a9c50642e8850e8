"""The two grants that can cover a command: one for its program, and one for its exact text."""

import hashlib
import json

from paddock_jupyter.access import programs
from paddock_jupyter.access.arguments import Invocation
from paddock_jupyter.access.commands import Command
from paddock_jupyter.protocol.events import Grant


def for_program(invocation: Invocation) -> Grant:
    name = invocation.name
    if invocation.runs_script:
        label = f"running any script in this folder with “{name.removesuffix(' SCRIPT')}”"
    elif invocation.program.startswith(("git ", "gh ")):
        label = f"“{name}” commands with common options, in this repository"
    elif invocation.program == "rm" and name.endswith(" -r"):
        label = f"“{name}” commands that delete ordinary files and folders inside this folder"
    else:
        label = f"“{name}” commands on ordinary files in this folder"
    return Grant(key=f"program:{name}", label=label)


def wider_keys(invocation: Invocation) -> list[str]:
    """The keys of other grants that cover this invocation too."""
    keys = []
    if invocation.program == "rm":
        keys.append(f"program:{invocation.name} -r")
    # Stored chats may hold a grant for a whole runner, such as "program:uv run". It covers the
    # project's tests, linters and scripts, and no other program that the runner could start.
    tool = invocation.program.partition(" ")[0]
    if invocation.runs_script or tool in programs.PYTHON_MODULES:
        runner = invocation.runner or invocation.name
        keys.append(f"program:{runner}")
        if runner.startswith(("poetry ", "pixi ", "ruff ")):
            keys.append(f"program:{runner.partition(' ')[0]}")
    return keys


def for_exact_text(text: str, command: Command) -> Grant:
    """The key changes with the command's meaning, so the grant holds only while that does."""
    if not command.meaning:
        return Grant(key=f"command:{text}", label="this exact command")
    digest = hashlib.sha256(json.dumps([text, *command.meaning]).encode()).hexdigest()
    label = "this exact command, while it runs in the same folder and reaches the same files"
    return Grant(key=f"resolved-command:{digest}", label=label)
