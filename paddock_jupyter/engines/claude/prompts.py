"""Converts a prompt to a user message for Claude Code."""

import base64
from typing import Any

from paddock_jupyter.engines.interface import AttachedFile, Prompt


def user_message(prompt: Prompt, *, is_command: bool) -> dict[str, Any]:
    """This blocks if the prompt has images.

    Claude Code stores the message's uuid in its transcript, and reports it with the turn that
    answers the message. That is how both are matched to our turn.
    """
    text = f"/compact {prompt.text}".strip() if prompt.compact else prompt.text
    content = [
        *_text(prompt.recap),
        *(_image(file) for file in prompt.files if file.image_type and file.path.is_file()),
        *_text(_attachment_list(prompt.files)),
        *_text(prompt.setting),
        # Only the last block can be a command.
        *_text(text),
    ]
    return {
        "type": "user",
        "uuid": prompt.turn_id,
        "parent_tool_use_id": None,
        "message": {"role": "user", "content": content},
        # Otherwise "@/some/path" in a message reads that file, with no approval.
        "client_composed": not is_command,
    }


def _text(text: str) -> list[dict[str, Any]]:
    return [{"type": "text", "text": text}] if text.strip() else []


def _image(file: AttachedFile) -> dict[str, Any]:
    data = base64.b64encode(file.path.read_bytes()).decode()
    source = {"type": "base64", "media_type": file.image_type, "data": data}
    return {"type": "image", "source": source}


def _attachment_list(files: tuple[AttachedFile, ...]) -> str:
    paths = "\n".join(str(file.path) for file in files)
    if not paths:
        return ""
    return f"The user attached these files, one path a line. You may read them:\n{paths}"
