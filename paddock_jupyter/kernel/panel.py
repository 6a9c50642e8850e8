"""The panel as a notebook's output."""

import hashlib
import os
from pathlib import Path
from uuid import UUID, uuid4

import anywidget
import traitlets

_MIN_HEIGHT = 240


def checked_id(chat_id: str) -> str:
    try:
        return str(UUID(str(chat_id)))
    except ValueError:
        raise ValueError(f"chat_id must be a UUID, as in a chat's link: {chat_id!r}") from None


def _notebook_key() -> str:
    """Tells notebooks apart. It is a digest, since a notebook may be saved with widget state."""
    path = os.environ.get("JPY_SESSION_NAME")
    return hashlib.sha256(os.fsencode(path)).hexdigest() if path else ""


class ChatPanel(anywidget.AnyWidget):
    """Shows Paddock's chat panel below a cell.

    The panel talks to the Jupyter server directly, so it works while the kernel is busy, and a
    saved notebook holds none of the chat.

    Args:
        chat_id: The chat to open. By default, the one last open in this notebook, or a new one.
        height: In pixels.
    """

    _esm = Path(__file__).parents[1] / "static" / "widget.js"

    _options = traitlets.Dict().tag(sync=True)

    def __init__(self, chat_id: str | None = None, *, height: int = 520) -> None:
        if not isinstance(height, int) or height < _MIN_HEIGHT:
            raise ValueError(f"height must be a whole number of pixels, {_MIN_HEIGHT} or more")
        chat_id = None if chat_id is None else checked_id(chat_id)
        panel_id = str(uuid4())
        options = {
            "panel_id": panel_id,
            "notebook": _notebook_key() or panel_id,
            "chat_id": chat_id,
            "height": height,
        }
        super().__init__(_options=options)

    def __repr__(self) -> str:
        """Return the text for pages that cannot run the widget, such as a static export."""
        return (
            "Paddock's chat panel. To see it, run this cell in JupyterLab or Notebook 7, with "
            "paddock-jupyter installed where Jupyter runs."
        )
