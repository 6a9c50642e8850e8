"""Follows the widgets that one run touches, and captures output for them as a front end does."""

import base64
from typing import Any

from paddock_jupyter.notebooks.outputs.collector import MAX_RICH_BYTES, OUTPUT_KINDS, Outputs
from paddock_jupyter.protocol.notebooks import Json

COMM_KINDS = ("comm_open", "comm_msg", "comm_close")

_MAX_WIDGETS = 20_000
# Of another library's widget only the name is kept, since its state may be a whole data set.
_KNOWN_MODULES = ("@jupyter-widgets/controls", "@jupyter-widgets/output")
_NAME_KEYS = ("_model_name", "_model_module")


class Widgets:
    """An Output widget does not capture anything in the kernel.

    It announces a `msg_id`, and the front end then diverts that request's outputs to the widget and
    sends them back to the kernel as the widget's state.
    """

    def __init__(self) -> None:
        # By model id. A closed widget's state is empty.
        self.states: dict[str, Json] = {}
        self.captured: dict[str, Outputs] = {}
        # The kernel has answered a request for these states, though it may not know the widgets.
        self.asked_about: set[str] = set()
        # The innermost `with` block is last.
        self._capturing: list[str] = []
        # The widgets whose captured outputs already begin with what they showed before.
        self._joined: set[str] = set()
        self._unsent: set[str] = set()
        self._picture_sizes: dict[str, int] = {}

    @property
    def size(self) -> int:
        captured = sum(outputs.size for outputs in self.captured.values())
        return captured + sum(self._picture_sizes.values())

    @property
    def has_unsent(self) -> bool:
        """Whether a widget that the kernel may still have has captured something new."""
        return any(
            self.states.get(model_id) or model_id not in self.asked_about
            for model_id in self._unsent
        )

    def take_comm(self, kind: str, content: Json) -> None:
        model_id, data = content.get("comm_id", ""), content.get("data")
        if kind == "comm_close":
            self._close(model_id)
        elif not isinstance(data, dict) or not isinstance(data.get("state"), dict):
            return
        elif content.get("target_name") == "jupyter.widget" or data.get("method") == "update":
            self._update(model_id, data["state"])
            if data.get("buffer_paths") == [["value"]] and content.get("buffers"):
                self._keep_picture(model_id, content["buffers"][0])

    def capture(self, kind: str, content: Json, size: int) -> bool:
        """Give the message to the Output widget that is capturing. Returns False if none is."""
        if not self._capturing or kind not in (*OUTPUT_KINDS, "clear_output"):
            return False
        model_id = self._capturing[-1]
        if model_id not in self.captured:
            self.captured[model_id] = Outputs()
        self.captured[model_id].take(kind, content, size)
        self._unsent.add(model_id)
        return True

    def outputs_of(self, model_id: str) -> list[Json]:
        """What an Output widget shows."""
        earlier = self.states.get(model_id, {}).get("outputs") or []
        captured = self.captured.get(model_id)
        if captured is None:
            return list(earlier)
        if model_id not in self._joined and model_id in self.states:
            captured.prepend(earlier)
            self._joined.add(model_id)
        return captured.as_list()

    def pop_unsent(self) -> dict[str, list[Json]]:
        """The outputs that the kernel has yet to be sent, by widget.

        A widget whose earlier outputs are not known is held back, since sending would erase them.
        """
        ready = [model_id for model_id in self._unsent if self.states.get(model_id)]
        self._unsent.difference_update(ready)
        return {model_id: self.outputs_of(model_id) for model_id in ready}

    def _update(self, model_id: str, change: Json) -> None:
        if "_model_name" in change:
            self._set_whole_state(model_id, change)
            return
        state = self.states.get(model_id, {})
        if state.get("_model_module") in _KNOWN_MODULES:
            state.update(change)
        if "outputs" in change:
            self._forget_capture(model_id)
        if "msg_id" in change and state.get("_model_name", "OutputModel") == "OutputModel":
            self._stop_capturing(model_id)
            if change["msg_id"]:
                self._capturing.append(model_id)

    def _set_whole_state(self, model_id: str, state: Json) -> None:
        if len(self.states) >= _MAX_WIDGETS:
            del self.states[next(iter(self.states))]
        if state.get("_model_module") not in _KNOWN_MODULES:
            state = {key: state.get(key) for key in _NAME_KEYS}
        self.states[model_id] = state

    def _keep_picture(self, model_id: str, data: Any) -> None:
        state = self.states.get(model_id, {})
        if state.get("_model_name") != "ImageModel":
            return
        state["value"], self._picture_sizes[model_id] = "", 0
        if sum(self._picture_sizes.values()) + len(data) <= MAX_RICH_BYTES:
            state["value"] = base64.b64encode(data).decode()
            self._picture_sizes[model_id] = len(data)

    def _close(self, model_id: str) -> None:
        if model_id in self.states:
            self.states[model_id] = {}
        self._picture_sizes.pop(model_id, None)
        self._stop_capturing(model_id)
        self._forget_capture(model_id)

    def _stop_capturing(self, model_id: str) -> None:
        if model_id in self._capturing:
            self._capturing.remove(model_id)

    def _forget_capture(self, model_id: str) -> None:
        self.captured.pop(model_id, None)
        self._joined.discard(model_id)
        self._unsent.discard(model_id)
