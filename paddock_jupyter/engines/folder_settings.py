"""Finds the settings files that an engine loads only in a trusted folder. This blocks."""

from pathlib import Path

_SETTINGS = (
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".claude/agents",
    ".claude/commands",
    ".claude/rules",
    ".claude/skills",
    ".codex/config.toml",
    ".codex/hooks.json",
)


def find_agent_settings(folder: Path) -> list[str]:
    """Returns paths relative to `folder`."""
    # In the home folder these files are the user's own settings, which need no trust.
    is_home = folder == Path.home().resolve()
    found = [] if is_home else [name for name in _SETTINGS if (folder / name).exists()]
    for depth, ancestor in enumerate([folder, *folder.parents]):
        if (ancestor / ".mcp.json").exists():
            found.append("../" * depth + ".mcp.json")
    return found
