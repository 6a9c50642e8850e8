"""A prompt as Claude Code takes it."""

import base64
from typing import Any

from paddock_jupyter.engines.seam import AttachedFile, Prompt


def user_message(prompt: Prompt, *, is_command: bool) -> dict[str, Any]:
    """Blocks. The uuid becomes the transcript's, and comes back on the turn that answers it."""
    words = f"/compact {prompt.text}".strip() if prompt.compact else prompt.text
    content = [
        *_text(prompt.recap),
        *(_image(file) for file in prompt.files if file.image_type and file.path.is_file()),
        *_text(_listing(prompt.files)),
        *_text(prompt.setting),
        # Only the last block can be a command.
        *_text(words),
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


def _listing(files: tuple[AttachedFile, ...]) -> str:
    paths = "\n".join(str(file.path) for file in files)
    return paths and f"The user attached these files, one path a line. You may read them:\n{paths}"
