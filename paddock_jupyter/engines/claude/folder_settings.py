"""What a folder can tell Claude Code. Imports no SDK, and every function blocks."""

from pathlib import Path

_INSTRUCTIONS = ("CLAUDE.md", ".claude/CLAUDE.md")
# They travel as a command-line argument, and Windows allows 32,767 characters in all.
_INSTRUCTION_BYTES = 24_000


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
