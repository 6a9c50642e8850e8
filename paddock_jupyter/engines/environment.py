"""Reads Jupyter's environment variables, to hide its keys and to tell where it runs."""

import sys
from collections.abc import Mapping

_JUPYTER_PREFIXES = (
    "JUPYTERHUB_",
    "JPY_",
    "JUPYTER_TOKEN",
    "JUPYTER_GATEWAY_",
    "PADDOCK_SERVER_FILE",
)
# A shorter token could occur inside an unrelated value by chance, so it must match exactly.
_DISTINCT_TOKEN_LENGTH = 12


def blanked_secrets(environment: Mapping[str, str], token: str) -> dict[str, str]:
    """Jupyter's keys, with which an engine could answer its own approvals.

    Each variable is mapped to an empty value, since the Claude SDK cannot remove one.
    """

    def holds_token(value: str) -> bool:
        if len(token) >= _DISTINCT_TOKEN_LENGTH:
            return token in value
        return bool(token) and value == token

    return {
        name: ""
        for name, value in environment.items()
        if name.startswith(_JUPYTER_PREFIXES) or holds_token(value)
    }


def is_on_users_desktop(environment: Mapping[str, str]) -> bool:
    """Whether Jupyter appears to run on the same machine as the user's browser."""
    if environment.get("JUPYTERHUB_USER") or environment.get("SSH_CONNECTION"):
        return False
    has_display = bool(environment.get("DISPLAY") or environment.get("WAYLAND_DISPLAY"))
    return has_display or sys.platform in ("darwin", "win32")
