"""Reads the instructions of an untrusted folder. This blocks."""

from pathlib import Path

_INSTRUCTIONS = ("CLAUDE.md", ".claude/CLAUDE.md")
# The text is passed on the command line, which Windows limits to 32,767 characters.
_INSTRUCTION_BYTES = 24_000


def plain_instructions(folder: Path) -> str:
    """The folder's CLAUDE.md as plain text. Imports and links out of the folder are not followed.

    Claude Code would load this file only together with the folder's settings, and those can run
    programs.
    """
    for name in _INSTRUCTIONS:
        path = folder / name
        if path.is_file() and path.resolve().is_relative_to(folder):
            with path.open("rb") as file:
                text = file.read(_INSTRUCTION_BYTES).decode("utf-8-sig", errors="replace")
            return f"The project's {name} says:\n\n{text}".replace("\0", "")
    return ""
