"""Lasting coding-agent chats in JupyterLab and in notebooks.

The exports load on first use: a server needs no widgets, and a kernel needs no server.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from paddock_jupyter.extension import PaddockApp
    from paddock_jupyter.kernel.chat import Chat
    from paddock_jupyter.kernel.client import ChatError
    from paddock_jupyter.kernel.panel import ChatPanel
    from paddock_jupyter.kernel.reply import Reply

__all__ = ["Chat", "ChatError", "ChatPanel", "PaddockApp", "Reply"]

_EXPORT_MODULES = {
    "Chat": ".kernel.chat",
    "ChatError": ".kernel.client",
    "ChatPanel": ".kernel.panel",
    "PaddockApp": ".extension",
    "Reply": ".kernel.reply",
}


def __getattr__(name: str) -> Any:
    if name not in _EXPORT_MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_EXPORT_MODULES[name], __name__), name)


def _jupyter_server_extension_points() -> list[dict[str, Any]]:
    return [{"module": __name__, "app": __getattr__("PaddockApp")}]


def _jupyter_labextension_paths() -> list[dict[str, str]]:
    return [{"src": "labextension", "dest": "paddock-jupyter"}]


def load_ipython_extension(shell: Any) -> None:
    magic = import_module(".kernel.magic", __name__).Magic()
    shell.register_magic_function(magic.paddock, "cell")


def _register_magic() -> None:
    """Make `%%paddock` known to a running IPython, which loads it on first use."""
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    if shell:
        shell.magics_manager.register_lazy("paddock", __name__)


_register_magic()
