"""The access policy: which tool calls run at once, which ask first, and which are refused."""

import os
import re
import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from urllib.parse import urlsplit

from paddock_jupyter.engines.seam import Action
from paddock_jupyter.protocol.base import Access, Publishing
from paddock_jupyter.protocol.events import Grant
from paddock_jupyter.turns import publishing

_READ_ONLY = {
    "plan": (
        "This chat is in Plan, which only reads: no file changes, and no command or code runs. "
        "Write what you would do in your reply. The user can then switch to Edit."
    ),
    "guided": (
        "This chat is in Guided, which only reads until the user approves a plan. "
        "Call propose_plan first."
    ),
}

# Patterns for any one part of a path inside the chat's folder, in lower case.
_RUNS_LATER = (
    *(".git", ".gitconfig", ".claude", ".claude.json", ".codex", ".mcp.json", ".envrc"),
    *(".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases", ".profile"),
    *(".zshrc", ".zshenv", ".zprofile", ".zlogin", ".cshrc", "config.fish", ".rprofile"),
    *(".jupyter", ".ipython", "jupyter_*config.*", "jupyter_*config.d", "kernel.json"),
    *("sitecustomize.py", "usercustomize.py"),
)
CREDENTIALS = (
    *(".env", ".env.*", ".netrc", ".pgpass", ".pypirc", ".npmrc", ".git-credentials"),
    *(".credentials.json", ".claude.json", ".ssh", ".aws", ".azure", ".gnupg", ".kube"),
    *("id_rsa", "id_ecdsa", "id_ed25519", "*.pem", "*.key"),
)
_TEMPLATES = (".env.example", ".env.sample", ".env.template")

# Programs whose first argument says what they do.
_WITH_SUBCOMMANDS = {"git", "gh", "pip", "uv", "conda", "mamba", "npm", "jupyter", "docker"}
# Programs that exist to run another one, so that allowing them would allow anything.
_LAUNCHERS = {
    *("bash", "sh", "zsh", "dash", "fish", "eval", "exec", "command", "source", "."),
    *("env", "sudo", "xargs", "nohup", "setsid", "nice", "timeout", "time", "watch"),
}
_SIMPLE_COMMAND = re.compile(r"([\w./-]+)(?: +([a-z][\w-]*)(?= |\Z))?(?: [^;&|<>`$(){}\\\r\n]*)?")


@dataclass(frozen=True)
class Scope:
    """`private` are the places that hold Paddock's data and the user's keys. No path has links.

    `attached` are the folders of the files that the user gave to this chat. `access` is "edit"
    once a plan is approved. `uncovered` says why a rewind could not undo the call's edit.
    """

    folder: Path
    private: Sequence[Path]
    dont_ask: bool
    grants: Collection[str]
    attached: Collection[Path] = ()
    access: Access = "edit"
    uncovered: str = ""
    publishing: Publishing | None = None


@dataclass(frozen=True)
class Concern:
    """Why a call must ask first, and what the user may allow for the rest of the chat."""

    reason: str
    grant: Grant | None = None
    is_refusal: bool = False


def changes_things(action: Action) -> bool:
    """A tool that is not known to only read counts."""
    only_reads = action.kind in ("read", "search", "web", "question", "plan")
    return not (only_reads or action.harmless)


def reached_paths(action: Action, folder: Path) -> list[Path]:
    """Every place that the call's path may mean, with links and `..` resolved. Blocks."""
    if action.kind not in ("read", "search", "edit", "run"):
        return []
    paths = []
    for target in (action.target, *action.more_targets):
        spelled = Path(os.path.normpath(target))
        paths += [Path(os.path.realpath(spelled)), Path(os.path.realpath(target))]
        # A protected name counts also where it is a link to an ordinary one.
        paths += [spelled] * spelled.is_relative_to(folder)
    return paths


def concern(action: Action, paths: Sequence[Path], scope: Scope) -> Concern | None:
    """None if the call may run unasked."""
    found = _concern(action, paths, scope)
    if found and found.grant and found.grant.key in scope.grants:
        return None
    return found


def _concern(action: Action, paths: Sequence[Path], scope: Scope) -> Concern | None:
    if action.harmless:
        return None
    is_held_back = changes_things(action) or action.uses_kernel
    if scope.access != "edit" and is_held_back:
        return Concern(_READ_ONLY[scope.access], is_refusal=True)
    match action.kind:
        case "plan" if scope.access == "plan":
            return Concern(_READ_ONLY["plan"], is_refusal=True)
        case "command" if scope.publishing and publishing.covers(scope.publishing, action.target):
            return None
        case "read" | "search" | "edit":
            return _file_concern(action, paths, scope)
        case "command":
            grant = _command_grant(action.target, scope.folder)
            return None if scope.dont_ask else Concern("", grant)
        case "run":
            return _run_concern(action, paths, scope)
        case "question" | "plan":
            return Concern("")
        case "web":
            host = urlsplit(action.target.replace("\\", "/")).netloc or "a web search"
            return Concern("", Grant(key=f"web:{host}", label=f"fetching from {host}"))
        case _ if action.warning:
            return Concern(action.warning)
        case _:
            return Concern("", Grant(key=f"tool:{action.tool}", label=f"“{action.title}”"))


def _file_concern(action: Action, paths: Sequence[Path], scope: Scope) -> Concern | None:
    verb = {"edit": "changing", "search": "searching"}.get(action.kind, "reading")
    reasons = {path: why for path in paths if (why := _why_guarded(action, path, scope))}
    if not reasons:
        return None
    label = f"{verb} {' and '.join(map(str, reasons))}"
    return Concern(next(iter(reasons.values())), Grant(key=f"file:{label}", label=label))


def _run_concern(action: Action, paths: Sequence[Path], scope: Scope) -> Concern | None:
    guarded = next((why for path in paths if (why := _why_guarded(action, path, scope))), "")
    name = Path(action.target).name
    if action.warning:
        grant = Grant(key=f"{action.tool}:{action.target}", label=f"this, for {name}")
        return Concern(f"{guarded} {action.warning}".strip(), grant)
    if scope.dont_ask and not guarded:
        return None
    return Concern(guarded, Grant(key=f"kernel:{action.target}", label=f"the kernel of {name}"))


def _why_guarded(action: Action, path: Path, scope: Scope) -> str | None:
    if action.kind != "edit" and any(map(path.is_relative_to, scope.attached)):
        return None
    if not path.is_relative_to(scope.folder):
        return "This is outside the chat's folder."
    parts = [part.lower() for part in path.relative_to(scope.folder).parts]
    # A scratch folder lies inside Paddock's data, and is the chat's own all the same.
    private = [place for place in scope.private if not _strictly_inside(scope.folder, place)]
    if any(path.is_relative_to(place) for place in private) or _matches(parts, CREDENTIALS):
        return "This may hold credentials or Paddock's own data."
    if action.kind == "search" and any(place.is_relative_to(path) for place in private):
        return "This folder contains credentials or Paddock's own data."
    if action.kind == "edit" and _matches(parts, _RUNS_LATER):
        return "This file can make code run later."
    return scope.uncovered if action.kind == "edit" else None


def _strictly_inside(path: Path, folder: Path) -> bool:
    return folder in path.parents


def _matches(parts: Sequence[str], patterns: Sequence[str]) -> bool:
    names = [part for part in parts if part not in _TEMPLATES]
    return any(fnmatch(name, pattern) for name in names for pattern in patterns)


def _command_grant(command: str, folder: Path) -> Grant:
    """One program with plain arguments is allowed by name; anything more, letter for letter."""
    simple = _SIMPLE_COMMAND.fullmatch(command.strip())
    if simple and not _may_name_guarded_files(command, folder):
        program, subcommand = simple.groups()
        name = program.rpartition("/")[2]
        if name in _WITH_SUBCOMMANDS:
            program = f"{program} {subcommand}" if subcommand else ""
        if program and name not in _LAUNCHERS:
            return Grant(key=f"program:{program}", label=f"“{program}” commands")
    return Grant(key=f"command:{command}", label="this exact command")


def _may_name_guarded_files(command: str, folder: Path) -> bool:
    """By the arguments' spelling alone, so that allowing `cat` does not allow `cat ~/.netrc`."""
    try:
        arguments = shlex.split(command)[1:]
    except ValueError:
        return True
    for argument in arguments:
        path = Path(argument.rpartition("=")[2])
        parts = (path.relative_to(folder) if path.is_relative_to(folder) else path).parts
        hidden_or_outside = any(part.startswith((".", "~", "/")) for part in parts)
        if hidden_or_outside or _matches(parts, CREDENTIALS + _RUNS_LATER):
            return True
    return False
