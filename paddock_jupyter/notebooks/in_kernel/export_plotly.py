"""Exports a Plotly figure. The source of this module runs inside the user's Python kernel."""

from __future__ import annotations

import base64
import importlib
import importlib.util
from typing import Any


def can_export() -> bool:
    return all(importlib.util.find_spec(name) for name in ("plotly", "kaleido"))


def export(figure: dict[str, Any]) -> str:
    """Returns a PNG in base64."""
    png = importlib.import_module("plotly.io").to_image(figure, format="png", validate=False)
    return base64.b64encode(png).decode()
