"""Which of Claude Code's slash commands and skills a chat offers."""

from typing import Any

from paddock_jupyter.protocol.resources import SlashCommand

_WITHHELD = {
    # Paddock has its own, and must know when they are used.
    *("clear", "compact", "effort", "fast", "model", "rename"),
    # They need tools that a chat does not have.
    *("batch", "deep-research", "loop", "workflow-authoring", "workflow-launch-exec"),
    # They are about Claude Code's terminal, or change its settings with no approval.
    *("agents", "auto-mode-setup", "autocompact", "color", "config", "focus", "heapdump"),
}


class Commands:
    def __init__(self, info: dict[str, Any]) -> None:
        """`info` is what Claude Code reports as it starts."""
        offered = [
            command
            for command in info.get("commands", [])
            if command["name"] not in _WITHHELD and not command["name"].startswith("_")
        ]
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
