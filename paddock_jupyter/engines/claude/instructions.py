"""Paddock's instructions for Claude Code, and how a later change to them reaches the model.

A chat keeps the system prompt of its first request, because the service refuses the earlier
thinking blocks, and drops its cache, when that prompt changes. So a change goes in a message.
"""

from paddock_jupyter.engines.claude.folder_settings import plain_instructions
from paddock_jupyter.engines.claude.transcript_files import Entry
from paddock_jupyter.engines.interface import SessionSpec

_GENERAL = (
    "You are working in JupyterLab, through a chat panel that shows Markdown with tables and "
    "LaTeX maths. The user may have to approve each shell command, so read and search files "
    "with Read, Glob and Grep rather than the shell."
)
_UPDATE = "Your <paddock-instructions> have changed. These replace the earlier ones:"


def for_session(spec: SessionSpec) -> str:
    """This blocks."""
    of_folder = "" if spec.trusted else plain_instructions(spec.folder)
    text = f"{_GENERAL}\n\n{spec.instructions}\n\n{of_folder}".strip()
    return f"<paddock-instructions>\n{text}\n</paddock-instructions>"


def told_in(entry: Entry) -> str | None:
    """The text that holds the instructions, if this entry of a transcript gave the model any."""
    match entry:
        case {"attachment": {"type": "prompt_snapshot", "systemPrompt": list(parts)}}:
            return "\n".join(map(str, parts))
        case {"type": "user", "message": {"content": [{"text": str(text)}, *_]}}:
            return text if text.startswith(_UPDATE) else None
    return None


def update(current: str, last_told: str | None) -> str:
    """What the next message must begin with. It is empty if the model is up to date."""
    if last_told is None or current in last_told:
        return ""
    return f"{_UPDATE}\n{current}"
