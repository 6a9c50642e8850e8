"""Keeps Jupyter's keys out of an engine's environment, so it cannot answer its own approvals."""

from collections.abc import Mapping

_JUPYTER_PREFIXES = (
    "JUPYTERHUB_",
    "JPY_",
    "JUPYTER_TOKEN",
    "JUPYTER_GATEWAY_",
    "PADDOCK_SERVER_FILE",
)
# A shorter token is part of other values by chance.
_DISTINCT_TOKEN_LENGTH = 12


def blanked_secrets(environment: Mapping[str, str], token: str) -> dict[str, str]:
    """Overrides for the variables to hide. The SDK can only add to the server's environment."""

    def holds_token(value: str) -> bool:
        if len(token) >= _DISTINCT_TOKEN_LENGTH:
            return token in value
        return bool(token) and value == token

    return {
        name: ""
        for name, value in environment.items()
        if name.startswith(_JUPYTER_PREFIXES) or holds_token(value)
    }
