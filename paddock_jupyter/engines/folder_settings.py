"""The files of a folder that an engine loads only once the user trusts it. It blocks."""

from pathlib import Path

_SETTINGS = (
    *(".claude/settings.json", ".claude/settings.local.json", ".claude/agents"),
    *(".claude/commands", ".claude/rules", ".claude/skills"),
    *(".codex/config.toml", ".codex/hooks.json"),
)


def find_agent_settings(folder: Path) -> list[str]:
    """The files, relative to the folder, that load only once the user trusts it."""
    is_home = folder == Path.home().resolve()
    found = [] if is_home else [name for name in _SETTINGS if (folder / name).exists()]
    for depth, above in enumerate([folder, *folder.parents]):
        if (above / ".mcp.json").exists():
            found.append("../" * depth + ".mcp.json")
    return found
