"""The panel as a notebook's output."""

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
        super().__init__(_options={"panel_id": str(uuid4()), "chat_id": chat_id, "height": height})

    def __repr__(self) -> str:
        """What a page shows where it cannot run the widget, as in a static export."""
        return (
            "Paddock's chat panel. To see it, run this cell in JupyterLab or Notebook 7, with "
            "paddock-jupyter installed where Jupyter runs."
        )
