"""The access policy: which tool calls run at once, which ask first, and which are refused."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from urllib.parse import urlsplit

from paddock_jupyter.access import command_grants, pull_request
from paddock_jupyter.access.calls import PreparedCall
from paddock_jupyter.access.commands import Command, Reach
from paddock_jupyter.access.paths import is_credential, runs_later
from paddock_jupyter.access.programs import Role
from paddock_jupyter.protocol.base import Access, Publishing
from paddock_jupyter.protocol.events import Grant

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
REVIEWER_ONLY_READS = (
    "A reviewer can only read inside this folder, and cannot change, run or ask anything. "
    "Say in your report what you could not check."
)
_TOO_LARGE = "This reaches too many files to check them for credentials."
_RUNS_LATER = "This file can make code run later."
_PATHS_ON_A_CARD = 8


@dataclass(frozen=True)
class Scope:
    """What the policy needs to know about a chat. Links in every path are already resolved.

    `private` are the folders that hold Paddock's data and the user's keys. `attached` are the
    folders of the files that the user attached to this chat. `access` is "edit" once a plan is
    approved. `why_no_rewind` says why a rewind could not undo this call's edit, if it could not.
    """

    folder: Path
    private: Sequence[Path]
    dont_ask: bool
    grants: Collection[str]
    attached: Collection[Path] = ()
    access: Access = "edit"
    why_no_rewind: str = ""
    publishing: Publishing | None = None
    # Nobody sees a reviewer's chat, so whatever would ask the user is refused instead.
    is_reviewer: bool = False


@dataclass(frozen=True)
class Concern:
    """Why a call must ask first, and what the user may allow for the rest of the chat."""

    reason: str
    grant: Grant | None = None
    is_refusal: bool = False


def concern(call: PreparedCall, scope: Scope) -> Concern | None:
    """None if the call may run unasked."""
    if scope.is_reviewer:
        found = _concern(call, replace(scope, access="plan"))
        return Concern(REVIEWER_ONLY_READS, is_refusal=True) if found else None
    if call.also_edits and (
        about_edit := concern(replace(call, kind="edit", also_edits=False), scope)
    ):
        if call.asks_every_time and not about_edit.is_refusal:
            return Concern(f"{about_edit.reason} {call.warning}")
        return about_edit
    found = _concern(call, scope)
    if found and found.grant and found.grant.key in scope.grants:
        return None
    return found


def _concern(call: PreparedCall, scope: Scope) -> Concern | None:
    if call.harmless:
        return None
    if scope.access != "edit" and call.changes_things:
        return Concern(_READ_ONLY[scope.access], is_refusal=True)
    match call.kind:
        case "plan" if scope.access == "plan":
            return Concern(_READ_ONLY["plan"], is_refusal=True)
        case "search" if call.command:
            return _reading_concern(call.command, scope)
        case "read" | "search" | "edit":
            return _file_concern(call, scope)
        case "command":
            return None if scope.dont_ask else _command_concern(call, scope)
        case "run":
            return _run_concern(call, scope)
        case "question" | "plan":
            return Concern("")
        case "web":
            host = urlsplit(call.target.replace("\\", "/")).netloc or "a web search"
            return Concern("", Grant(key=f"web:{host}", label=f"fetching from {host}"))
        case _ if call.warning:
            return Concern(call.warning)
        case _:
            return Concern("", Grant(key=f"tool:{call.tool}", label=f"“{call.title}”"))


def _file_concern(call: PreparedCall, scope: Scope) -> Concern | None:
    verb = {"edit": "changing", "search": "searching"}.get(call.kind, "reading")
    reasons = {path: why for path in call.paths if (why := _why_guarded(call, path, scope))}
    return _paths_concern(verb, reasons)


def _paths_concern(verb: str, reasons: dict[Path, str]) -> Concern | None:
    if not reasons:
        return None
    label = f"{verb} {' and '.join(map(str, reasons))}"
    # A grant is offered only if the card can name all that it covers.
    grant = Grant(key=f"file:{label}", label=label) if len(reasons) <= _PATHS_ON_A_CARD else None
    return Concern(next(iter(reasons.values())), grant)


def _reading_concern(command: Command, scope: Scope) -> Concern | None:
    """For a command that only reads, from an engine that has no other way to read."""
    if command.is_too_large:
        return Concern(_TOO_LARGE)
    reasons = {}
    for reach in command.reaches:
        if any(map(reach.path.is_relative_to, scope.attached)):
            continue
        if why := _why_private(reach.path, scope, is_tree=reach.role is Role.READ_TREE):
            reasons[reach.path] = why
    return _paths_concern("searching", dict(sorted(reasons.items())))


def _command_concern(call: PreparedCall, scope: Scope) -> Concern | None:
    command = call.command
    if command is None:
        return Concern("")
    if command.is_too_large:
        return Concern(_TOO_LARGE)
    exact = command_grants.for_exact_text(call.target, command)
    if exact.key in scope.grants:
        return None
    if _why_private(command.cwd, scope, is_tree=False):
        return Concern(f"This runs in {command.cwd}.", exact)
    reasons = {reach: why for reach in command.reaches if (why := _why_not_ordinary(reach, scope))}
    # The user has confirmed which files a pull request publishes, so its diff may show them.
    names_guarded_file = any(reach.is_named for reach in reasons)
    publishing = scope.publishing
    if publishing and not names_guarded_file and pull_request.covers(publishing, command):
        return None
    if command.invocation is None:
        return Concern("", exact)
    if reasons:
        reach, why = next(iter(reasons.items()))
        return Concern(f"The command reaches {reach.path}. {why}", exact)
    if any(key in scope.grants for key in command_grants.wider_keys(command.invocation)):
        return None
    return Concern("", command_grants.for_program(command.invocation))


def _why_not_ordinary(reach: Reach, scope: Scope) -> str | None:
    is_tree = reach.role in (Role.READ_TREE, Role.WRITE_TREE)
    if why := _why_private(reach.path, scope, is_tree=is_tree):
        return why
    if reach.role is Role.WRITE_TREE and reach.path == scope.folder:
        return "This is the whole of the chat's folder."
    if any(map(runs_later, reach.path.relative_to(scope.folder).parts)):
        return _RUNS_LATER
    return None


def _run_concern(call: PreparedCall, scope: Scope) -> Concern | None:
    guarded = next((why for path in call.paths if (why := _why_guarded(call, path, scope))), "")
    name = Path(call.target).name
    if call.warning:
        grant = Grant(key=f"{call.tool}:{call.target}", label=f"this, for {name}")
        return Concern(f"{guarded} {call.warning}".strip(), None if call.asks_every_time else grant)
    if scope.dont_ask and not guarded:
        return None
    return Concern(guarded, Grant(key=f"kernel:{call.target}", label=f"the kernel of {name}"))


def _why_guarded(call: PreparedCall, path: Path, scope: Scope) -> str | None:
    if call.kind != "edit" and any(map(path.is_relative_to, scope.attached)):
        return None
    if why := _why_private(path, scope, is_tree=call.kind == "search"):
        return why
    if call.kind != "edit":
        return None
    if any(map(runs_later, path.relative_to(scope.folder).parts)):
        return _RUNS_LATER
    return scope.why_no_rewind


def _why_private(path: Path, scope: Scope, *, is_tree: bool) -> str | None:
    """Why even reading the path must ask. `is_tree` means that all below it is read too."""
    if not path.is_relative_to(scope.folder):
        return "This is outside the chat's folder."
    # A scratch folder lies inside Paddock's data, and is the chat's own all the same.
    private = [_lower(place) for place in scope.private if place not in scope.folder.parents]
    lowered = _lower(path)
    is_private = any(map(lowered.is_relative_to, private))
    if is_private or any(map(is_credential, path.relative_to(scope.folder).parts)):
        return "This may hold credentials or Paddock's own data."
    if is_tree and any(place.is_relative_to(lowered) for place in private):
        return "This folder contains credentials or Paddock's own data."
    return None


def _lower(path: Path) -> Path:
    """Some file systems ignore case, so another spelling may mean the same folder."""
    return Path(str(path).lower())
