"""Lasting coding-agent chats in JupyterLab and in notebooks.

The exports load on first use: a server needs no widgets, and a kernel needs no server.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from paddock_jupyter.extension import PaddockApp
    from paddock_jupyter.kernel.panel import ChatPanel

__all__ = ["ChatPanel", "PaddockApp"]

_HOMES = {"ChatPanel": ".kernel.panel", "PaddockApp": ".extension"}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


def _jupyter_server_extension_points() -> list[dict[str, Any]]:
    return [{"module": __name__, "app": __getattr__("PaddockApp")}]


def _jupyter_labextension_paths() -> list[dict[str, str]]:
    return [{"src": "labextension", "dest": "paddock-jupyter"}]
