"""Why a notebook or its kernel cannot do what was asked."""

from paddock_jupyter.protocol.errors import ConflictError


class NotebookError(ConflictError):
    """The message names the cause and the way on, for an agent and a user alike."""
