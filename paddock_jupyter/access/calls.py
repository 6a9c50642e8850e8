"""A tool call, prepared once and then passed to the policy, the approval, the checkpoint and the
tool itself. Because they all get the same object, what runs is what was judged and approved.
"""

from dataclasses import dataclass
from pathlib import Path

from paddock_jupyter.access import commands, powershell
from paddock_jupyter.access.paths import possible_paths
from paddock_jupyter.engines.interface import Action
from paddock_jupyter.protocol.events import Question, ToolKind

_KINDS_WITH_PATHS = ("read", "search", "edit", "run")
_READ_ONLY_KINDS = ("read", "search", "web", "question", "plan")


@dataclass(frozen=True, kw_only=True)
class PreparedCall:
    id: str
    # None for a call that a background task makes between turns.
    turn_id: str | None
    tool: str
    title: str
    kind: ToolKind
    # The path, command or address that the call acts on.
    target: str = ""
    # Every file that the call's targets may mean. See `possible_paths`.
    paths: tuple[Path, ...] = ()
    # For a shell command whose syntax is understood: what it would start and reach.
    command: commands.Command | None = None
    # The code that it will run in a kernel, one text for each cell. The approval shows it.
    code: tuple[str, ...] = ()
    # The numbers of those cells, if they are cells, and their language, if it is known.
    cell_numbers: tuple[int, ...] = ()
    language: str = ""
    questions: tuple[Question, ...] = ()
    # It touches nothing of the user's, so it runs unasked at every access level.
    harmless: bool = False
    # It changes its notebook before it runs code, so the rules for an edit apply to it as well.
    also_edits: bool = False
    # A call with a warning asks first even if the chat is set to "Don't ask".
    warning: str = ""
    # With a warning: the user can allow the call only once, and not for the rest of the chat.
    asks_every_time: bool = False
    # The user was shown the call and allowed it, so it must run this code or none.
    was_approved: bool = False
    # For one of Paddock's own tools: its checked arguments, or else why the call must fail.
    arguments: object = None
    error: str = ""

    @property
    def changes_things(self) -> bool:
        """True for every tool that is not known to only read."""
        return not (self.kind in _READ_ONLY_KINDS or self.harmless)


def prepare_action(action: Action, turn_id: str | None, folder: Path) -> PreparedCall:
    """Prepare a call of one of the engine's built-in tools. Blocks."""
    targets = [action.target, *action.more_targets] if action.kind in _KINDS_WITH_PATHS else []
    kind = action.kind
    command = None
    if action.shell:
        script = action.target
        if action.shell.is_used_for_reading:
            script = powershell.as_posix_read(script) or script
        command = commands.inspect(script, action.shell.cwd, folder, action.shell.ripgrep)
        if command and command.only_reads and action.shell.is_used_for_reading:
            kind = "search"
    return PreparedCall(
        id=action.call_id,
        turn_id=turn_id,
        tool=action.tool,
        title=action.title,
        kind=kind,
        command=command,
        target=action.target,
        paths=possible_paths(targets, folder),
        questions=tuple(action.questions),
        harmless=action.harmless,
    )
