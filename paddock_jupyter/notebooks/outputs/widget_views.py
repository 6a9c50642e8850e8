"""Turns the widgets among a cell's outputs into ordinary outputs that say what they show."""

import html
import re

from paddock_jupyter.notebooks.outputs.widgets import Widgets
from paddock_jupyter.protocol.notebooks import Json

_VIEW_TYPE = "application/vnd.jupyter.widget-view+json"
_REFERENCE_PREFIX = "IPY_MODEL_"
_CONTROLS_MODULE = "@jupyter-widgets/controls"
_TAGS = re.compile(r"<[^<>]*>")
_PICTURE_FORMATS = {"png": "png", "jpg": "jpeg", "jpeg": "jpeg", "gif": "gif", "webp": "webp"}
_MAX_NAME_CHARACTERS = 200
_MAX_DEPTH = 30


def has_widgets(outputs: list[Json]) -> bool:
    return any(_VIEW_TYPE in (output.get("data") or {}) for output in outputs)


class WidgetViews:
    """`outputs` is the result. `unknown` has the ids of the widgets whose state was lacking."""

    def __init__(self, widgets: Widgets, outputs: list[Json]) -> None:
        self.unknown = {model_id for model_id in widgets.captured if model_id not in widgets.states}
        self._widgets = widgets
        self._shown: set[str] = set()
        self._ancestors: list[str] = []
        self.outputs = self._expand(outputs)
        for model_id in widgets.captured:
            if model_id not in self._shown and (captured := widgets.outputs_of(model_id)):
                self.outputs.append(_text("[An Output widget outside this cell now shows:]"))
                self.outputs += self._expand(captured)

    def _expand(self, outputs: list[Json]) -> list[Json]:
        expanded = []
        for output in outputs:
            data = output.get("data") or {}
            view = data.get(_VIEW_TYPE)
            if isinstance(view, dict):
                expanded += self._view(str(view.get("model_id")), data)
            else:
                expanded.append(output)
        return expanded

    def _view(self, model_id: str, data: Json) -> list[Json]:
        if model_id in self._ancestors or len(self._ancestors) >= _MAX_DEPTH:
            return []
        self._shown.add(model_id)
        state = self._widgets.states.get(model_id)
        if state is None:
            self.unknown.add(model_id)
            return _unseen("", data)
        self._ancestors.append(model_id)
        outputs = self._contents(model_id, state, data) if state else []
        self._ancestors.pop()
        return outputs

    def _contents(self, model_id: str, state: Json, data: Json) -> list[Json]:
        name = str(state["_model_name"]).removesuffix("Model")
        if name == "Output":
            return self._expand(self._widgets.outputs_of(model_id))
        if state.get("_model_module") != _CONTROLS_MODULE:
            return _unseen(str(state.get("_model_module")), data)
        if "children" in state:
            return self._children(name, state)
        if name == "Image" and state.get("value") and state.get("format") in _PICTURE_FORMATS:
            return [_display({f"image/{_PICTURE_FORMATS[state['format']]}": state["value"]})]
        if name in ("Image", "Audio", "Video"):
            return _unseen(name, {})
        if name in ("HTML", "HTMLMath") and "<table" in state.get("value", ""):
            return [_display({"text/html": state["value"]})]
        words = _control_text(name, state)
        return [_text(words)] if words else []

    def _children(self, name: str, state: Json) -> list[Json]:
        outputs, titles = [], state.get("titles") or []
        for index, reference in enumerate(state["children"]):
            if name == "Stack" and index != state.get("selected_index"):
                continue
            if index < len(titles) and titles[index]:
                outputs.append(_text(f"[{name} “{titles[index]}”]"))
            outputs += self._view(str(reference).removeprefix(_REFERENCE_PREFIX), {})
        lines = [_single_line(output) for output in outputs]
        if name == "HBox" and lines and all(lines):
            return [_text(" ".join(lines))]
        return outputs


def _control_text(name: str, state: Json) -> str:
    value, label = state.get("value"), state.get("description") or ""
    if name in ("HTML", "HTMLMath"):
        return " ".join(html.unescape(_TAGS.sub(" ", f"{label} {value}")).split())
    if name == "Label":
        return f"{label} {value}".strip()
    title = f"{name} “{label}”" if label else name
    if name.endswith("Progress"):
        return f"[{title}: {value:g} of {state['max']:g}]"
    if "_options_labels" in state:
        return f"[{title}: {_selected(state)}]"
    if value is None or name in ("Password", "FileUpload"):
        return f"[{title}]"
    return f"[{title}: {value}]"


def _selected(state: Json) -> str:
    index = state.get("index")
    indexes = index if isinstance(index, list) else [index]
    labels = [label for at, label in enumerate(state["_options_labels"]) if at in indexes]
    return ", ".join(labels) or "nothing is selected"


def _unseen(name: str, data: Json) -> list[Json]:
    """Name a widget that cannot be described, and keep any other form that came with it."""
    words = "A widget that only the user can see"
    if first_text := data.get("text/plain"):
        words += f". When it was first shown, it was: {str(first_text)[:_MAX_NAME_CHARACTERS]}"
    elif name:
        words += f": {name}"
    note = _text(f"[{words}]")
    others = {kind: value for kind, value in data.items() if kind not in (_VIEW_TYPE, "text/plain")}
    return [note, _display(others)] if others else [note]


def _single_line(output: Json) -> str:
    """The output's text if that is all it has and it is one line, or else an empty string."""
    data = output.get("data") or {}
    text = str(data.get("text/plain", ""))
    return text if len(data) == 1 and "\n" not in text else ""


def _text(words: str) -> Json:
    return _display({"text/plain": words})


def _display(data: Json) -> Json:
    return {"output_type": "display_data", "data": data, "metadata": {}}
