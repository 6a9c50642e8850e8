"""Shows a turn in the cell that waits for it."""

from collections.abc import Callable
from typing import Any

from IPython.display import display

from paddock_jupyter.kernel.client import Json
from paddock_jupyter.kernel.panel import ChatPanel

_SUBJECT_CHARACTERS = 80
_display: Callable[..., Any] = display


class TurnDisplay:
    """Prints a turn's text and tool calls into the cell.

    While the agent waits for the user, the cell also shows a panel to answer in, even if `quiet` is
    set.
    """

    def __init__(self, chat_id: str, *, quiet: bool) -> None:
        self._chat_id = chat_id
        self._quiet = quiet
        self._part: str | None = None
        self._requests: set[str] = set()
        self._panel: ChatPanel | None = None
        self._panel_output: Any = None

    def show(self, event: Json) -> None:
        match event:
            case {"type": "text"}:
                self._print(event["message_id"], event["text"])
            case {"type": "tool_call", "parent_call_id": None}:
                subject = event["subject"].partition("\n")[0][:_SUBJECT_CHARACTERS]
                self._print("calls", f"[{event['title']} {subject}".rstrip() + "]\n")

    def track_requests(self, event: Json) -> None:
        if event["type"] == "request_opened":
            self._requests.add(event["request_id"])
        elif event["type"] == "request_closed":
            self._requests.discard(event["request_id"])
        if self._requests and not self._panel:
            self._panel = ChatPanel(self._chat_id, height=420)
            self._panel_output = _display(self._panel, display_id=True)
        elif not self._requests:
            self._remove_panel()

    def close(self) -> None:
        self._remove_panel()
        if self._part not in (None, "calls"):
            print(flush=True)

    def _print(self, part: str, text: str) -> None:
        if self._quiet:
            return
        if self._part in (None, part):
            gap = ""
        elif self._part == "calls":
            gap = "\n"
        else:
            gap = "\n\n"
        self._part = part
        print(gap + text, end="", flush=True)

    def _remove_panel(self) -> None:
        if self._panel_output:
            self._panel_output.update({"text/plain": ""}, raw=True)
        if self._panel:
            self._panel.close()
        self._panel = self._panel_output = None
