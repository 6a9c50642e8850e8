"""What a folder can tell Claude Code. Imports no SDK, and every function blocks."""

from pathlib import Path

_SETTINGS = (
    ".claude/settings.json",
    ".claude/settings.local.json",
    ".claude/agents",
    ".claude/commands",
    ".claude/rules",
    ".claude/skills",
)
_INSTRUCTIONS = ("CLAUDE.md", ".claude/CLAUDE.md")
# They travel as a command-line argument, and Windows allows 32,767 characters in all.
_INSTRUCTION_BYTES = 24_000


def find_agent_settings(folder: Path) -> list[str]:
    """The files, relative to the folder, that load only once the user trusts it."""
    is_home = folder == Path.home().resolve()
    found = [] if is_home else [name for name in _SETTINGS if (folder / name).exists()]
    for depth, above in enumerate([folder, *folder.parents]):
        if (above / ".mcp.json").exists():
            found.append("../" * depth + ".mcp.json")
    return found


def plain_instructions(folder: Path) -> str:
    """An untrusted folder's CLAUDE.md as mere words: no import in it is followed, nor a link out.

    Claude Code itself reads it only together with the folder's settings, which can run programs.
    """
    for name in _INSTRUCTIONS:
        path = folder / name
        if path.is_file() and path.resolve().is_relative_to(folder):
            with path.open("rb") as file:
                text = file.read(_INSTRUCTION_BYTES).decode("utf-8-sig", errors="replace")
            return f"The project's {name} says:\n\n{text}".replace("\0", "")
    return ""
