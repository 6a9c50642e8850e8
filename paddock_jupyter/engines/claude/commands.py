"""Which of Claude Code's slash commands and skills a chat offers."""

from typing import Any

from paddock_jupyter.protocol.resources import SlashCommand

_HIDDEN_COMMANDS = {
    # Paddock has its own versions of these, because it must know when they are used.
    *("clear", "compact", "effort", "fast", "model", "rename"),
    # They need tools that a chat does not have.
    *("batch", "deep-research", "loop", "workflow-authoring", "workflow-launch-exec"),
    # They are about Claude Code's terminal, or change its settings with no approval.
    *("agents", "auto-mode-setup", "autocompact", "color", "config", "focus", "heapdump"),
}
# Claude Code's own commands and skills that help with an analysis, the most useful first.
_USEFUL_COMMANDS = ("dataviz", "context", "usage", "init", "code-review", "simplify")


class Commands:
    def __init__(self, info: dict[str, Any]) -> None:
        """`info` is what Claude Code reports as it starts."""
        offered = [
            command
            for command in info.get("commands", [])
            if command["name"] not in _HIDDEN_COMMANDS and not command["name"].startswith("_")
        ]
        offered.sort(key=_rank)
        self.listed = [
            SlashCommand(
                name=command["name"],
                description=command.get("menuDescription") or command.get("description", ""),
                argument_hint=command.get("argumentHint") or "",
            )
            for command in offered
        ]
        self._names = {
            f"/{name}"
            for command in offered
            for name in (command["name"], *command.get("aliases", []))
        }

    def is_command(self, text: str) -> bool:
        return text.startswith("/") and text.split(maxsplit=1)[0] in self._names


def _rank(command: dict[str, Any]) -> int:
    """The user's own commands come first, then the useful ones of Claude Code, then the rest."""
    if not command.get("builtin"):
        return -1
    name = command["name"]
    return _USEFUL_COMMANDS.index(name) if name in _USEFUL_COMMANDS else len(_USEFUL_COMMANDS)
